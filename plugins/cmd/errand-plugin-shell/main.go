// Command errand-plugin-shell is the standard plugin that runs commands. errand starts it.
package main

import "github.com/errand/errand/plugins/shell"

func main() { shell.Main() }
