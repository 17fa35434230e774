# What the example needs, and no more: errand serve --config examples/runtime/config.hcl

execution {
  enabled = true
}

agent "mender" {
  capabilities = ["local_execution", "file_read", "file_write", "search", "code_intelligence"]
}

policy {
  default = "deny"

  allow "mend" {
    run   = ["go test *", "gopls serve"]
    write = ["**/*.go"]
  }
}
