# Building, testing and checking Go code. A test runs the workspace's own code.

allow "go" {
  run = [
    "go {build,test,vet,fmt,fix,generate,list,doc,env,version,help} *",
    "go run {.,./*,*.go} *",
    "go mod {init,tidy,download,verify,why,graph,edit,vendor} *",
    "go work {init,use,sync,edit} *",
    "go clean {-testcache,-cache}",
    "gotestsum *",
    "go tool {cover,goimports,gofumpt,staticcheck,govulncheck,golangci-lint} *",
    "{gofmt,goimports,gofumpt,staticcheck,govulncheck} *",
    "golangci-lint {run,fmt,linters,version,--version} *",
    "gopls serve",
  ]
  except = ["go run *@* *", "gotestsum * --{raw,post}* *"]
}

allow "go: sources of dependencies" {
  read = [
    "~/go/pkg/mod/**",
    "~/sdk/go*/**",
    "/usr/{local,lib,share}/go{,lang,-*}/**",
    "{/opt/homebrew,/usr/local}/Cellar/go/**",
    "/**/src/builtin/builtin.go", # the built-in names, wherever Go is installed
  ]
}

ask "go: publishing" {
  run    = ["goreleaser", "goreleaser {release,publish,--clean} *", "go {run,tool} *goreleaser* *", "ko {build,publish,apply} *"]
  reason = "It publishes a release."
}

allow "go: module proxies" {
  registries = [
    "go env GOPROXY",
    "go env GOSUMDB | sed 's|^[^+ ]*[.][^+ ]*|https://& |'",
  ]
}

sandbox {
  cache "go" {
    writable = [
      "~/go/pkg/{mod,sumdb}",
      "$GOPATH/pkg/{mod,sumdb}",
      "{~/.cache,$XDG_CACHE_HOME}/{go-build,gopls,goimports,golangci-lint,staticcheck}",
      "$GOCACHE",
      "$GOMODCACHE",
    ]
  }
}
