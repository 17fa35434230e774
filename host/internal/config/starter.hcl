# errand's configuration. Running hosts follow this file as soon as it is saved.
# "errand config validate" checks it. Paths take ~, and relative ones start at
# this file's folder.

# Commands run as your user. An agent can run them only if they are enabled here
# and it holds local_execution. "errand undo" puts back the files that they changed.
execution {
  enabled         = false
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
agent "default" {
  capabilities = ["local_execution", "file_read", "file_write", "search", "terminal", "code_intelligence"]
}

# In the sandbox, commands write only in the workspace, /tmp and your tools'
# caches, and reach only your tools' registries. It needs Linux with user
# namespaces. Without it, a build or a test can do anything that you can.
sandbox {
  enabled = false
  network = "policy"
  # writable = ["~/.cache/other-tool"]
}

# What a call may do. "errand policy check 'COMMAND'" explains a decision.
policy {
  default           = "ask"
  outside_workspace = "ask"
  unanalyzed        = "ask"
  sandboxed         = "allow" # in place of default and unanalyzed, in the sandbox

  # These allow everyday work, deny credentials, and ask before anything is
  # published or lost for good. "errand policy preset NAME" prints one.
  presets = ["inspect", "edit", "git", "github", "go", "node", "python", "rust", "make", "credentials"]

  # Your own rules go here. Deny wins over ask, and ask over allow, but a rule
  # of yours overrules a preset's about the same command or file.
  #
  # allow "my project" {
  #   run     = ["./scripts/test.sh *", "git push origin topic/*"]
  #   connect = ["localhost:5432"]
  # }

  # "errand policy test" runs blocks like this one.
  #
  # test "a secret cannot be piped" {
  #   command = "cat .env | head"
  #   expect  = "deny"
  # }
}
