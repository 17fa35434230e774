// Package statedir says where the state folder is.
package statedir

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/mitchellh/go-homedir"
)

// Path returns the absolute path of the state folder, which may not exist yet:
// $ERRAND_STATE_DIR, else $XDG_STATE_HOME/errand, else ~/.local/state/errand.
func Path() (string, error) {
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
