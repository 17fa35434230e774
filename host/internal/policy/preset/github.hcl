# Reading from GitHub with gh. Whatever changes something there asks.

allow "github: reading" {
  run = [
    "gh {pr,issue,run,workflow,repo,release,label,gist,cache,ruleset,project} {view,list,ls,status} *",
    "gh pr {diff,checks} *",
    "gh run watch *",
    "gh {search,status,api,help,version,--version,--help} *",
    "gh auth status *",
    "gh {pr,issue,run,workflow,repo,release} [a-z]* --help",
    "gh {pr,issue,run,workflow,repo,release} --help",
  ]
}

ask "github: publishing" {
  run = [
    "{gh,glab} {pr,mr} {create,new,merge,close,reopen,edit,update,comment,note,review,approve,ready,revert,lock,unlock,update-branch} *",
    "{gh,glab} issue {create,new,close,reopen,edit,update,comment,note,delete,transfer,develop,pin,unpin,lock,unlock} *",
    "{gh,glab} {release,repo,gist,label} {create,new,edit,delete*,upload,fork,rename,archive,unarchive,sync} *",
    "{gh,glab} {run,workflow,cache,secret,variable} {run,rerun,cancel,enable,disable,set,delete,remove} *",
    "glab * merge *",
    "hub {pull-request,merge,release,create,delete,fork} *",
  ]
  except = ["gh {pr,issue,run,workflow,repo,release} [a-z]* --help"]
  reason = "It changes something that others see."
}

ask "github: a request that changes something" {
  run = [
    "{gh,glab} api * {-X,-i*X,--method} [!Gg]* *",
    "{gh,glab} api * {-X[!Gg]*,-iX[!Gg]*,-ii*,--method=[!Gg]*,--input*} *",
    "{gh,glab} api * {*query=*mutation*,*query=@*,*[Oo]verride:*} *",
  ]
}

# Fields turn a request into a POST. A GraphQL query is one too, but only reads.
ask "github: a request with fields" {
  run    = ["{gh,glab} api * {-[fF]*,-i[fF]*,--field*,--raw-field*} *"]
  except = ["gh api graphql *", "gh api * {-X,--method} GET *"]
}

# It needs the user's token.
sandbox {
  outside = ["gh *"]
}
