# What the example needs, and no more: errand serve --config examples/runtime/config.hcl

execution {
  enabled = true
}

agent "mender" {
  capabilities = ["local_execution", "file_read", "file_write", "search"]
}

policy {
  default = "deny"

  allow "mend" {
    run   = ["go test *"]
    write = ["**/*.go"]
  }
}
