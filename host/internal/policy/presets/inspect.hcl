# Everyday commands that only look. The files they read are judged as reads.
#
# An exception only withdraws this preset's allowance: your own rules, or the
# default, then decide. -[!-]*o* finds -o in a group of letters, and a long
# option is cut to its shortest abbreviation.

allow "inspect: files" {
  run = [
    "{ls,stat,du,df,readlink,realpath,basename,dirname} *",
    "{cat,head,tail,tac,nl,wc,cmp,od,hexdump,strings} *",
    "{cksum,md5sum,sha1sum,sha256sum,sha512sum,shasum} *",
    "{diff,file,tree} *",
  ]
  except = [
    "diff * {-l*,-[!-]*l*,--pa*} *",
    "file * {-[CzZ]*,-[!-]*[CzZ]*,--co*,--u*} *",
    "tree * {-[oR]*,-[!-]*[oR]*} *",
  ]
}

allow "inspect: search" {
  run = ["{grep,egrep,fgrep,rg,find,fd,fdfind} *"]
  except = [
    "rg * {--pre,--pre=*,--hostname-bin*,--search-zip,-z*,-[!-]*z*} *",
    "find * -{delete,exec*,ok*,fprint*,fls} *",
    "{fd,fdfind} * {--exec*,-[xX]*,-[!-]*[xX]*} *",
  ]
}

# A sed or awk script that writes a file or runs a command is planned as such.
allow "inspect: text" {
  run = ["{cut,paste,join,comm,tr,rev,fold,column,seq,jq,sort,uniq,sed,awk} *"]
  except = [
    "sort * {-[oT]*,-[!-]*[oT]*,--o*,--co*,--t*} *",
    "uniq * {-,[!-]*} * [!-]* *",
    "sed * {-[iIf]*,-[!-]*[iIf]*,--i*,--fi*} *",
    "awk * -[!Fv]* *",
  ]
}

allow "inspect: shell" {
  run = [
    "{echo,printf,test,'[',sleep,which,type,uname,whoami,id,nproc,uptime,date} *",
    "command -{v,V} *",
    "hostname",
  ]
  except = [
    "printf -v* *",
    "date * {-s*,-[juR]*s*,--s*} *",
    "date [0-9]* *",
  ]
}

allow "inspect: git" {
  run = [
    "git {status,diff,log,show,blame,shortlog,describe,grep,version,--version} *",
    "git {ls-files,ls-tree,cat-file,rev-parse,rev-list,merge-base,show-ref,for-each-ref,check-ignore} *",
    "git {stash,worktree} list *",
    "git {stash,reflog} show *",
    "git {branch,tag,remote,reflog}",
    "git remote -v",
    "git remote get-url *",
  ]
  except = [
    "git * {--ou*,--ext,--ext-*,--textc*,--filters} *",
    "git grep * {-O*,-[!-]*O*,--op*} *",
  ]
}

# With other arguments, these subcommands change things.
allow "inspect: git lists" {
  run = [
    "git branch {-a,-r,-v,-vv,-av,-avv,--all,--remotes,--show-current,--merged,--no-merged}",
    "git branch {-a,-r} {-v,-vv}",
    "git {branch,tag} {-l,--list}",
    "git {branch,tag} {--list,--contains,--merged} [!-]*",
    "git tag -l [!-]*",
    "git config {-l,--list}",
    "git config {--get,--get-all,--get-regexp} [!-]*",
  ]
}

allow "inspect: versions" {
  run = [
    "go version",
    "{node,npm,python,python3,cargo,rustc,make,gcc,clang,ruby} --version",
  ]
}
