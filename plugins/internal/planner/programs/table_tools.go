package programs

// launcher is a subcommand that starts a command in a project's environment.
func launcher(names, options string) program {
	return program{names: names, modes: open | ordered | exact, plan: planLauncher, options: options}
}

// tools are development tools. What they do is mostly beyond their arguments,
// so a row says little more than which options stand before a subcommand.
func tools() []program {
	return []program{
		{names: "git", plan: planGit, subcommands: gitSubcommands(), options: `-C=dir -c=:script
			-P,--no-pager,--no-optional-locks,--no-replace-objects,--literal-pathspecs,--glob-pathspecs,--noglob-pathspecs
			--icase-pathspecs,--no-lazy-fetch,--no-advice --git-dir,--work-tree=list:unsafe --namespace,--config-env,--attr-source=:unsafe`},
		{names: "go", options: "-C=dir", subcommands: []program{
			{names: "build test run vet install generate list tool fix", modes: open | oneDash, options: `-C=dir -run,-skip,-bench,-tags=
				-o,-coverprofile,-cpuprofile,-memprofile,-trace=maywrite -exec,-toolexec,-vettool,-fixtool=shell:unsafe`},
			{names: "env", modes: oneDash, operands: "text", options: "-w,-u:unsafe"},
		}},
		{names: "gofmt goimports gofumpt", modes: open | oneDash, plan: planFormatter, options: "-w:inplace -r,-local="},
		{names: "make gmake", modes: open | wraps, options: `-C,--directory=dir -f,--file,--makefile=read -E,--eval=:unsafe`, plan: planMake},
		{names: "perl ruby", modes: open | ordered | exact, plan: planFormatter, options: "-e,-E=:given -i=?:inplace -I,-M,-m,-F=?maybe"},
		{names: "cargo", options: "-q,--quiet,-v,--verbose,--locked,--offline,--frozen --color= -C=dir --config,-Z=:unsafe", subcommands: []program{
			{names: "build b check c test t run r bench clippy doc fmt fix tree metadata nextest", modes: open | exact,
				options: "--config=:unsafe --manifest-path=list --target-dir=maywrite"},
		}},
		{names: "npm", subcommands: []program{launcher("exec x", "-p,--package,-w,--workspace= -c,--call=shell"),
			{names: "test t run run-script start", modes: open, options: "-C,--prefix=dir --script-shell,--node-options,--userconfig,--globalconfig=:unsafe"}},
			options: `-s,--silent,-q,--quiet,--json,--no-color,--workspaces,--if-present,--offline,--no-audit,--no-fund
				--loglevel,-w,--workspace= -C,--prefix=dir --registry,--userconfig,--cache,--script-shell,--tag,--otp,--access=:unsafe`},
		{names: "pnpm", subcommands: []program{launcher("exec dlx", "--package=")},
			options: "-s,--silent,-r,--recursive,-w,--workspace-root,--parallel,--stream,--if-present -F,--filter,--reporter= -C,--dir=dir"},
		{names: "yarn", subcommands: []program{launcher("exec dlx", "-p,--package=")},
			options: "-s,--silent,--offline,--frozen-lockfile,--non-interactive --cwd=dir --registry=:unsafe"},
		{names: "pip pip3", subcommands: []program{}, options: `-q,--quiet,-v,--verbose,--no-cache-dir,--no-color,--no-input,--isolated
			--disable-pip-version-check,--require-virtualenv --timeout,--retries= --python,--proxy,--log,--cache-dir,--cert=:unsafe`},
		{names: "uv", options: "-q,--quiet,-v,--verbose,--offline,-n,--no-cache,--no-progress --color= --directory=dir --project=list --config-file=:unsafe",
			subcommands: []program{launcher("run", "--with,-p,--python,--extra,--group,--package= --project=list --directory=dir --env-file=read")}},
		{names: "poetry pipenv pdm hatch", subcommands: []program{launcher("run", "")},
			options: "-q,--quiet,-v,--verbose,-n,--no-interaction,--no-ansi -C,--directory=dir"},
		{names: "bundle", subcommands: []program{launcher("exec", "")}, options: "--no-color,-V,--verbose"},
		{names: "conda mamba micromamba", subcommands: []program{launcher("run", "-n,--name,-p,--prefix= --cwd=dir")}},
		{names: "docker podman", subcommands: []program{},
			options: "-D,--debug -l,--log-level= -H,--host,-c,--context,--config,--url,--connection=:unsafe"},
		{names: "kubectl oc helm", subcommands: []program{}, options: `-n,--namespace,--request-timeout,-v,-o,--output= -A,--all-namespaces,--debug
			--context,--kube-context,--cluster,--user,--as,--token,-s,--server=:unsafe --kubeconfig=maybe:unsafe`},
		{names: "gh glab", subcommands: []program{}, options: "-R,--repo="},
		{names: "aws", subcommands: []program{}, options: `--no-cli-pager,--no-paginate,--debug --region,--output,--query,--color=
			--profile,--endpoint-url=:unsafe`},
		{names: "gcloud", subcommands: []program{}, options: "-q,--quiet --format,--verbosity= --project,--account,--configuration=:unsafe"},
		{names: "terraform tofu", modes: oneDash, subcommands: []program{}, options: "-chdir=dir"},
		{names: "systemctl", subcommands: []program{},
			options: "--no-pager,--user,-q,--quiet,-l,--full,-a,--all,--no-legend,--failed -t,--type,--state= -H,--host,-M,--machine=:unsafe"},
		{names: "apt apt-get", subcommands: []program{}, options: "-y,--yes,-q,--quiet,--no-install-recommends -o,--option,-c,--config-file,-t=:unsafe"},
		{names: "hg", subcommands: []program{}, options: "-q,--quiet,-v,--verbose,-y --color,--pager= --cwd=dir -R,--repository=list --config=:unsafe"},
		{names: "curl", modes: open | exact, plan: planCurl, options: `-o,--output,-D,--dump-header,-c,--cookie-jar,--trace,--trace-ascii,--stderr=:target
			-O,--remote-name,--remote-name-all:create --output-dir=:unsafe -J,--remote-header-name:unsafe -T,--upload-file=read -K,--config=names
			-d,--data,--data-binary,--data-urlencode,--json,-F,--form,-H,--header,-b,--cookie,-w,--write-out=maybe
			-X,--request,-u,--user,-A,--user-agent,-e,-m,--max-time,-x,-r,--data-raw=`},
		{names: "wget", modes: open | exact, plan: planWget, options: `-O,--output-document=:target -o,--output-file,-a,--append-output=write
			-P,--directory-prefix=dir -i,--input-file,--post-file,--body-file=read -e,--execute,--use-askpass=:unsafe --config=names
			--spider:query -U,-T,-t,--header=`},
	}
}

