execution {
  enabled = true
}

environment {
  login_shell = false
}

approvals {
  wait_seconds = 300
}

agent "builder" {
  working_directory = "work"
  capabilities      = ["local_execution", "file_read", "file_write", "search"]
}

agent "docs" {
  working_directory = "work"
  capabilities      = ["local_execution", "file_read"]
}

plugin "toolbox" {
  directory = "toolbox"
}

plugin "tracker" {
  directory = "tracker" # which is missing
  enabled   = false
}

policy {
  default = "ask"
  presets = ["inspect"] # ls, cat, git status and the like

  allow "build" {
    run   = ["go build *", "go test *", "make *"]
    write = ["**"]
  }

  ask "publish" {
    run = ["git push *"]
  }

  ask "workflows" {
    write  = [".github/**"]
    reason = "These run with the repository's secrets."
  }

  deny "secrets" {
    read   = ["**/.env", "~/.ssh/**"]
    reason = "Ask the operator for the value you need."
  }

  test "a push cannot hide behind a build" {
    command = "make build && git push"
    expect  = "ask"
  }
}
