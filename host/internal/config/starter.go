package config

import (
	_ "embed" // for the starter's text
	"strings"

	"github.com/errand/errand/host/internal/policy/generate"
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

// Starter returns a commented configuration that suits the languages found in
// workspace. Commands are switched off in it.
func Starter(workspace string) []byte {
	return []byte(starter + strings.TrimRight(generate.Starter(workspace), "\n") + "\n")
}
