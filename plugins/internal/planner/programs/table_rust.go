package programs

const cargoFlags = "-qv --quiet --verbose --locked --offline --frozen "

func rustTools() []program {
	return []program{
		{names: "cargo", flags: cargoFlags, options: "--color= -C=dir --config,-Z=:unsafe", subcommands: []program{
			{names: "build b check c test t run r bench clippy doc fix nextest clean fetch", modes: open | exact | forwards, operands: "forward",
				flags: cargoFlags + `-hr --release --workspace --all --lib --bins --examples --tests --benches --all-targets --doc --all-features
					--no-default-features --no-run --no-fail-fast --fail-fast --keep-going --timings --ignore-rust-version --no-deps
					--document-private-items --fix --allow-dirty --allow-staged --no-capture --nocapture`,
				options: `-p,--package,--exclude,-F,--features,--bin,--example,--test,--bench,--profile,-j,--jobs,--color,--message-format=
					-E,--filterset,--retries,--test-threads,--run-ignored,--status-level= --target=config --config,-Z=:unsafe
					--manifest-path=list --target-dir=maywrite`},
			{names: "fmt", modes: open | exact | forwards, operands: "forward", flags: "-qv --quiet --verbose --all --check",
				options: "-p,--package,--message-format= --manifest-path=list"},
			{names: "tree metadata", modes: open | exact, operands: "text",
				flags: cargoFlags + "-d --duplicates --workspace --all-features --no-default-features --no-deps --no-dedupe",
				options: `-p,--package,-i,--invert,-e,--edges,-f,--format,-F,--features,--depth,--prefix,--prune,--target,--charset,--color=
					--format-version,--filter-platform= --manifest-path=list --config,-Z=:unsafe`},
		}},
		{names: "rustfmt", modes: open | exact, operands: "source", plan: planFormatter, flags: "-lqvV --files-with-diff --quiet --verbose --backup",
			options: "--edition,--style-edition,--color,--config,--emit= --config-path=config --check:query"},
	}
}