const (
	gitDiffOptions = `--output=write --ext-diff:unsafe -O=read --no-index:tree -L=:script -S,-G,-n,--grep,--author,--committer=
		--since,--until,--after,--before,--date,--max-count,--skip= --format,--pretty,-U,-M,-C,-B,-l=?`
	gitPathspecFile = "--pathspec-from-file=names "
	gitTransport    = "--upload-pack,--receive-pack,--exec=shell:unsafe "
)

func gitSubcommands() []program {
	return []program{
		{names: "diff log show whatchanged shortlog reflog rev-list diff-tree diff-index diff-files range-diff cat-file",
			plan: planGitShow, options: gitDiffOptions},
		{names: "stash", plan: planGitShow, options: "--output=write --ext-diff:unsafe -m,--message="},
		{names: "blame annotate", plan: planGitShow, options: "-L= --contents,-S,--ignore-revs-file=read --ignore-rev= --output=write"},
		{names: "grep", modes: tree | here, plan: planGitGrep, options: `-e=:given -f=read:given -A,-B,-C,-m,--max-depth,--threads=
			-O,--open-files-in-pager=?shell:unsafe`},
		{names: "status check-ignore check-attr rev-parse merge-base describe branch remote ls-tree show-ref for-each-ref switch",
			raw: true, plan: func(*call) {}},
		{names: "ls-files", operands: "text", modes: open, options: "-x,--exclude= -X,--exclude-from=read"},
		{names: "add stage", plan: planGitAdd, options: gitPathspecFile + "-f,--force:tree -A,--all:here"},
		{names: "commit", plan: planGitAdd, options: gitPathspecFile + `-m,--message,--author,--date,-c,-C,--fixup,--squash,--trailer=
			-S,-u=? -F,--file,-t,--template=read`},
		{names: "tag notes merge", operands: "text", modes: open, options: "-m,--message= -F,--file=read"},
		{names: "hash-object", operands: "read", options: "-t,--path= --stdin --stdin-paths:unsafe"},
		{names: "apply am", operands: "read", options: "-p,-C,--exclude,--include,--whitespace= --directory=list --unsafe-paths:unsafe"},
		{names: "checkout restore", operands: "maywrite", modes: open, options: gitPathspecFile + "-b,-B,-s,--source="},
		{names: "clean", operands: "maywrite", modes: open, options: "-e,--exclude="},
		{names: "reset", operands: "text", modes: open, options: gitPathspecFile},
		{names: "rm", plan: planGitRemove, options: gitPathspecFile + "--cached:query"},
		{names: "mv", plan: planGitRemove, modes: inPlace},
		{names: "config", plan: planGitConfig, options: `-f,--file=:target --global:global --system:unsafe -t,--type,--default=
			--get,--get-all,--get-regexp,--get-urlmatch,-l,--list:query --unset,--unset-all,--remove-section,-e,--edit:inplace`},
		{names: "fetch pull push ls-remote", modes: open, options: gitTransport},
		{names: "clone", modes: open, operands: "maybe maywrite", options: gitTransport + `-u=shell:unsafe -c,--config,--template=:unsafe
			-b,--branch,--depth,-o,--origin= --separate-git-dir=write`},
		{names: "archive", options: gitTransport + "-o,--output=write --format,--prefix= --add-file=read"},
		{names: "format-patch", options: "-o,--output-directory,--output=write"},
		{names: "rebase", modes: open, options: "-x,--exec=shell"},
		{names: "difftool mergetool", modes: open, options: "-x,--extcmd=shell:unsafe -t,--tool=:unsafe"},
		{names: "filter-branch", modes: open,
			options: "--tree-filter,--index-filter,--env-filter,--msg-filter,--commit-filter,--parent-filter,--tag-name-filter,--setup=shell"},
		{names: "bisect submodule", raw: true, plan: planGitRunner},
	}
}
