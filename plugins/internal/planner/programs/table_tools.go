package programs

// taskRunners run what a project's own files define.
func taskRunners() []program {
	return []program{
		{names: "make gmake", modes: open | wraps, plan: planMake,
			flags: `-BiknpqrRsSvw --always-make --ignore-errors --keep-going --dry-run --just-print --print-data-base --question --silent --quiet
				--no-builtin-rules --print-directory --output-sync --trace --debug --warn-undefined-variables --jobs --load-average`,
			options: "-j,-l,-O=? -C,--directory=dir -f,--file,--makefile=read -E,--eval=:unsafe"},
		{names: "just", modes: open | ordered | exact, plan: planTasks, flags: "-lnquv --list --dry-run --quiet --unsorted --verbose --summary",
			options: "-s,--show,--color= -f,--justfile=config -d,--working-directory=dir"},
		{names: "task", modes: open | exact | forwards, plan: planTasks, flags: "-aflnpsv --list --list-all --force --dry --parallel --silent --verbose --summary --json",
			options: "-C,--concurrency,-o,--output= -t,--taskfile=config -d,--dir=dir"},
		{names: "mise", flags: "-qvy --quiet --verbose --yes --silent --raw", options: "-j,--jobs= -C,--cd=dir", otherSubcommand: planPackageScript, subcommands: []program{
			{names: "run r", modes: open | ordered | exact, plan: planTasks, flags: "-cfnqr --continue-on-error --force --dry-run --quiet --raw --silent",
				options: "-j,--jobs,-o,--output= -C,--cd=dir"},
			{names: "exec x", modes: launches, plan: planMiseExec},
		}},
		{names: "turbo nx", modes: open | exact | forwards, operands: "text",
			flags:   "--force --continue --parallel --affected --all --dry --dry-run --only --no-cache --no-daemon --skip-nx-cache --verbose",
			options: "-F,--filter,--concurrency,--output-logs,--log-order,--ui,-t,--target,--targets,-p,--projects,--exclude,--base,--head,-c,--configuration,--output-style="},
		{names: "pre-commit", modes: open | exact, operands: "text source", flags: "-av --all-files --files --verbose --show-diff-on-failure",
			options: "--color,--hook-stage,--from-ref,--to-ref= -c,--config=config"},
		{names: "cmake", modes: open | exact | forwards, operands: "source", flags: "-jv --parallel --verbose --clean-first --fresh",
			options: "-t,--target,--config,--preset,-G= -D=forward -S=source -B,--build=maywrite"},
		{names: "ctest", modes: open | exact, operands: "text", flags: "-jNQV --parallel --verbose --output-on-failure --rerun-failed --stop-on-failure --progress --show-only",
			options: "-R,-E,-L,-C,--tests-regex,--exclude-regex,--label-regex,--build-config,--timeout,--repeat,--preset= --test-dir,-O,--output-log,--output-junit=maywrite"},
	}
}

// tools are other development tools. What they do is mostly beyond their
// arguments, so many a row says only which options stand before a subcommand.
func tools() []program {
	return []program{
		{names: "perl ruby", modes: open | lenient | ordered | exact, plan: planPerl, options: "-e,-E=:given -i=?:inplace -I,-M,-m,-F=?maybe"},
		{names: "bundle", flags: "-V --no-color --verbose", subcommands: []program{{names: "exec", modes: launches, plan: planLauncher}}},
		{names: "rspec", modes: open, operands: "source", flags: "-bnw --backtrace --color --fail-fast --only-failures --next-failure --dry-run --profile --warnings",
			options: "-e,--example,-t,--tag,-f,--format,--order,--seed,-P,--pattern= -r,--require,-I=source -o,--out=maywrite"},
		{names: "rubocop", modes: open, operands: "source", flags: "-DEFlPS --display-cop-names --fail-fast --lint --parallel --color --force-exclusion",
			options: "--only,--except,-f,--format,--fail-level,--cache= -c,--config=config -o,--out=maywrite -a,-A,-x,--autocorrect,--autocorrect-all,--auto-correct:inplace"},
		{names: "docker podman", subcommands: []program{}, flags: "-D --debug",
			options: "-l,--log-level= -H,--host,-c,--context,--config,--url,--connection=:unsafe"},
		{names: "kubectl oc helm", subcommands: []program{}, flags: "-A --all-namespaces --debug", options: `-n,--namespace,--request-timeout,-v,-o,--output=
			--context,--kube-context,--cluster,--user,--as,--token,-s,--server=:unsafe --kubeconfig=maybe:unsafe`},
		{names: "aws", subcommands: []program{}, flags: "--no-cli-pager --no-paginate --debug",
			options: "--region,--output,--query,--color= --profile,--endpoint-url=:unsafe"},
		{names: "gcloud", subcommands: []program{}, flags: "-q --quiet", options: "--format,--verbosity= --project,--account,--configuration=:unsafe"},
		{names: "terraform tofu", modes: oneDash, subcommands: []program{}, options: "-chdir=dir"},
		{names: "systemctl", subcommands: []program{}, flags: "-qla --no-pager --user --quiet --full --all --no-legend --failed",
			options: "-t,--type,--state= -H,--host,-M,--machine=:unsafe"},
		{names: "apt apt-get", subcommands: []program{}, flags: "-yq --yes --quiet --no-install-recommends", options: "-o,--option,-c,--config-file,-t=:unsafe"},
		{names: "hg", subcommands: []program{}, flags: "-qvy --quiet --verbose", options: "--color,--pager= --cwd=dir -R,--repository=list --config=:unsafe"},

		{names: "curl", modes: open | exact, plan: planCurl,
			flags: `-046fgGiIkLNsSv# --fail --fail-with-body --globoff --get --include --head --insecure --location --no-buffer --silent --show-error --verbose
				--progress-bar --no-progress-meter --compressed --http1.1 --http2 --ipv4 --ipv6 --create-dirs --retry-connrefused --retry-all-errors --tlsv1.2`,
			options: `-o,--output,-D,--dump-header,-c,--cookie-jar,--trace,--trace-ascii,--stderr=:target
				-O,--remote-name,--remote-name-all:create --output-dir=:unsafe -J,--remote-header-name:unsafe -T,--upload-file,--cacert=read -K,--config=names
				-d,--data,--data-binary,--data-urlencode,--json,-F,--form,-H,--header,-b,--cookie,-w,--write-out=maybe --url=:include
				-X,--request,-u,--user,-A,--user-agent,-e,--referer,-m,--max-time,--connect-timeout,-r,--range,--data-raw,--proto=
				--retry,--retry-delay,--retry-max-time,--max-redirs=`},
		{names: "wget", modes: open | exact, plan: planWget,
			flags: "-46cqSv --continue --quiet --server-response --verbose --show-progress --no-check-certificate",
			options: `-O,--output-document=:target -o,--output-file,-a,--append-output=write -P,--directory-prefix=dir --post-file,--body-file=read
				-i,--input-file,--config=names -e,--execute,--use-askpass=:unsafe --spider:query -n,-U,--user-agent,-T,--timeout,-t,--tries,--header,--post-data,--method=`},
	}
}
