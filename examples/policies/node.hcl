# A Node project: edit, run the usual scripts and commit unasked; never publish.
# From the project's folder: errand --config PATH/node.hcl policy test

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
  allow "node" {
    run = ["npm {test,ls,outdated} *", "npm run {build,lint,typecheck,test,test:*} *", "node --test *"]
  }
  ask "dependencies and scripts" {
    run    = ["{npm,pnpm,yarn} {install,i,ci,add,update} *", "npx *"]
    write  = ["package.json"]
    reason = "Installing runs other people's code, and package.json says what the allowed scripts do."
  }
  ask "files that run code" {
    write = ["**/.git/**", ".github/workflows/**", ".mcp.json", ".npmrc", ".husky/**"]
  }
  deny "publish" {
    run    = ["{npm,pnpm,yarn} {publish,unpublish,login,token} *"]
    reason = "Releases are the operator's."
  }
  deny "credentials" {
    read   = ["**/.env", "**/.env.*", "~/{.ssh,.aws}/**", "~/.npmrc"]
    except = ["**/.env.example"]
    reason = "Ask the operator for the value you need."
  }

  test "the everyday loop" {
    command = "npm run build && NODE_ENV=test npm test -- --bail"
    expect  = "allow"
  }
  test "an unlisted script" {
    command = "npm run deploy"
    expect  = "ask"
  }
  test "the scripts are not rewritten" {
    tool   = "write_file"
    input  = { file_path = "package.json", content = "{}" }
    expect = "ask"
  }
  test "publishing, past an option" {
    command = "npm --silent publish"
    expect  = "deny"
  }
  test "the token stays unread" {
    command = "grep token ~/.npmrc"
    expect  = "deny"
  }
  test "a hook is not planted" {
    tool   = "write_file"
    input  = { file_path = ".git/hooks/pre-commit", content = "" }
    expect = "ask"
  }
}
