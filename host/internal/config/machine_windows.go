package config

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// MachinePath is the machine's file. No flag or variable names another, since
// that would be a way around it.
func MachinePath() string {
	dir, err := windows.KnownFolderPath(windows.FOLDERID_ProgramData, 0)
	if err != nil {
		dir = `C:\ProgramData`
	}
	return filepath.Join(dir, "errand", "config.hcl")
}
