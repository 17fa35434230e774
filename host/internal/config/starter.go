package config

import (
	_ "embed" // for the starter's text
	"strings"
)

//go:embed starter.hcl
var starter string

// Defaults is a configuration that means the same as having no file.
const Defaults = `# The built-in defaults. "errand config init" writes a fuller starter.

execution {
  enabled         = false
  timeout_seconds = 300
  output_bytes    = 65536
}

agent "default" {
  capabilities = ["file_read", "search"]
}

policy {
  default = "ask"
}
`

// Starter returns a commented configuration that suits any project, with or
// without the sandbox. Commands are switched off in it.
func Starter(sandbox bool) []byte {
	if !sandbox {
		return []byte(starter)
	}
	return []byte(strings.Replace(starter, "sandbox {\n  enabled = false", "sandbox {\n  enabled = true", 1))
}
