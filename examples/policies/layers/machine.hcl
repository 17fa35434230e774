# A machine's file. As /etc/errand/config.hcl it binds every user and project.

execution {
  timeout_seconds = 30 * 60
}

environment {
  unset = ["AWS_*"]
}

record {
  retain_days = 365
}

policy {
  # What cannot be analyzed might be anything that the rules below deny.
  unanalyzed = "ask"

  deny "administration" {
    run    = ["{sudo,su,doas} *"]
    reason = "Agents do not administer this machine."
  }

  deny "cluster credentials" {
    read = ["~/.kube/**"]
  }

  ask "clusters" {
    run = ["{kubectl,helm} *"]
  }

  test "no sudo" {
    command = "sudo true"
    expect  = "deny"
  }
}
