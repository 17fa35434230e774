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
    "{diff,file,tree,base64,zcat} *",
    "xxd",
    "unzip -l [!-]*",
    "xxd [!-]*",
    "xxd -l [0-9]* [!-]*",
  ]
  except = [
    "base64 * {-o*,-[!-]*o*,--o*} *",
    "diff * {-l*,-[!-]*l*,--pa*} *",
    "file * {-[CzZ]*,-[!-]*[CzZ]*,--co*,--u*} *",
    "tree * {-[oR]*,-[!-]*[oR]*} *",
  ]
}

# The command that xargs or find -exec starts needs a rule of its own.
allow "inspect: search" {
  run = ["{grep,egrep,fgrep,rg,find,fd,fdfind,xargs} *"]
  except = [
    "rg * {--pre,--pre=*,--hostname-bin*,--search-zip,-z*,-[!-]*z*} *",
    "find * -{delete,execdir,ok,okdir,fprint*,fls} *",
    "{fd,fdfind} * {--exec*,-[xX]*,-[!-]*[xX]*} *",
  ]
}

# A sed or awk script that writes a file or runs a command is planned as such.
allow "inspect: text" {
  run = ["{cut,paste,join,comm,tr,rev,fold,column,seq,expr,jq,sort,uniq,sed,awk} *"]
  except = [
    "sort * {-[oT]*,-[!-]*[oT]*,--o*,--co*,--t*} *",
    "uniq * {-,[!-]*} * [!-]* *",
    "sed * {-[iIf]*,-[!-]*[iIf]*,--i*,--fi*} *",
    "awk * -[!Fv]* *",
  ]
}

allow "inspect: shell" {
  run = [
    "{echo,printf,test,'[',sleep,which,type,uname,whoami,id,nproc,uptime,date,free,pgrep} *",
    "command -{v,V} *",
    "{hostname,ps}",
    "ps {aux,auxf,auxww,ax,-e,-ef,-A}",
    "ps -p [0-9]*",
  ]
  except = [
    "printf -v* *",
    "date * {-s*,-[juR]*s*,--s*} *",
    "date [0-9]* *",
  ]
}

# An option of these that writes a file is planned as a write, and one that runs
# a program is unanalyzed.
allow "inspect: git" {
  run = [
    "git {status,diff,log,show,blame,shortlog,describe,grep,version,--version} *",
    "git {ls-files,ls-tree,cat-file,rev-parse,rev-list,merge-base,show-ref,for-each-ref,check-ignore} *",
    "git {diff-tree,diff-index,diff-files,range-diff,cherry,name-rev,count-objects} *",
    "git submodule status *",
    "git {stash,worktree} list *",
    "git {stash,reflog} show *",
    "git {remote,reflog}",
    "git reflog -[0-9n]* *",
    "git remote -v",
    "git remote get-url *",
  ]
}

# With other arguments, these subcommands change things.
allow "inspect: git lists" {
  run = [
    "git {branch,tag} {-l,--list,--contains,--merged,--no-merged,--points-at} *",
    "git branch {-a,-r,--all,--remotes} {--list,--contains,--merged,--no-merged} *",
    "git symbolic-ref {-q,--short} HEAD",
    "git config {-l,--list}",
    "git config {-l,--list,--global,--local} {-l,--list,--global,--local,--show-origin}",
    "git config [a-z]*.*",
    "git config {--get,--get-all,--get-regexp,--global,--local} [a-z]*.*",
    "git config --get-regexp [!-]*",
  ]
  except = ["git {branch,tag} * {-[cCdDfmMu]*,-[!-]*[cCdDfmMu]*,--no-[lp]*,--[deu]*,--se*,--help} *"]
}

allow "inspect: git lists by options alone" {
  run    = ["git {branch,tag} *"]
  except = ["git {branch,tag} * {[!-]*,-u*,-[!-]*u*,--[eu]*,--se*,--help} *"]
}

allow "inspect: versions" {
  run = [
    "go version",
    "{node,npm,pnpm,yarn,python,python3,pip,uv,cargo,rustc,make,gcc,clang,ruby,java} --version",
    "{node,npm} -v",
    "{python,python3,cargo,rustc} -V",
  ]
}
