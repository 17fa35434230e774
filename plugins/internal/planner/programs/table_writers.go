package programs

const (
	copyFlags   = "-finv --force --interactive --no-clobber --verbose "
	copyOptions = "-t,--target-directory=:target -T,--no-target-directory:notarget -S,--suffix=:unsafe -b:unsafe --backup=?:unsafe "
	ownFlags    = "-cfvHP --changes --silent --quiet --verbose --preserve-root"
	ownOptions  = "-R,--recursive:tree -L:follow --reference=list:given "

	compressFlags   = digits + "-fknqvz --force --keep --no-name --quiet --verbose --fast --best --rm --compress"
	compressOptions = `-c,--stdout,--to-stdout,-t,--test,-l,--list:query -d,--decompress,--uncompress:extract -r,--recursive:tree
		-o=write:query -T,--threads= -S,--suffix=:unsafe -N,--name:unsafe --files,--files0,--filelist=?:unsafe`
)

// writers are programs that create, change or remove their operands.
func writers() []program {
	return []program{
		{names: "rm", operands: "write", modes: noFollow, options: "-r,-R,--recursive:tree",
			flags: "-dfiIvx --dir --force --interactive --verbose --one-file-system --preserve-root"},
		{names: "rmdir unlink", operands: "write", modes: noFollow, plan: planParents,
			flags: "-v --verbose --ignore-fail-on-non-empty", options: "-p,--parents:parents"},
		{names: "mkdir mkfifo", operands: "write", plan: planParents, flags: "-v --verbose", options: "-m,--mode= -p,--parents:parents"},
		{names: "touch", operands: "write", flags: "-acfm --no-create --time", options: "-d,--date,-t= -r,--reference=list -h,--no-dereference:nofollow"},
		{names: "tee sponge", operands: "write", flags: "-aip --append --ignore-interrupts --output-error"},
		{names: "truncate", operands: "write", flags: "-c --no-create", options: "-s,--size= -r,--reference=list"},
		{names: "shred", operands: "write", flags: "-fuvxz --force --remove --verbose --zero", options: "-n,--iterations,-s,--size= --random-source=read"},
		{names: "dos2unix unix2dos", operands: "edit", modes: exact | permutes, flags: "-fknqv --force --keepdate --newfile --quiet"},
		// In `chmod -x FILE`, the mode looks like an option.
		{names: "chmod", operands: "text write", flags: ownFlags,
			options: ownOptions + "-r,-w,-x,-X,-s,-t,-u,-g,-o,-a,-0,-1,-2,-3,-4,-5,-6,-7=?:given"},
		{names: "chown chgrp", operands: "text write", flags: ownFlags, options: ownOptions + "--from= -h,--no-dereference:nofollow"},
		{names: "mktemp", modes: open, operands: "maywrite", flags: "-dqtu --directory --quiet --dry-run",
			options: "-p=maywrite --tmpdir=?maywrite --suffix="},
		{names: "split", operands: "read write", plan: planSplit, flags: "-dex --numeric-suffixes --elide-empty-files --verbose",
			options: "-a,-b,-C,-l,-n,-t,--bytes,--lines,--number,--additional-suffix= --filter=shell:unsafe"},

		{names: "cp", plan: planCp, flags: copyFlags + "-cpuxHX --preserve --update --reflink --sparse --one-file-system",
			options: copyOptions + `-r,-R,--recursive,-a,--archive:tree -L,--dereference:follow --no-preserve=
				-P,-d,--no-dereference:query -s,--symbolic-link:symbolic -l,--link:inplace --parents:parents`},
		{names: "mv", modes: tree | noFollow | inPlace, plan: planCopy, flags: copyFlags + "-u --update", options: copyOptions + "--exchange:unsafe"},
		{names: "ln", modes: noFollow, plan: planLink, flags: copyFlags,
			options: copyOptions + "-s,--symbolic:symbolic -r,--relative:relative -n,-h,--no-dereference:query"},
		{names: "link", modes: noFollow | noTarget, plan: planLink},
		{names: "install", plan: planInstall, flags: "-cCDpsv --compare --preserve-timestamps --strip --verbose",
			options: copyOptions + "-m,--mode,-o,--owner,-g,--group= -d,--directory:create --strip-program=shell:unsafe"},
		{names: "rsync", modes: exact | permutes, plan: planRsync,
			flags: "-cghilnopPqtuvz --checksum --compress --dry-run --human-readable --itemize-changes --progress --quiet --stats --update --verbose --delete",
			options: `-r,--recursive,-a,--archive:tree -L,--copy-links,-k,--copy-dirlinks:follow
				--exclude,--include,-f,--filter= --exclude-from,--include-from,--password-file=read --files-from=names --log-file=write
				-R,--relative:parents --remove-source-files:inplace -e,--rsh=shell --rsync-path=
				--backup-dir,--write-batch,--only-write-batch,--read-batch,--link-dest,--copy-dest,--partial-dir,-T,--temp-dir=:unsafe`},
		{names: "scp", modes: follow, plan: planRsync, flags: "-46BCOpqv", options: "-r:tree -P,-c,-J,-l= -i= -F=names -o=:unsafe -S,-D=shell:unsafe"},
		{names: "dd", raw: true, plan: planDd},
		{names: "patch", modes: permutes, plan: planPatch, flags: "-flNRstu --force --ignore-whitespace --forward --reverse --silent --batch --verbose",
			options: "-p,--strip,-F,--fuzz= -i,--input=read -d,--directory=dir -o,--output,-r,--reject-file=write --dry-run:query"},

		{names: "tar gtar bsdtar", raw: true, plan: planTar,
			flags: `-ajJkmoptvzZ --list --auto-compress --bzip2 --xz --gzip --zstd --keep-old-files --preserve-permissions --no-same-owner
				--numeric-owner --verbose --wildcards --exclude-vcs --overwrite --totals --checkpoint --sparse`,
			options: `-c,--create,-r,--append,-u,--update,-A,--concatenate,--delete:create
				-x,--extract,--get:extract -d,--diff,--compare:query -f,--file=:script -C,--directory=:target
				-O,--to-stdout:namesonly -h,--dereference:follow --remove-files:inplace -P,--absolute-names:unsafe
				--exclude,--strip-components,-b,-H,--format,--owner,--group,--mode,--mtime,--sort,-N,-K,-L,-V=
				-X,--exclude-from=read -T,--files-from=names -g,--listed-incremental,--index-file,--volno-file=write --add-file=read
				-I,--use-compress-program,--to-command,-F,--info-script,--new-volume-script,--rsh-command,--rmt-command=shell:unsafe
				--checkpoint-action,--transform,--xform=:unsafe --one-top-level=?:unsafe`},
		{names: "zip", operands: "write read", modes: follow | permutes, plan: planZip, flags: digits + "-DjquvxXy --quiet --junk-paths --symlinks",
			options: `-r,--recurse-paths:tree -R,--recurse-patterns:unsafe -m,--move:inplace -@,--names-stdin,-T,--test:unsafe
				--unzip-command=shell:unsafe -O,--output-file,--out=write -P,--password=`},
		{names: "unzip", modes: permutes, plan: planUnzip, flags: "-1aCjnoqux", options: "-d=:target -l,-t,-v,-p,-c,-z,-Z:query -P="},
		{names: "gzip bzip2 xz zstd", plan: planCompress, flags: compressFlags, options: compressOptions},
		{names: "gunzip bunzip2 unxz unzstd", modes: extract, plan: planCompress, flags: compressFlags, options: compressOptions},
	}
}
