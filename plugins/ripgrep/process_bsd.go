//go:build unix && !linux

package ripgrep

import "syscall"

// dieWithParent has no means here. An orphaned rg ends at its next write, or
// when it has searched everything.
func dieWithParent(*syscall.SysProcAttr) {}
