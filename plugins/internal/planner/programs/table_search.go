package programs

// searchers are the programs that search the content of files.
func searchers() []program {
	return []program{
		{names: "grep egrep fgrep zgrep", modes: permutes, plan: planGrep,
			flags: `-EFGPiywxzsvbnHhoqaILlcTZUV0123456789 --extended-regexp --fixed-strings --basic-regexp --perl-regexp --ignore-case
				--word-regexp --line-regexp --null-data --no-messages --invert-match --byte-offset --line-number --line-buffered
				--with-filename --no-filename --only-matching --quiet --silent --text --binary --files-without-match
				--files-with-matches --count --initial-tab --null --color --colour --context`, //nolint:misspell // grep takes both spellings
			options: `-e,--regexp=:given -f,--file=read:given
				-A,-B,-C,-m,-D,--after-context,--before-context,--max-count,--label,--devices,--binary-files,--exclude-dir,--group-separator=
				--include=:include --exclude=:exclude --exclude-from=read:hidden
				-r,--recursive:tree:here -R,--dereference-recursive:tree:here:follow -d,--directories=:query`},
		{names: "rg", modes: tree | here | exact | permutes, plan: planRipgrep,
			flags: `-sFivxUPSawbnN0oIpqHclu. --hidden --unrestricted
				--case-sensitive --crlf --fixed-strings --ignore-case --invert-match --line-regexp --mmap
				--multiline --multiline-dotall --no-unicode --null-data --pcre2 --smart-case --stop-on-nonmatch --text --word-regexp
				--auto-hybrid-regex --binary --glob-case-insensitive --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-files
				--no-ignore-global --no-ignore-parent --no-ignore-vcs --no-require-git --one-file-system --block-buffered --byte-offset
				--column --heading --include-zero --line-buffered --line-number --max-columns-preview --null --only-matching --passthru
				--passthrough --pretty --quiet --trim --vimgrep --with-filename --no-filename --sort-files --count --count-matches
				--files-with-matches --files-without-match --json --debug --no-ignore-messages --no-messages --stats --no-config --pcre2-version`,
			options: `-e,--regexp=:given -f,--file=read:given
				-A,-B,-C,-m,-M,-j,-r,-E,-d,-T,--after-context,--before-context,--context,--max-count,--max-columns,--threads,--replace=
				--encoding,--max-depth,--maxdepth,--max-filesize,--type-not,--color,--colors,--sort,--sortr,--engine,--pre-glob=
				--context-separator,--path-separator,--field-match-separator,--field-context-separator,--regex-size-limit,--dfa-size-limit=
				-g,--glob,--iglob,-t,--type,--type-add= --ignore-file=read
				-L,--follow:follow --files,--type-list:namesonly:given
				-h,--help,-V,--version:namesonly --pre,--hostname-bin=shell:unsafe`},
		{names: "ag ack", operands: "text read", modes: tree | here | exact | permutes,
			flags:   "-iswvlLcnoQHS --ignore-case --word-regexp --invert-match --files-with-matches --count --literal --nocolor --noheading --hidden",
			options: "-A,-B,-C,-m,-G,--ignore,--ignore-dir= -f,--follow:follow --pager=shell"},
	}
}

func gitGrep() program {
	return program{names: "grep", modes: tree | here, plan: planGitGrep,
		flags: `-aiIwvhHEGPFnlLzocpWqr0123456789 --text --ignore-case --word-regexp --invert-match --full-name --extended-regexp
			--basic-regexp --perl-regexp --fixed-strings --line-number --column --files-with-matches --name-only --files-without-match
			--null --only-matching --count --color --break --heading --show-function --function-context --and --or --not --all-match
			--quiet --recursive --cached --untracked --no-index --exclude-standard --recurse-submodules`,
		options: `-e=:given -f=read:given -A,-B,-C,-m,--context,--after-context,--before-context,--max-count,--max-depth,--threads=
			-O,--open-files-in-pager=?shell:unsafe`}
}
