//go:build !linux

package sandbox

import "runtime"

// Keeper confines nothing on this system, and so starts nothing.
type Keeper struct{}

// Start refuses.
func (*Keeper) Start(Rules, string, int, func(string)) error {
	_, err := landlockVersion()
	return err
}

// Finish does nothing.
func (*Keeper) Finish() {}

// Close does nothing.
func (*Keeper) Close() {}

func landlockVersion() (int, error) {
	return 0, &Refusal{
		Reason: "errand has a sandbox only on Linux, and this is " + runtime.GOOS,
		Fix:    "set `enabled = false` in the sandbox block",
	}
}
