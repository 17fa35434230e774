package programs

const (
	uvFlags   = "-qvn --quiet --verbose --offline --no-cache --no-progress --native-tls "
	uvOptions = "--color= --directory=dir --project=list --cache-dir=maywrite --config-file=:unsafe "
	// uvSyncFlags choose among the dependencies that the project declares.
	uvSyncFlags   = "--frozen --locked --no-sync --dev --only-dev --all-extras --all-groups --all-packages --isolated --active --exact --no-project --no-editable "
	uvSyncOptions = "--extra,--group,--only-group,--no-group,--package= -p,--python=:fetches "

	pipFlags   = "-qv --quiet --verbose --no-cache-dir --no-color --no-input --isolated --disable-pip-version-check --require-virtualenv "
	pipOptions = "--timeout,--retries= --python,--proxy,--log,--cache-dir,--cert=:unsafe "
)

// pythonTools are named as their commands are, which is also how `python -m` names them.
func pythonTools() []program {
	return []program{
		{names: "python", modes: open, raw: true, plan: planPython},
		{names: "pip", flags: pipFlags, options: pipOptions, subcommands: []program{
			{names: "list show freeze check", modes: open, operands: "text", options: pipOptions + "--format,--exclude= -r,--requirement=read --path=list",
				flags: pipFlags + "-eflou --editable --files --local --outdated --uptodate --user --all --not-required --exclude-editable --pre"},
		}},
		{names: "uv", flags: uvFlags, options: uvOptions, subcommands: []program{
			{names: "run", modes: launches, plan: planUvRun, flags: uvFlags + uvSyncFlags,
				options: uvOptions + uvSyncOptions + "-w,--with,--with-editable=:fetches --with-requirements=read:fetches --env-file=read -m,--module:script"},
			{names: "sync lock tree", modes: open | exact, operands: "text", options: uvOptions + uvSyncOptions + "-d,--depth,-P,--upgrade-package=",
				flags: uvFlags + uvSyncFlags + "-U --upgrade --check --dry-run --inexact --reinstall --outdated --invert --no-install-project"},
		}},
		{names: "uvx", modes: launches | fetches, plan: planLauncher, flags: uvFlags, options: "-p,--python,--from,-w,--with="},
		{names: "poetry pipenv pdm hatch", flags: "-qvn --quiet --verbose --no-interaction --no-ansi", options: "-C,--directory=dir",
			subcommands: []program{{names: "run", modes: launches, plan: planLauncher}}},
		{names: "conda mamba micromamba", subcommands: []program{
			{names: "run", modes: launches | fetches, plan: planLauncher, flags: "--no-capture-output --live-stream", options: "-n,--name,-p,--prefix= --cwd=dir"},
		}},

		{names: "pytest py.test", modes: open | exact | atFiles, operands: "source",
			flags: `-hlqsvVx --quiet --verbose --exitfirst --showlocals --lf --last-failed --ff --failed-first --nf --new-first --sw --stepwise --co
				--collect-only --fixtures --markers --setup-show --setup-plan --setup-only --no-header --no-summary --full-trace --cache-clear
				--cache-show --disable-warnings --disable-pytest-warnings --strict-markers --strict-config --runxfail --noconftest --doctest-modules
				--continue-on-collection-errors --no-cov --cov-branch --cov-append --snapshot-update --benchmark-only --benchmark-skip
				--benchmark-disable --reuse-db --create-db`,
			options: `-k,-m,-r,-W,-n,-p,--numprocesses,--dist,--tb,--maxfail,--capture,--show-capture,--color,--durations,--durations-min,--deselect=
				--ignore,--ignore-glob,--import-mode,--timeout,--count,--reruns,--asyncio-mode,--log-level,--log-cli-level,--cov-fail-under=
				-o,--override-ini=:script -c,--config-file,--cov-config=config --rootdir,--confcutdir=source --cov=?source --cov-report=report
				--junitxml,--junit-xml,--html,--log-file=maywrite --basetemp=write:unsafe`,
			plan: planPytest},
		{names: "unittest", modes: open, operands: "source", flags: "-bcfqv --buffer --catch --failfast --quiet --verbose --locals",
			options: "-k,-p,--pattern,--durations= -s,--start-directory,-t,--top-level-directory=source"},
		{names: "py_compile compileall", modes: open | inPlace, operands: "source", flags: "-fq --quiet"},
		{names: "mypy", modes: open | exact | atFiles, operands: "source",
			flags: `-hvV --verbose --strict --ignore-missing-imports --check-untyped-defs --disallow-untyped-defs --warn-unused-ignores --warn-return-any
				--warn-unreachable --pretty --show-error-codes --show-column-numbers --show-error-context --show-traceback --error-summary
				--color-output --incremental --namespace-packages --explicit-package-bases --strict-optional --implicit-optional`,
			options: `-p,--package,-m,--module,--python-version,--platform,--follow-imports,--exclude,--enable-error-code,--disable-error-code=
				--config-file=config --cache-dir,--junit-xml,--html-report,--txt-report=maywrite`},
		{names: "pyright basedpyright", modes: open | exact, operands: "source", flags: "-w --watch --outputjson --stats --verbose --warnings --skipunannotated",
			options: "--level,--pythonversion,--pythonplatform= -p,--project=config"},
		{names: "ruff", modes: open | exact, operands: "text source", plan: planLinter,
			flags: `-ehnqsvVw --quiet --silent --verbose --watch --exit-zero --exit-non-zero-on-fix --no-cache --no-fix --unsafe-fixes --show-fixes --preview
				--statistics --show-files --show-settings --isolated --force-exclude --respect-gitignore --ignore-noqa --all`,
			options: `--select,--ignore,--extend-select,--extend-ignore,--fixable,--unfixable,--per-file-ignores,--exclude,--extend-exclude=
				--line-length,--target-version,--output-format,--stdin-filename,--range,--color= --config=config
				-o,--output-file,--cache-dir=maywrite --fix,--fix-only,--add-noqa:inplace --check,--diff:query`},
		{names: "black isort", modes: open | exact, operands: "source", plan: planFormatter,
			flags:   "-qvSC --quiet --verbose --color --fast --safe --preview --skip-string-normalization --skip-magic-trailing-comma",
			options: "-l,--line-length,-t,--target-version,--exclude,--extend-exclude,--force-exclude,--profile= --config=config --check,--check-only,--diff:query"},
		{names: "flake8", modes: open | exact, operands: "source", flags: "-qv --quiet --verbose --count --statistics --show-source --exit-zero --isolated",
			options: `--select,--ignore,--extend-select,--extend-ignore,--exclude,--extend-exclude,--per-file-ignores,--max-line-length,--max-complexity=
				--format,-j,--jobs= --config,--append-config=config --output-file=maywrite`},
		{names: "tox nox", modes: open | exact | forwards, operands: "text", flags: "-alpqrv --parallel --recreate --quiet --verbose --list --notest --skip-missing-interpreters",
			options: "-e,-f,-m,-s,-k,--session= -c,--conf=config --workdir,--result-json=maywrite"},
	}
}
