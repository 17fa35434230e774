// Command errand-plugin-lsp is the standard plugin that asks language servers. errand starts it.
package main

import "github.com/errand/errand/plugins/lsp"

func main() { lsp.Main() }
