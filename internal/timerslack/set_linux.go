package timerslack

import (
	"syscall"
	"time"
)

func setProcess(slack time.Duration) {
	// It fails in a build with cgo, which then never relaxes its timers.
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(slack), 0)
}

func setThread(slack time.Duration) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(slack), 0) // it cannot fail
}
