package cli

import (
	"syscall"
	"time"
)

// relaxTimers lets the kernel fire this process's timers, and its plugins', a
// little late. After each wake-up the runtime's monitor thread sleeps 20 µs at a
// time, which comes to a dozen context switches in every call, and adds 0.07 of a
// spawn of Bash to a small read. Commands get the usual precision back from their
// supervisor.
func relaxTimers() {
	const slack = time.Millisecond
	// It fails in a build with cgo, which is then only slower.
	_, _, _ = syscall.AllThreadsSyscall(syscall.SYS_PRCTL, syscall.PR_SET_TIMERSLACK, uintptr(slack), 0)
}
