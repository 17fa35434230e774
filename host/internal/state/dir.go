// Package state finds the folder that hosts share, and knows which hosts are
// alive on it and which processes descend from them.
package state

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/mitchellh/go-homedir"
)

// Dir returns the absolute path of the state folder, which may not exist yet:
// $ERRAND_STATE_DIR, else $XDG_STATE_HOME/errand, else ~/.local/state/errand.
func Dir() (string, error) {
	dir := os.Getenv("ERRAND_STATE_DIR")
	if dir == "" {
		dir = "~/.local/state/errand"
		// The XDG specification has a relative value ignored.
		if base := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(base) {
			dir = filepath.Join(base, "errand")
		}
	}
	// An MCP client sets variables from JSON, where no shell expands the tilde.
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			home, err = homedir.Dir() // asks the user database
		}
		if err != nil {
			return "", fmt.Errorf("find the state folder: %w; set ERRAND_STATE_DIR or HOME", err)
		}
		dir = filepath.Join(home, dir[1:])
	}
	return filepath.Abs(dir)
}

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
