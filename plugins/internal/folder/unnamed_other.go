//go:build !linux

package folder

import (
	"errors"
	"io/fs"
	"os"
)

// CreateUnnamed fails: only Linux has files without a name.
func (*Folder) CreateUnnamed(fs.FileMode) (*os.File, error) { return nil, errors.ErrUnsupported }

// Link fails, like [Folder.CreateUnnamed].
func (*Folder) Link(*os.File, string) error { return errors.ErrUnsupported }
