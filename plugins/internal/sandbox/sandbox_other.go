//go:build !linux

package sandbox

import "runtime"

func landlockVersion() (int, error) {
	return 0, &Refusal{
		Reason: "errand has a sandbox only on Linux, and this is " + runtime.GOOS,
		Fix:    "set `enabled = false` in the sandbox block",
	}
}
