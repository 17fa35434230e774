# A Go project: edit, build, test and commit unasked; ask before dependencies change.
# From the project's folder: errand --config PATH/go.hcl policy test

execution {
  enabled = true
}

agent "builder" {
  capabilities = ["local_execution", "file_read", "file_write", "search"]
}

policy {
  presets = ["inspect"]

  allow "edit and commit" {
    write = ["**"]
    run   = ["{mkdir,touch,cp,mv} *", "git {add,commit} *"]
  }
  allow "go" {
    run = ["go {build,test,vet,fmt,list,doc} *", "go mod {tidy,verify,why,graph} *", "gofmt *", "golangci-lint run *"]
  }
  ask "dependencies" {
    run   = ["go {get,install} *"]
    write = ["**/go.{mod,sum,work}"]
  }
  ask "files that run code" {
    write = ["**/.git/**", ".github/workflows/**", ".mcp.json"]
  }
  deny "credentials" {
    read   = ["**/.env", "**/.env.*", "~/{.ssh,.aws}/**", "~/.netrc"]
    except = ["**/.env.example"]
    reason = "Ask the operator for the value you need."
  }

  test "the everyday loop" {
    command = "gofmt -l . ; CGO_ENABLED=0 go test ./... 2>&1 | tail -20"
    expect  = "allow"
  }
  test "a push cannot hide behind a build" {
    command = "go build ./... && git push"
    expect  = "ask"
  }
  test "a new dependency" {
    command = "go get example.com/module"
    expect  = "ask"
  }
  test "a test cannot name its own runner" {
    command = "go test -exec ./runner ./..."
    expect  = "ask"
  }
  test "a secret stays unread" {
    command = "cat .env"
    expect  = "deny"
  }
  test "a hook is not planted" {
    tool   = "write_file"
    input  = { file_path = ".git/hooks/pre-commit", content = "" }
    expect = "ask"
  }
}
