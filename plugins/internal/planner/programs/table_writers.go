package programs

const (
	copyOptions = "-t,--target-directory=:target -T,--no-target-directory:notarget -S,--suffix=:unsafe -b:unsafe --backup=?:unsafe "
	ownOptions  = "-R,--recursive:tree -L:follow --reference=list:given "
)

// writers are programs that create, change or remove their operands.
func writers() []program {
	return []program{
		{names: "rm", operands: "write", modes: noFollow, options: "-r,-R,--recursive:tree"},
		{names: "rmdir unlink", operands: "write", modes: noFollow},
		{names: "mkdir mkfifo", operands: "write", options: "-m,--mode="},
		{names: "touch", operands: "write", options: "-d,--date,-t= -r,--reference=list"},
		{names: "tee sponge", operands: "write"},
		{names: "truncate", operands: "write", options: "-s,--size= -r,--reference=list"},
		{names: "shred", operands: "write", options: "-n,--iterations,-s,--size= --random-source=read"},
		{names: "dos2unix unix2dos", operands: "edit", modes: exact},
		// In `chmod -x FILE`, the mode looks like an option.
		{names: "chmod", operands: "text write", options: ownOptions + "-r,-w,-x,-X,-s,-t,-u,-g,-o,-a,-0,-1,-2,-3,-4,-5,-6,-7=?:given"},
		{names: "chown chgrp", operands: "text write", options: ownOptions + "--from= -h,--no-dereference:nofollow"},
		{names: "mktemp", modes: open, operands: "maywrite", options: "-p=maywrite --tmpdir=?maywrite"},
		{names: "split", operands: "read write", plan: planSplit,
			options: "-a,-b,-C,-l,-n,-t,--bytes,--lines,--number,--additional-suffix= --filter=shell:unsafe"},

		{names: "cp", plan: planCopy, options: copyOptions + `-r,-R,--recursive,-a,--archive:tree -L,--dereference:follow
			-P,-d,--no-dereference:query -s,--symbolic-link:symbolic -l,--link:inplace --parents:parents`},
		{names: "mv", modes: tree | noFollow | inPlace, plan: planCopy, options: copyOptions + "--exchange:unsafe"},
		{names: "ln", modes: noFollow, plan: planLink,
			options: copyOptions + "-s,--symbolic:symbolic -r,--relative:relative -n,-h,--no-dereference:query"},
		{names: "link", modes: noFollow | noTarget, plan: planLink},
		{names: "install", plan: planInstall, options: copyOptions + `-m,--mode,-o,--owner,-g,--group= -d,--directory:create
			-s,--strip --strip-program=shell:unsafe`},
		{names: "rsync", modes: exact, plan: planRsync, options: `-r,--recursive,-a,--archive:tree -L,--copy-links,-k,--copy-dirlinks:follow
			--exclude,--include,-f,--filter= --exclude-from,--include-from,--password-file=read --files-from=names --log-file=write
			-R,--relative:parents --remove-source-files:inplace -e,--rsh=shell --rsync-path=
			--backup-dir,--write-batch,--only-write-batch,--read-batch,--link-dest,--copy-dest,--partial-dir,-T,--temp-dir=:unsafe`},
		{names: "scp", modes: follow, plan: planRsync, options: "-r:tree -P,-c,-J,-l= -i= -F=names -o=:unsafe -S,-D=shell:unsafe"},
		{names: "dd", raw: true, plan: planDd},
		{names: "patch", plan: planPatch, options: `-p,--strip,-F,--fuzz= -i,--input=read -d,--directory=dir
			-o,--output,-r,--reject-file=write --dry-run:query`},

		{names: "tar gtar bsdtar", raw: true, plan: planTar, options: `-c,--create,-r,--append,-u,--update,-A,--concatenate,--delete:create
			-x,--extract,--get:extract -t,--list -d,--diff,--compare:query -f,--file=:script -C,--directory=:target
			-O,--to-stdout:namesonly -h,--dereference:follow --remove-files:inplace -P,--absolute-names:unsafe
			--exclude,--strip-components,-b,-H,--format,--owner,--group,--mode,--mtime,--sort,-N,-K,-L,-V= --checkpoint,--sparse
			-X,--exclude-from=read -T,--files-from=names -g,--listed-incremental,--index-file,--volno-file=write --add-file=read
			-I,--use-compress-program,--to-command,-F,--info-script,--new-volume-script,--rsh-command,--rmt-command=shell:unsafe
			--checkpoint-action,--transform,--xform=:unsafe --one-top-level=?:unsafe`},
		{names: "zip", operands: "write read", modes: follow, plan: planZip, options: `-r,--recurse-paths:tree -R,--recurse-patterns:unsafe
			-m,--move:inplace -@,--names-stdin,-T,--test:unsafe --unzip-command=shell:unsafe -O,--output-file,--out=write -P,--password=`},
		{names: "unzip", plan: planUnzip, options: "-d=:target -l,-t,-v,-p,-c,-z,-Z:query -P="},
		{names: "gzip bzip2 xz zstd", plan: planCompress, options: compressOptions},
		{names: "gunzip bunzip2 unxz unzstd", modes: extract, plan: planCompress, options: compressOptions},
	}
}

const compressOptions = `-c,--stdout,--to-stdout,-t,--test,-l,--list:query -d,--decompress,--uncompress:extract -r,--recursive:tree
	-o=write:query -T,--threads= -S,--suffix=:unsafe -N,--name:unsafe --files,--files0,--filelist=?:unsafe`
