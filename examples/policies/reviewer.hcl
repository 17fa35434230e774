# A reviewer that reads the workspace and its history, and changes nothing.
# From the project's folder: errand --config PATH/reviewer.hcl policy test

execution {
  enabled = true
}

agent "reviewer" {
  capabilities = ["local_execution", "file_read", "search"]
}

policy {
  default = "deny" # and with it, outside_workspace and unanalyzed
  presets = ["inspect"]

  deny "credentials" {
    read   = ["**/.env", "**/.env.*", "~/{.ssh,.aws}/**", "**/*.key"]
    except = ["**/.env.example"]
    reason = "Ask the operator for the value you need."
  }

  test "history" {
    command = "git log --oneline -20 && git diff HEAD~1 | head -200"
    expect  = "allow"
  }
  test "searching" {
    tool   = "search"
    input  = { pattern = "func main" }
    expect = "allow"
  }
  test "a redirection" {
    command = "git diff > changes.patch"
    expect  = "deny"
  }
  test "a flag that writes" {
    command = "sort -o names.txt names.txt"
    expect  = "deny"
  }
  test "a build" {
    command = "make"
    expect  = "deny"
  }
  test "outside the workspace" {
    command = "cat /etc/hosts"
    expect  = "deny"
  }
  test "what cannot be analyzed" {
    command = "eval ls"
    expect  = "deny"
  }
}
