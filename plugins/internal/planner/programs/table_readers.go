package programs

// readers are programs that read their operands, and write only where an option says so.
func readers() []program {
	return []program{
		{names: "cat rev zcat bzcat xzcat zstdcat readelf objdump nm size", operands: "read"},
		{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum shasum sum md5", operands: "read",
			options: "-a,--algorithm= -l,--length= -c,--check:unsafe"},
		{names: "head", operands: "read", options: "-n,--lines,-c,--bytes="},
		{names: "tail", operands: "read", options: "-n,--lines,-c,--bytes,-s,--sleep-interval,--pid="},
		{names: "tac", operands: "read", options: "-s,--separator="},
		{names: "nl", operands: "read", options: "-b,-d,-f,-h,-i,-l,-n,-s,-v,-w="},
		{names: "wc", operands: "read", options: "--files0-from=names"},
		{names: "cut", operands: "read", options: "-b,--bytes,-c,--characters,-d,--delimiter,-f,--fields,--output-delimiter="},
		{names: "paste", operands: "read", options: "-d,--delimiters="},
		{names: "join", operands: "read", options: "-a,-e,-j,-o,-t,-v,-1,-2="},
		{names: "comm", operands: "read", options: "--output-delimiter="},
		{names: "cmp", operands: "read", options: "-i,--ignore-initial,-n,--bytes="},
		{names: "fold fmt", operands: "read", options: "-w,--width="},
		{names: "expand unexpand", operands: "read", options: "-t,--tabs="},
		{names: "column", operands: "read", options: "-s,--separator,-o,--output-separator,-c,-N="},
		{names: "od", operands: "read", options: "-A,-j,-N,-t="},
		{names: "hexdump hd", operands: "read", options: "-e,-n,-s= -f=read"},
		{names: "strings", operands: "read", options: "-n,--bytes,-t,-e="},
		{names: "base64 base32", operands: "read", options: "-w,--wrap= -o,--output=write"},
		{names: "xxd", operands: "read write", modes: oneDash,
			options: "-c,-cols,-g,-groupsize,-l,-len,-o,-offset,-s,-seek,-n,-name,-R="},
		{names: "less more", operands: "read", options: "-o,-O,--log-file,--LOG-FILE=write -k,--lesskey-file,--lesskey-src=names"},
		{names: "bat batcat", operands: "read", modes: exact,
			options: "-l,--language,-r,--line-range,-H,--style,--theme,--color,--paging= --pager=shell"},
		{names: "iconv", operands: "read", options: "-f,--from-code,-t,--to-code= -o,--output=write"},
		{names: "uniq", operands: "read write", options: "-f,--skip-fields,-s,--skip-chars,-w,--check-chars="},
		{names: "shuf", operands: "read",
			options: "-n,--head-count,-i,--input-range= -o,--output=write --random-source=read"},
		{names: "sort", operands: "read", options: `-k,--key,-t,--field-separator,-S,--buffer-size,--parallel,--sort=
			-o,--output,-T,--temporary-directory=write --random-source=read --files0-from=names --compress-program=shell:unsafe`},
		// Even without -r, diff reads the files of a folder.
		{names: "diff", operands: "read", modes: tree | follow, plan: planDiff,
			options: `-C,-U,-F,-I,-L,--label,-W,--width,-x,--exclude,-S,-D= -X,--exclude-from=read
				--from-file,--to-file=:target -l,--paginate:unsafe`},
		{names: "file", operands: "read", options: "-e,-F,-P= -m,--magic-file=read -f,--files-from=names -C,--compile:unsafe"},
		{names: "date", operands: "text", modes: open, options: "-d,--date= -I=? -f,--file=read"},
		{names: "jq gojq jaq", operands: "text read", modes: exact, plan: planJq,
			options: `--arg,--argjson=:pair --slurpfile,--rawfile,--argfile=read:pair --indent,-L= -f,--from-file:script
				--args,--jsonargs:query -i,--in-place:inplace`},
		{names: "yq", modes: open | exact, plan: planYq, options: "-i,--inplace,--in-place:inplace"},

		{names: "ls", operands: "list", modes: here,
			options: "-I,--ignore,--hide,-w,--width,--sort,--time,--time-style,--format,--block-size="},
		{names: "tree", operands: "list", modes: here | exact, plan: planTree,
			options: "-L,-P,-I,-H,-T,--filelimit,--charset,--sort,--timefmt= -o=write --fromfile,-R:unsafe --gitfile,--infofile,--hintro,--houtro=read"},
		{names: "du", operands: "list", modes: here,
			options: "-d,--max-depth,-B,--block-size,-t,--threshold,--exclude= --time=? -X,--exclude-from=read --files0-from=names"},
		{names: "stat", operands: "list", options: "-c,--format,--printf="},
		{names: "readlink realpath", operands: "list", options: "--relative-to,--relative-base="},
		{names: "find", raw: true, plan: planFind},
		{names: "fd fdfind", operands: "text list", raw: true, plan: planFd, options: `--base-directory=dir --search-path=list --ignore-file=read
			-e,--extension,-t,--type,-d,--max-depth,--min-depth,-E,--exclude,-S,--size,-c,--color,-j,--changed-within,--changed-before=`},

		{names: "grep egrep fgrep zgrep", plan: planGrep, options: `-e,--regexp=:given -f,--file=read:given
			-A,-B,-C,-m,-D,--after-context,--before-context,--context,--max-count,--label,--devices,--binary-files,--exclude-dir,--group-separator=
			--binary --include=:include --exclude=:exclude --exclude-from=read:hidden
			-r,--recursive:tree:here -R,--dereference-recursive:tree:here:follow -d,--directories=:query`},
		{names: "rg", modes: tree | here | skipHidden | exact, plan: planRipgrep, options: `-e,--regexp=:given -f,--file=read:given
			-A,-B,-C,-m,-M,-j,-r,-E,-d,-T,--after-context,--before-context,--context,--max-count,--max-columns,--threads,--replace=
			--encoding,--max-depth,--maxdepth,--max-filesize,--type-not,--color,--colors,--sort,--sortr,--engine,--pre-glob=
			--context-separator,--path-separator,--field-match-separator,--field-context-separator=
			-g,--glob,--iglob=:include -t,--type=:query --type-add=:hidden --ignore-file=read:hidden
			-.,--hidden:hidden -u,--unrestricted:relative -L,--follow:follow --files,--type-list:namesonly:given
			-h,--help,-V,--version:namesonly --pre,--hostname-bin=shell:unsafe`},
		{names: "ag ack", operands: "text read", modes: tree | here | exact,
			options: "-A,-B,-C,-m,-G,--ignore,--ignore-dir= -f,--follow:follow --pager=shell"},
		{names: "sed gsed", plan: planSed, options: `-e,--expression=:given:script -f,--file=names:given
			-i,-I,--in-place=?:inplace -l,--line-length=`},
		{names: "awk gawk mawk nawk", modes: ordered | strict, plan: planAwk, options: `-F,--field-separator,-v,--assign=
			-e,--source=:given:script -f,--file,-E,--exec=names:given --posix,--csv,--version,-b,-M`},
	}
}

// plain are programs whose arguments are never files.
func plain() []program {
	return []program{
		{names: `echo printf test true false pwd basename dirname sleep seq yes tr expr which whereis type uname whoami id
			printenv nproc uptime df free ps pgrep pkill kill tty locale getconf`, raw: true, plan: func(*call) {}},
	}
}
