package programs

// digits are the flags of a program that takes a count as in `head -20`.
const digits = " -0123456789 "

// readers are programs that read their operands, and write only where an option says so.
func readers() []program {
	return []program{
		{names: "cat", operands: "read", flags: `-AbeEnstTuvl --show-all --number-nonblank --show-ends --number --squeeze-blank --show-tabs
			--show-nonprinting`},
		{names: "rev", operands: "read", flags: "-0 --zero"},
		{names: "zcat gzcat bzcat xzcat zstdcat", operands: "read", plan: planZcat,
			flags: "-cdfklqtv --stdout --decompress --force --keep --list --quiet --test --verbose", options: "-r,--recursive:tree:follow"},
		{names: "readelf objdump nm size", operands: "read", modes: atFiles,
			flags: "-aAcCdDefghHlnprRsStTuvVWx --all --demangle --disassemble --dynamic --headers --syms --wide --defined-only --undefined-only"},
		{names: "strings", operands: "read", modes: atFiles, options: "-n,--bytes,-t,--radix,-e,--encoding=",
			flags: digits + "-adfow --all --data --print-file-name --include-all-whitespace"},
		{names: "md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum shasum sum md5", operands: "read",
			flags:   "-bqrtzU --binary --text --tag --untagged --zero --base64 --raw",
			options: "-a,--algorithm= -l,--length= -c,--check:unsafe"},
		{names: "head", operands: "read", flags: digits + "-qvz --quiet --silent --verbose --zero-terminated", options: "-n,--lines,-c,--bytes="},
		{names: "tail", operands: "read", flags: digits + "-fFqrvz --follow --retry --quiet --silent --verbose --zero-terminated",
			options: "-n,--lines,-c,--bytes,-s,--sleep-interval,--pid="},
		{names: "tac", operands: "read", flags: "-br --before --regex", options: "-s,--separator="},
		{names: "nl", operands: "read", flags: "-p --no-renumber", options: `-b,-d,-f,-h,-i,-l,-n,-s,-v,-w=
			--body-numbering,--line-increment,--number-format,--number-separator,--starting-line-number,--number-width=`},
		{names: "wc", operands: "read", flags: "-clLmw --bytes --chars --lines --max-line-length --words --total", options: "--files0-from=names"},
		{names: "cut", operands: "read", flags: "-nswz --complement --only-delimited --zero-terminated",
			options: "-b,--bytes,-c,--characters,-d,--delimiter,-f,--fields,--output-delimiter="},
		{names: "paste", operands: "read", flags: "-sz --serial --zero-terminated", options: "-d,--delimiters="},
		{names: "join", operands: "read", flags: "-iz --ignore-case --check-order --nocheck-order --header", options: "-a,-e,-j,-o,-t,-v,-1,-2="},
		{names: "comm", operands: "read", flags: "-123iz --check-order --nocheck-order --total", options: "--output-delimiter="},
		{names: "cmp", operands: "read", flags: "-blsxz --print-bytes --verbose --quiet --silent", options: "-i,--ignore-initial,-n,--bytes="},
		{names: "fold fmt", operands: "read", flags: digits + "-bcsu --bytes --spaces", options: "-w,--width="},
		{names: "expand unexpand", operands: "read", flags: digits + "-ai --all --initial", options: "-t,--tabs="},
		{names: "column", operands: "read", flags: "-txenJL --table --fillrows --json",
			options: "-s,--separator,-o,--output-separator,-c,--output-width,-N,--table-columns,-R,--table-right="},
		{names: "od", operands: "read", flags: "-abcdfhilosvx --output-duplicates --endian --width --strings",
			options: "-A,--address-radix,-j,--skip-bytes,-N,--read-bytes,-t,--format= -w=?"},
		{names: "hexdump hd", operands: "read", flags: "-bcCdovx --canonical --no-squeezing", options: "-e,-n,--length,-s,--skip= -f=read"},
		// To BSD, -i takes the input file, which is planned as an operand.
		{names: "base64 base32", operands: "read", flags: "-dDi --decode --ignore-garbage", options: "-w,--wrap,-b,--break= -o,--output=write"},
		{names: "xxd", operands: "read write", modes: oneDash | ordered | literal, flags: "-a -b -C -d -E -e -i -p -ps -plain -r -u",
			options: "-c,-cols,-g,-groupsize,-l,-len,-o,-offset,-s,-seek,-n,-name,-R="},
		{names: "less more", operands: "read", flags: "-EFiKNRrSX",
			options: "-o,-O,--log-file,--LOG-FILE=write -k,--lesskey-file,--lesskey-src=names"},
		{names: "bat batcat", operands: "read", modes: exact | permutes, flags: "-ApnP --show-all --plain --number --no-pager",
			options: "-l,--language,-r,--line-range,-H,--style,--theme,--color,--paging= --pager=shell"},
		{names: "iconv", operands: "read", flags: "-cls --list --silent", options: "-f,--from-code,-t,--to-code= -o,--output=write"},
		{names: "uniq", operands: "read write", flags: "-cdDiuz --count --repeated --all-repeated --group --ignore-case --unique --zero-terminated",
			options: "-f,--skip-fields,-s,--skip-chars,-w,--check-chars="},
		{names: "shuf", operands: "read", flags: "-erz --echo --repeat --zero-terminated",
			options: "-n,--head-count,-i,--input-range= -o,--output=write --random-source=read"},
		{names: "sort", operands: "read", modes: permutes,
			flags: `-bcCdfghiMmnRrsuVz --ignore-leading-blanks --check --dictionary-order --ignore-case --general-numeric-sort --debug --merge
				--human-numeric-sort --month-sort --numeric-sort --random-sort --reverse --stable --unique --version-sort --zero-terminated`,
			options: `-k,--key,-t,--field-separator,-S,--buffer-size,--parallel,--sort=
				-o,--output,-T,--temporary-directory=write --random-source=read --files0-from=names --compress-program=shell:unsafe`},
		// Even without -r, diff reads the files of a folder.
		{names: "diff", operands: "read", modes: tree | follow | permutes, plan: planDiff,
			flags: digits + `-abBcdeEinNpqrstTuwyZ --text --ignore-space-change --ignore-blank-lines --context --unified --minimal --ignore-case
				--new-file --show-c-function --brief --recursive --report-identical-files --expand-tabs --ignore-all-space --side-by-side
				--ignore-trailing-space --suppress-common-lines --left-column --strip-trailing-cr --color --normal --no-dereference
				--old-line-format --new-line-format --unchanged-line-format --changed-group-format --unchanged-group-format`,
			options: `-C,-U,-F,-I,--ignore-matching-lines,-L,--label,-W,--width,-x,--exclude,-S,-D= -X,--exclude-from=read
				--from-file,--to-file=:target -l,--paginate:unsafe`},
		{names: "file", operands: "read", flags: "-bhiIkLNr0 --brief --mime --mime-type --mime-encoding --dereference --keep-going --extension",
			options: "-e,-F,-P= -m,--magic-file=names -f,--files-from=names -C,--compile:unsafe"},
		{names: "date", operands: "text", flags: "-juR --utc --universal --iso-8601 --rfc-3339 --rfc-email --rfc-2822",
			options: "-d,--date,-v= -I=? -f,--file=read -r,--reference=maybe"},
		{names: "jq gojq jaq", operands: "text read", modes: exact | permutes, plan: planJq,
			flags: `-acCehjMnrRsSV --ascii-output --compact-output --color-output --exit-status --join-output --monochrome-output --null-input
				--raw-output --raw-output0 --raw-input --slurp --sort-keys --tab --seq --stream --stream-errors --unbuffered`,
			options: `--arg,--argjson=:pair --slurpfile,--rawfile,--argfile=read:pair --indent= -L,--library-path=names
				-f,--from-file:script:unsafe --run-tests:script:unsafe --args,--jsonargs:query -i,--in-place:inplace`},
		{names: "yq", modes: open | lenient | exact, plan: planYq, options: "-i,--inplace,--in-place:inplace"},

		// Of ls, -I, -T and -w take a value to GNU and none to BSD, so what follows them is planned as an operand.
		{names: "ls", operands: "list", modes: here,
			flags: digits + `-aAbBcCdDefFgGhHiIklLmnNoOpPqQrRsStTuUvwWxXZ@% --all --almost-all --author --escape --ignore-backups --color --directory
				--classify --file-type --full-time --group-directories-first --no-group --human-readable --si --inode --dereference
				--numeric-uid-gid --literal --quote-name --quoting-style --indicator-style --reverse --recursive --size --context --zero`,
			options: "--ignore,--hide,--width,--sort,--time,--time-style,--format,--block-size="},
		{names: "tree", operands: "list", modes: here | exact | permutes, plan: planTree,
			flags: `-adlfxqNQpugshDFvtcUriASnCXJ --gitignore --ignore-case --matchdirs --prune --noreport --si --du --inodes --device
				--dirsfirst --filesfirst`,
			options: "-L,-P,-I,-H,-T,--filelimit,--charset,--sort,--timefmt= -o=write --fromfile,-R:unsafe --gitfile,--infofile,--hintro,--houtro=read"},
		{names: "du", operands: "list", modes: here,
			flags:   "-0aAbcDgHhkLlmPSsx --all --apparent-size --bytes --total --human-readable --inodes --si --summarize --one-file-system --time",
			options: "-d,--max-depth,-B,--block-size,-t,--threshold,--exclude,-I= -X,--exclude-from=read --files0-from=names"},
		{names: "df", operands: "text", flags: "-aghHiklmPTt --all --human-readable --si --inodes --local --portability --print-type --total --output",
			options: "-B,--block-size,--type,-x,--exclude-type="},
		// BSD's -f and -t take a format, which is planned as an operand unless it is attached.
		{names: "stat", operands: "list", flags: "-FLlnqrstx --dereference --file-system --terse", options: "-c,--format,--printf= -f=?"},
		{names: "readlink realpath", operands: "list", options: "--relative-to,--relative-base=",
			flags: "-efLmnPqsvz --canonicalize --canonicalize-existing --canonicalize-missing --no-newline --no-symlinks --quiet --zero"},
		{names: "find", raw: true, plan: planFind},
		{names: "fd fdfind", operands: "text list", raw: true, plan: planFd,
			flags: `-HIusigFaLlp01qhV --hidden --no-ignore --no-ignore-vcs --no-ignore-parent --unrestricted --case-sensitive --ignore-case --glob
				--regex --fixed-strings --absolute-path --list-details --follow --full-path --print0 --prune --quiet --show-errors
				--strip-cwd-prefix --one-file-system`,
			options: `--base-directory=dir --search-path=list --ignore-file=read -e,--extension,-t,--type,-d,--max-depth,--min-depth,--exact-depth=
				-E,--exclude,-S,--size,-c,--color,-j,--threads,--changed-within,--changed-before,-o,--owner,--max-results,--and,--format=`},

		// The letter -l is left out: it takes a value to GNU and none to BSD.
		{names: "sed gsed", plan: planSed,
			flags:   "-Enrsuz --regexp-extended --quiet --silent --separate --unbuffered --null-data --posix --debug --sandbox --follow-symlinks",
			options: "-e,--expression=:given:script -f,--file=names:given -i,-I,--in-place=?:inplace --line-length="},
		{names: "awk gawk mawk nawk", modes: ordered | literal, plan: planAwk, flags: "-bM --posix --csv",
			options: "-F,--field-separator,-v,--assign= -e,--source=:given:script -f,--file,-E,--exec=names:given"},
	}
}

