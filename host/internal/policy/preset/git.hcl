# Work in the local repository, and fetching. The preset inspect has the queries.

allow "git: local work" {
  run = [
    "git {add,stage,commit,mv,rm,clean,apply,am,init,notes} *",
    "git {switch,checkout,restore,reset,stash,branch,tag} *",
    "git {merge,rebase,cherry-pick,revert} *",
    "git {format-patch,archive,hash-object,check-attr,whatchanged,show-branch,fsck} *",
    "git worktree {add,lock,unlock} *",
    "git bisect {start,good,bad,old,new,skip,log,reset} *",
    "git symbolic-ref {,refs/remotes/*/}HEAD",
  ]
}

allow "git: fetching" {
  run = ["git {fetch,pull,ls-remote} *", "git remote {show,update} *"]
}

ask "git: publishing" {
  run = [
    "git {push,send-pack,http-push,send-email,imap-send} *",
    "git-{push,send-pack,http-push} *",
    "git {subtree,lfs} * push *",
    "git {svn,p4} {dcommit,submit} *",
    "{hg,sl,hub,git-lfs} push *",
    "gt {submit,merge} *",
    "jj git push *",
  ]
  reason = "It changes a remote."
}

# -[!-]*d* finds -d in a group of letters, and --d* is --delete however it is cut short.
ask "git: dropping commits" {
  run = [
    "git branch * {-[dDfMC]*,-[!-]*[dDfMC]*,--d*,--forc*} *",
    "git tag * {-[df]*,-[!-]*[df]*,--d*,--forc*} *",
    "git checkout * {-B*,-[fmq]*B*} *",
    "git switch * {-C*,-[fmq]*C*,--force-*} *",
    "git worktree add * {-B*,-[fdq]*B*} *",
    "git reset * --h* *",
    "git {fetch,pull} * {+*:*,*'*'*:*,-P,--prune-t*} *",
    "git fetch * {-f*,--forc*} * *:* *",
    "git fetch * *:* * {-f*,--forc*} *",
    "git stash {drop,clear} *",
    "git reflog {expire,delete,drop} *",
    "git {notes,remote} {remove,rm,prune} *",
    "git {update-ref,prune,gc,repack,filter-branch,filter-repo} *",
    "git lfs {prune,migrate} *",
    "git submodule update * {-f*,--forc*} *",
  ]
  reason = "Undo does not cover the repository's own data."
}

ask "git: deleting ignored files" {
  run    = ["git clean * {-[xX]*,-[!-]*[xX]*} *", "git worktree remove *", "git submodule deinit *"]
  except = ["git clean {-n*,-[dfxX]n*,-[dfxX][dfxX]n*,--dry-run} *"]
  reason = "Undo does not cover ignored folders."
}

# These take back the options that the exceptions above and below rely on.
ask "git: not a dry run after all" {
  run = ["git {clean,rm} * --no-[cd]* *"]
}

ask "git: discarding changes" {
  unless_undoable = true
  run = [
    "git {clean,rm,restore,checkout} *",
    "git switch * {-f*,--f*,--di*} *",
  ]
  except = ["git {clean,rm} {-n*,--dry-run,--cached} *", "git checkout -b *"]
}

# The sandbox would let these run, and it does not guard branches or stashes.
ask "git: an alias or an unusual subcommand" {
  run = ["git [!-]* *"]
  except = [
    "git {status,diff,log,show,blame,annotate,shortlog,describe,grep,whatchanged,range-diff,cherry,version,help,var} *",
    "git {ls-*,diff-*,rev-*,show-*,check-*,verify-*,merge-*,cat-file,for-each-ref,name-rev,count-objects,patch-id,fsck} *",
    "git {add,stage,commit,mv,rm,clean,apply,am,init,clone,notes,switch,checkout,restore,reset,stash,branch,tag} *",
    "git {merge,rebase,cherry-pick,revert,rerere,bisect,fetch,pull,remote,config,reflog,worktree,submodule,subtree,lfs} *",
    "git {format-patch,archive,bundle,hash-object,update-index,write-tree,commit-tree,symbolic-ref,interpret-trailers} *",
  ]
  reason = "It may publish or drop commits."
}

# These need the user's keys.
sandbox {
  outside = ["git {push,pull,fetch,ls-remote} *", "git remote {show,update} *"]
}
