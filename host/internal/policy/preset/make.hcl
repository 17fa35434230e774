# Task runners and other build tools, with the tasks that are usual in any project.
# A task runs the workspace's own code.

allow "make: tasks" {
  run = [
    "make",
    "{make,just,task,rake} {all,ci,help,vet,tidy,{build,test,lint,check,type,fmt,format,verify,cover,bench,gen,unit,e2e}*}",
    "{make,just,task} {all,vet,tidy,{build,test,lint,check,type,fmt,format,gen}*} {all,vet,{build,test,lint,check,type,fmt,format}*,[A-Z]*={0,1,true,false}}",
    "{make,just,task} {vet,tidy,{build,test,lint,check,fmt,format,gen}*} {vet,{build,test,lint,check,fmt,format}*} {vet,{build,test,lint,check,fmt,format}*}",
    "mise run {ci,vet,{build,test,lint,check,type,fmt,format,verify,cover,bench,gen,unit,e2e}*} *",
    "mise {build,test,lint,check}{,:*} *",
    "{just,task} {-l,--list,--list-all,--summary}",
    "mise {tasks,ls,current}",
    "mise tasks ls",
  ]
}

# The command that a launcher starts needs a rule of its own.
allow "make: launchers" {
  run = ["{mise,bundle} exec", "mise x"]
}

allow "make: other build tools" {
  run = [
    "cmake {--build,-S,-B} *",
    "{ctest,rspec,rubocop,shellcheck} *",
    "{mvn,./mvnw} {compile,test,package,verify}",
    "{gradle,./gradlew} {assemble,build,check,test}",
    "{dotnet,swift} {build,test}",
    "pre-commit run *",
    "{bash,sh} -n [!-]*",
  ]
}

allow "make: headers" {
  read = ["{/usr,/usr/local,/opt/homebrew}/include/**"]
}

ask "make: publishing" {
  run = [
    "{make,gmake,just,task,rake,mise} * {,*[:_-]}{publish,deploy,release,push,upload}{,[:_-]*} *",
    "{mvn,mvnw,gradle,gradlew} * {,*:}{deploy,publish,release}* *",
    "{docker,podman,buildah,nerdctl,crane,oras,helm,gem,nuget} push *",
    "{docker,podman} {image,manifest,compose} * push *",
    "docker-compose * push *",
    "{docker,podman} * {--push*,*push=true*,*type=registry*} *",
    "dotnet nuget push *",
    "{kubectl,helm,terraform,tofu,pulumi,fly,flyctl} {apply,install,upgrade,up,deploy,delete,uninstall,destroy} *",
  ]
  reason = "It publishes or deploys something."
}
