# Task runners and other build tools, with the tasks that are usual in any project.
# A task runs the workspace's own code.

allow "make: tasks" {
  run = [
    "make",
    "{make,just,task,rake} {all,ci,help,doc,docs,vet,tidy,{build,test,lint,check,type,fmt,format,verify,cover,bench,gen,unit,e2e}*}",
    "{make,just,task} {all,vet,tidy,{build,test,lint,check,type,fmt,format,gen}*} {all,vet,{build,test,lint,check,type,fmt,format}*,[A-Z]*=*}",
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
    "ninja",
    "ninja -C [!-]*",
    "{ctest,rspec,rubocop,shellcheck,phpunit,vendor/bin/phpunit,./vendor/bin/phpunit} *",
    "{mvn,./mvnw} {compile,test,test-compile,package,verify} *",
    "{mvn,./mvnw} {-q,-B,-o} {compile,test,test-compile,package,verify} *",
    "{gradle,./gradlew} {,*:}{assemble,build,check,compile,lint,test}* *",
    "{dotnet,swift,zig,bazel,meson,mix} {build,compile,test,format,fmt} *",
    "pre-commit run *",
    "{bash,sh} -n [!-]*",
  ]
}

# Not ps e, which prints the variables of other processes.
allow "make: what is running" {
  run = [
    "lsof *",
    "{ss,netstat} -[alnptu]*",
    "ps {-o,-eo,-axo} [a-z]*",
    "{docker,podman} {ps,images,version,--version} *",
    "docker compose ps *",
  ]
  except = ["ss -*[KD]*", "ps * *env*"]
}

allow "make: headers" {
  read = ["{/usr,/usr/local,/opt/homebrew}/include/**"]
}

ask "make: publishing" {
  run = [
    "{make,gmake,just,task,rake,mise} * {,[!-]*[:_./-]}{publish,deploy,release,push,upload,ship,gh-pages,ghpages}{,[A-Z:_.-]*} *",
    "{make,gmake,just,task,rake,mise} * *[a-z]{Publish,Deploy,Release,Push,Upload}* *",
    "{mvn,mvnw,gradle,gradlew} * {{,*:}{deploy,publish,release}*,[a-z]*{Deploy,Publish,Push,Upload}*} *",
    "{mvn,mvnw} * {site-deploy,*:push,*jib*:build} *",
    "{gradle,gradlew} * {,*:}{jib,upload*,githubRelease} *",
    "cmake * {-t,--target} * {,*[_-]}{publish,deploy,push,upload}{,[_-]*} *",
    "{docker,podman,buildah,nerdctl,crane,oras,helm,gem,nuget} push *",
    "{docker,podman} {image,manifest,compose} * push *",
    "docker-compose * push *",
    "{docker,podman} * {--push*,*push=true*,*type=registry*} *",
    "{docker,podman} buildx imagetools create *",
    "skopeo {copy,sync,delete} *",
    "{dotnet,pod} {nuget,trunk} push *",
    "{dart,flutter} pub publish *",
    "mix hex.publish *",
    "bazel run *{publish,deploy,release,push}* *",
    "{kubectl,helm,terraform,tofu,pulumi,fly,flyctl} {apply,install,upgrade,up,deploy,delete,uninstall,destroy} *",
  ]

  # The name of a folder or of a test is no task, as in `make -C deploy test TEST=TestUpload`.
  except = [
    "{make,just,task} {build,check,test}{,[:_-]release}",
    "{make,just,task} {lint,vet,fmt}",
    "{make,just,task} {test,check} *=*",
    "{make,just,task} {test,check} *=* *=*",
    "{gradle,gradlew} {,*:}test --tests ?*",
    "{gradle,gradlew} {,*:}test --tests ?* -*",
    "{gradle,gradlew} {,*:}test --tests ?* --tests ?*",
  ]
  reason = "It publishes or deploys something."
}

ask "make: publishing by a variable" {
  run    = ["{make,gmake,just,task,rake,mise} * {PUBLISH,DEPLOY,PUSH,UPLOAD}*=* *"]
  reason = "It publishes or deploys something."
}

ask "make: deleting volumes" {
  run    = ["{docker,podman} {volume,system} {rm,remove,prune} *", "{docker,docker-compose,podman} * down * {-v,--volumes} *"]
  reason = "Undo does not cover the data of containers."
}
