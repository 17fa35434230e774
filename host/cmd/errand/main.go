// Command errand runs an AI agent's shell commands, file edits and searches on
// the local machine, under an operator's policy.
package main

import (
	"os"

	"github.com/errand/errand/host/internal/frontend/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
