// Command errand-plugin-history keeps what calls replace, and puts it back.
package main

import "github.com/errand/errand/plugins/history"

func main() { history.Main() }
