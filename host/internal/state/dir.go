// Package state prepares the folder that hosts share, and knows which hosts are
// alive on it and which processes descend from them.
package state

import (
	"fmt"
	"os"
	"runtime"
)

// Ensure creates the state folder, or closes an existing one to other users.
func Ensure(dir string) error {
	if err := ensure(dir); err != nil {
		return fmt.Errorf("prepare the state folder: %w; set ERRAND_STATE_DIR to a folder of your own", err)
	}
	return nil
}

func ensure(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return err
	case runtime.GOOS == "windows" || info.Mode().Perm()&0o077 == 0:
		return nil
	case info.Mode()&os.ModeSticky != 0:
		// Root could close /tmp to everyone else.
		return fmt.Errorf("%s is shared among users", dir)
	}
	return os.Chmod(dir, 0o700)
}
