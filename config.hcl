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
  presets = ["inspect"]
}
