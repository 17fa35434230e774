// Command errand-plugin-approvals keeps errand's approval queue.
package main

import "github.com/errand/errand/plugins/approvals"

func main() { approvals.Main() }
