# errand's configuration. Running hosts follow this file as soon as it is saved.
# "errand config validate" checks it. Paths take ~, and relative ones start at
# this file's folder.

# Commands run as your user, and nothing that they do is rolled back. An agent
# can run them only if they are enabled here and it holds local_execution.
execution {
  enabled         = true
  timeout_seconds = 300   # null for no limit
  output_bytes    = 65536 # of stdout and stderr together; the middle is cut
}

# Commands get your login shell's environment, then errand's own, then this.
environment {
  login_shell = true
  # set   = { GOFLAGS = "-mod=readonly" }
  # unset = ["AWS_*", "*_TOKEN"]
}

# Sessions use this agent unless --agent names another. It works in the folder
# where errand was started, unless --workspace or working_directory names one.
# The other capabilities are "terminal" and "resource_management".
agent "default" {
  capabilities = ["local_execution", "file_read", "file_write", "search"]
}

# On Linux, confine commands to the workspace and keep them off the network:
#
# sandbox {
#   enabled  = true
#   writable = ["~/.cache"]
#   hidden   = ["~/.ssh", "~/.aws"]
# }

# What a call may do. "errand policy check 'COMMAND'" explains a decision.
policy {
  # Deny wins over ask, and ask over allow. Reading in the workspace needs no rule.
  # To see why a command gets its answer: errand policy check 'COMMAND'
  default           = "ask"
  outside_workspace = "ask"
  unanalyzed        = "ask"
  presets           = ["inspect"] # ls, cat, grep, git status and the like

  allow "edit the workspace" {
    write = ["**"]
    run   = ["{mkdir,rmdir,touch,cp,mv,tee,sed} *", "chmod {+x,u+x} *"]
  }

  # A build or a test runs the workspace's own code, which can do anything
  # unless the sandbox is on.
  allow "go" {
    run = [
      "go {build,test,vet,fmt,list,doc,env} *",
      "go mod {tidy,download,verify,why,graph} *",
      "go tool cover *",
      "{gofmt,goimports,staticcheck} *",
      "golangci-lint run *",
    ]
  }
  allow "make" {
    run = [
      "make",
      "make {all,build,check,fmt,lint,test,test-*}",
      "make {all,build,check,fmt,lint,test,test-*} {all,build,check,fmt,lint,test,test-*}",
      "make {all,build,check,fmt,lint,test,test-*} [A-Z]*={0,1,true,false}",
    ]
  }

  ask "files that run code" {
    write = [
      "**/.git/**",
      "**/.mcp.json",
      "**/.envrc",
      "{.claude,.codex,.cursor,.gemini,.vscode,.idea,.devcontainer}/**",
      "{.githooks,.husky,.github/workflows}/**",
      "{.pre-commit-config.yaml,.gitlab-ci.yml,.npmrc,.yarnrc.yml}",
    ]
    reason = "Other programs run what these files say."
  }

  ask "replacing credentials" {
    write  = ["**/.env", "**/.env.*"]
    except = ["**/.env.{example,sample,template}"]
    reason = "The values there may have no other copy."
  }
  deny "credentials" {
    read = [
      "**/.env",
      "**/.env.*",
      "~/{.ssh,.gnupg,.aws,.azure,.kube,.config/gcloud,.config/gh}/**",
      "~/{.netrc,.git-credentials,.npmrc,.pypirc,.docker/config.json}",
    ]
    write  = ["~/{.ssh,.gnupg,.aws}/**"]
    except = ["**/.env.{example,sample,template}"]
    reason = "Ask the operator for the value you need."
  }

  # errand policy test runs blocks like this one.
  # test "a secret cannot be piped" {
  #   command = "cat .env | head"
  #   expect  = "deny"
  # }
}
