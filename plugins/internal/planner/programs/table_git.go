package programs

const (
	gitDiffFlags = digits + `-abDpRrstuwWz --patch --no-patch --raw --stat --numstat --shortstat --dirstat --summary --compact-summary
		--stat-width --stat-name-width --stat-count --stat-graph-width --patch-with-stat --patch-with-raw --name-only --name-status
		--color --color-words --color-moved --color-moved-ws --word-diff --word-diff-regex --minimal --patience --histogram
		--indent-heuristic --unified --inter-hunk-context --function-context --check --ws-error-highlight --full-index --binary --abbrev
		--break-rewrites --find-renames --no-renames --find-copies --find-copies-harder --irreversible-delete --pickaxe-all
		--pickaxe-regex --find-object --relative --text --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change
		--ignore-all-space --ignore-blank-lines --exit-code --quiet --no-ext-diff --no-textconv --submodule --ignore-submodules
		--no-prefix --default-prefix --src-prefix --dst-prefix --line-prefix --cached --staged --merge-base --base --ours --theirs `
	gitDiffOptions = `--output=write --ext-diff,--textconv,--filters:unsafe -O=read --no-index:tree -U,-M,-C,-B,-l=?
		-S,-G,-I,--ignore-matching-lines,--diff-filter,--diff-algorithm= `

	gitLogFlags = `-cEeFgimP --oneline --graph --decorate --decorate-refs --decorate-refs-exclude --source --all --branches --tags --remotes
		--glob --exclude --reflog --not --follow --reverse --merges --min-parents --max-parents --first-parent --all-match --invert-grep
		--regexp-ignore-case --basic-regexp --extended-regexp --fixed-strings --perl-regexp --left-right --left-only --right-only --cherry
		--cherry-mark --cherry-pick --walk-reflogs --merge --boundary --simplify-by-decoration --simplify-merges --full-history --full-diff
		--dense --sparse --ancestry-path --date-order --author-date-order --topo-order --no-walk --do-walk --format --pretty --abbrev-commit
		--encoding --expand-tabs --notes --show-notes --show-signature --relative-date --parents --children --count --objects --disk-usage
		--timestamp --header --mailmap --use-mailmap --cc --diff-merges --remerge-diff --root --no-commit-id --numbered --email --group
		--creation-factor --dual-color `
	gitLogOptions = "-L=:script -n,--grep,--author,--committer,--since,--until,--after,--before,--date,--max-count,--skip= "

	gitRefFlags   = "--contains --merged --points-at --color --column --ignore-case --omit-empty "
	gitMergeFlags = `-enqv --edit --quiet --verbose --commit --ff --ff-only --log --signoff --stat --squash --verify --autostash --progress
		--allow-unrelated-histories --rerere-autoupdate --gpg-sign --abort --continue --quit --skip --cleanup `
	gitMergeOptions = "-X,--strategy-option,--strategy= -S=? "
	gitRemoteFlags  = "-46afnpqtv --all --force --dry-run --prune --quiet --tags --verbose --progress --porcelain --atomic --recurse-submodules --set-upstream "

	gitPathspecFile = "--pathspec-from-file=names "
	gitTransport    = "--upload-pack,--receive-pack,--exec=shell:unsafe "
)

func git() []program {
	return []program{{
		names: "git", plan: planGit, subcommands: append(gitQueries(), gitChanges()...),
		flags: `-P --no-pager --no-optional-locks --no-replace-objects --literal-pathspecs --glob-pathspecs --noglob-pathspecs
			--icase-pathspecs --no-lazy-fetch --no-advice`,
		options: "-C=dir -c=:script --git-dir,--work-tree=list:unsafe --namespace,--config-env,--attr-source=:unsafe",
	}}
}

