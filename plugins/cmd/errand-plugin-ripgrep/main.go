// Command errand-plugin-ripgrep gives errand the tools search and find_files.
package main

import "github.com/errand/errand/plugins/ripgrep"

func main() { ripgrep.Main() }
