//go:build !linux

package sandbox

import "runtime"

// Launcher confines nothing on this system, and so starts nothing.
type Launcher struct{}

// Start refuses.
func (*Launcher) Start(Rules, int, func()) error {
	_, err := systemVersion()
	return err
}

// Finish does nothing.
func (*Launcher) Finish() {}

// NeedSession reports whether the command must have a session of its own.
func (*Rules) NeedSession() bool { return false }

func mechanismName(int) string { return "nothing" }

func systemVersion() (int, error) {
	return 0, &Refusal{
		Reason: "errand has a sandbox only on Linux, and this is " + runtime.GOOS,
		Fix:    "set `enabled = false` in the sandbox block",
	}
}