// gitQueries are the subcommands that print something about the repository.
func gitQueries() []program {
	return []program{
		gitGrep(),
		{names: "diff diff-tree diff-index diff-files log show whatchanged reflog rev-list range-diff", plan: planGitShow,
			flags: gitDiffFlags + gitLogFlags, options: gitDiffOptions + gitLogOptions},
		{names: "shortlog", plan: planGitShow, flags: gitLogFlags + digits + "-ns --summary --committer",
			options: "--output=write -w=? --grep,--author,--since,--until,--after,--before,--date,--max-count="},
		{names: "cat-file", plan: planGitShow, flags: "-epst --batch-check --batch-all-objects", options: "--textconv,--filters:unsafe"},
		{names: "blame annotate", plan: planGitShow,
			flags: `-bceflnpstw --root --show-stats --porcelain --line-porcelain --incremental --show-name --show-number --show-email --abbrev
				--first-parent --reverse --color-lines --color-by-age --minimal`,
			options: "-L,--ignore-rev,--date,--since= -M,-C=? --contents,-S,--ignore-revs-file=read --output=write"},
		{names: "status", operands: "text", options: "-u=?",
			flags: "-bsvz --short --branch --show-stash --porcelain --long --verbose --untracked-files --ignored --ignore-submodules --column --ahead-behind --renames"},
		{names: "check-ignore check-attr", operands: "text", flags: "-anqvz --all --cached --non-matching --quiet --verbose --no-index --stdin"},
		{names: "rev-parse", operands: "text", options: "--git-path,--default=",
			flags: `-q --quiet --verify --short --abbrev-ref --symbolic --symbolic-full-name --all --branches --tags --remotes --not --revs-only
				--git-dir --absolute-git-dir --git-common-dir --show-toplevel --show-prefix --show-cdup --show-superproject-working-tree
				--is-inside-work-tree --is-inside-git-dir --is-bare-repository --is-shallow-repository --show-object-format --path-format`},
		{names: "merge-base", operands: "text", flags: "-a --all --octopus --independent --is-ancestor --fork-point"},
		{names: "describe name-rev", operands: "text", options: "--match,--exclude=",
			flags: "--all --tags --contains --abbrev --candidates --exact-match --long --always --first-parent --dirty --broken --name-only --refs --no-undefined"},
		{names: "cherry count-objects version", operands: "text", flags: "-vH --verbose --human-readable --abbrev --build-options"},
		{names: "ls-tree", operands: "text", flags: "-dlrtz --long --name-only --name-status --object-only --full-name --full-tree --abbrev --format"},
		{names: "show-ref", operands: "text", flags: "-dqs --head --heads --branches --tags --dereference --hash --verify --exists --abbrev --quiet"},
		{names: "for-each-ref", operands: "text", flags: gitRefFlags, options: "--count,--sort,--format,--exclude="},
		{names: "ls-files", plan: planGitFiles, options: "-x,--exclude= -X,--exclude-from=read",
			flags: `-cdfikmostuvz --cached --deleted --modified --others --ignored --stage --unmerged --killed --directory --no-empty-directory
				--exclude-standard --error-unmatch --full-name --recurse-submodules --abbrev --eol --deduplicate --format`},
		{names: "hash-object", operands: "read", flags: "-w --stdin --no-filters", options: "-t,--path= --stdin-paths:unsafe"},
		{names: "ls-remote", modes: open, flags: "-bhqt --heads --branches --tags --refs --quiet --exit-code --get-url --symref --sort", options: gitTransport},
		{names: "archive", flags: digits + "-lv --list --verbose", options: gitTransport + "-o,--output=write --format,--prefix= --add-file=read"},
		{names: "format-patch", flags: gitDiffFlags + "-knN --stdout --cover-letter --numbered --signoff --root",
			options: "-o,--output-directory,--output=write"},
	}
}

