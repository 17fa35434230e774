// Command errand-plugin-terminal is the standard plugin that runs commands on terminals. errand starts it.
package main

import "github.com/errand/errand/plugins/terminal"

func main() { terminal.Main() }
