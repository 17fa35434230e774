// Package timerslack sets how late Linux may fire a process's timers. Children
// inherit the setting. On other systems it does nothing.
package timerslack

import "time"

const (
	usual   = 50 * time.Microsecond
	relaxed = time.Millisecond
)

// Relax is for a Go process that runs on one thread. After each wake-up the
// runtime's monitor thread sleeps 20 µs at a time, which comes to a dozen context
// switches in every call, and adds 0.07 of a spawn of Bash to a small read.
func Relax() { setProcess(relaxed) }

// Restore is for a process that shares work among threads. The runtime sleeps
// briefly before one thread takes work from another, so relaxed timers leave
// all but one idle.
func Restore() { setProcess(usual) }

// RestoreThread restores the calling thread, and so the programs that it starts.
func RestoreThread() { setThread(usual) }