// gitChanges are the subcommands that change the repository or its files, in some of their forms.
func gitChanges() []program {
	return []program{
		{names: "add stage", plan: planGitAdd, options: gitPathspecFile + "-f,--force:tree -A,--all:here -u,--update:exclude --chmod=",
			flags: "-inNpv --dry-run --verbose --interactive --patch --intent-to-add --refresh --ignore-errors --ignore-removal --renormalize --sparse"},
		{names: "commit", plan: planGitAdd,
			flags: `-aeinopqsv --all --amend --edit --include --only --patch --quiet --signoff --verbose --verify --allow-empty --allow-empty-message
				--dry-run --short --porcelain --status --reset-author --gpg-sign --cleanup --untracked-files --no-post-rewrite`,
			options: gitPathspecFile + `-m,--message,--author,--date,-c,-C,--reuse-message,--reedit-message,--fixup,--squash,--trailer=
				-S,-u=? -F,--file,-t,--template=read`},
		{names: "stash", plan: planGitStash, options: gitPathspecFile + gitDiffOptions + "-m,--message,-n,--max-count,--date= -a,--all:hidden -S",
			flags: gitDiffFlags + "-kq --keep-index --include-untracked --only-untracked --index --oneline --format --pretty"},
		{names: "branch", operands: "text", options: "--sort,--format,-u,--set-upstream-to=",
			flags: gitRefFlags + `-acCdDfilmMqrtv --all --copy --delete --force --list --move --quiet --remotes --track --verbose --abbrev
				--show-current --unset-upstream --create-reflog`},
		{names: "tag", operands: "text", flags: gitRefFlags + "-adfilsv --annotate --delete --force --list --sign --verify --cleanup",
			options: "-m,--message,-u,--local-user,--sort,--format= -n=? -F,--file=read"},
		{names: "notes", operands: "text", flags: "-f --force --allow-empty", options: "-m,--message,--ref= -F,--file=read"},
		{names: "symbolic-ref", operands: "text", flags: "-dq --delete --quiet --short", options: "-m="},
		{names: "remote", operands: "text", flags: "-adfnpv --verbose --all --push --add --delete --auto --prune --dry-run --tags", options: "-t,-m="},
		{names: "switch", operands: "text", options: "-c,-C,--create,--force-create,--orphan=",
			flags: "-dfmqt --detach --force --discard-changes --merge --conflict --quiet --track --guess --progress --recurse-submodules"},
		{names: "checkout", operands: "maywrite", options: gitPathspecFile + "-b,-B,--orphan=",
			flags: "-dfmpqt --detach --force --merge --conflict --patch --quiet --track --guess --progress --ours --theirs --overlay --recurse-submodules"},
		{names: "restore", plan: planGitRestore, options: gitPathspecFile + "-s,--source= -S,--staged:query -W,--worktree:inplace",
			flags: "-mpq --merge --conflict --patch --quiet --progress --ours --theirs --overlay --ignore-unmerged"},
		{names: "reset", operands: "text", flags: "-Npq --soft --mixed --hard --merge --keep --patch --quiet --refresh", options: gitPathspecFile},
		{names: "clean", plan: planGitClean, flags: "-dfiq --force --interactive --quiet", options: "-e,--exclude= -n,--dry-run:query -x,-X:hidden"},
		{names: "rm", plan: planGitRemove, flags: "-fqr --force --quiet --ignore-unmatch --sparse", options: gitPathspecFile + "--cached,-n,--dry-run:query"},
		{names: "mv", plan: planGitMove, flags: "-fkv --force --verbose --sparse", options: "-n,--dry-run:namesonly"},
		{names: "merge", operands: "text", flags: gitMergeFlags, options: gitMergeOptions + "-m,--message,-s= -F,--file=read"},
		{names: "cherry-pick revert", operands: "text", options: gitMergeOptions + "-m,--mainline=",
			flags: gitMergeFlags + "-sx --allow-empty --allow-empty-message --keep-redundant-commits --empty"},
		{names: "rebase", operands: "text", options: gitMergeOptions + "-x,--exec=shell -s,--onto=",
			flags: gitMergeFlags + `-fimr --interactive --force-rebase --merge --rebase-merges --root --keep-base --fork-point --autosquash --update-refs
				--keep-empty --empty --reapply-cherry-picks --committer-date-is-author-date --reset-author-date --show-current-patch --edit-todo`},
		{names: "apply", plan: planGitApply, flags: "-3NqRv --3way --index --intent-to-add --quiet --reverse --verbose --reject --recount --unidiff-zero --ignore-whitespace --ignore-space-change --allow-empty",
			options: "-C,--exclude,--include,--whitespace= -p=:script --check,--stat,--numstat,--summary,--cached:query --directory=list:unsafe --unsafe-paths:unsafe"},
		{names: "am", plan: planGitMailbox, flags: "-3kqs --3way --keep --quiet --signoff", options: "--abort,--continue,--skip,--quit,--show-current-patch:query"},
		{names: "worktree", plan: planGitWorktree, options: "-b,-B,--reason,--expire=",
			flags: "-dfnqvz --detach --force --dry-run --quiet --verbose --porcelain --checkout --lock --track --guess-remote --orphan"},
		{names: "init", modes: here, plan: planGitInit, operands: "maywrite", flags: "-q --quiet --bare --object-format", options: "-b,--initial-branch="},
		{names: "config", plan: planGitConfig,
			flags: "-z --null --local --worktree --add --replace-all --all --regexp --show-origin --show-scope --show-names --name-only --includes --bool --int --path",
			options: `-f,--file=:target --global:global --system:unsafe -t,--type,--default=
				--get,--get-all,--get-regexp,--get-urlmatch,-l,--list:query --unset,--unset-all,--remove-section,--rename-section,-e,--edit:inplace`},
		{names: "fetch pull", modes: open, options: gitTransport + gitMergeOptions + "--depth,--deepen,--shallow-since,--filter,-j,--jobs=",
			flags: gitRemoteFlags + gitMergeFlags + "-Pr --prune-tags --append --multiple --unshallow --refetch --rebase"},
		{names: "push", modes: open, options: gitTransport + "-o,--push-option,--repo=",
			flags: gitRemoteFlags + "-du --delete --follow-tags --force-with-lease --force-if-includes --mirror --verify --signed"},
		{names: "clone", modes: open, plan: planGitClone,
			flags:   "-lnqv --local --checkout --quiet --verbose --progress --bare --mirror --single-branch --tags --sparse --recursive --recurse-submodules --shallow-submodules",
			options: gitTransport + "-u=shell:unsafe -c,--config,--template=:unsafe -b,--branch,--depth,--filter,-j,--jobs,-o,--origin= --separate-git-dir=write"},
		{names: "difftool mergetool", modes: open | lenient, options: "-x,--extcmd=shell:unsafe -t,--tool=:unsafe"},
		{names: "filter-branch", modes: open | lenient,
			options: "--tree-filter,--index-filter,--env-filter,--msg-filter,--commit-filter,--parent-filter,--tag-name-filter,--setup=shell"},
		{names: "submodule+status", operands: "text", flags: "-q --quiet --cached --recursive"},
		{names: "bisect submodule", raw: true, plan: planGitRunner},
	}
}
