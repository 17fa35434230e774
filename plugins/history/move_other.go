//go:build !linux

package history

import "errors"

// moveFolder is not needed where [birthOf] cannot tell that a folder was moved.
func moveFolder(string, string) error { return errors.ErrUnsupported }
