//go:build !linux

package sandbox

import "runtime"

// Launcher confines nothing on this system, and so starts nothing.
type Launcher struct{}

// Start refuses.
func (*Launcher) Start(Rules, string, int, func(string)) error {
	_, err := landlockVersion()
	return err
}

// Finish does nothing.
func (*Launcher) Finish() {}

// Close does nothing.
func (*Launcher) Close() {}

func landlockVersion() (int, error) {
	return 0, &Refusal{
		Reason: "errand has a sandbox only on Linux, and this is " + runtime.GOOS,
		Fix:    "set `enabled = false` in the sandbox block",
	}
}