// plain are programs whose arguments are never files.
func plain() []program {
	return []program{
		{names: "echo printf test true false pwd sleep seq yes expr type printenv ps pkill kill tty locale getconf whereis", raw: true, plan: func(*call) {}},
		{names: "basename dirname", operands: "text", modes: ordered, flags: "-az --multiple --zero", options: "-s,--suffix="},
		{names: "tr", operands: "text", modes: ordered, flags: "-cCdstu --complement --delete --squeeze-repeats --truncate-set1"},
		{names: "which", operands: "text", flags: "-as --all"},
		{names: "uname", operands: "text", flags: "-aimnoprsv --all --kernel-name --kernel-release --machine --operating-system"},
		{names: "whoami id", operands: "text", flags: "-gGnruZ --group --groups --name --real --user"},
		{names: "nproc", operands: "text", flags: "--all", options: "--ignore="},
		{names: "uptime", operands: "read", flags: "-ps --pretty --since"},
		{names: "free", operands: "text", flags: "-bghklmtw --bytes --kilo --mega --giga --human --si --total --wide", options: "-c,--count,-s,--seconds="},
		{names: "pgrep", operands: "text", flags: "-acfilnoqvx --list-full --count --full --ignore-case --list-name --newest --oldest --inverse --exact",
			options: "-d,--delimiter,-g,-G,-P,--parent,-s,-t,-u,--euid,-U,--uid="},
	}
}
