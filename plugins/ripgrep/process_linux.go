package ripgrep

import "syscall"

// dieWithParent has the kernel kill rg when the thread that started it ends.
// Go ends a thread early only if a goroutine locks it, which none here does.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
