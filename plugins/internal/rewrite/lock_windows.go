package rewrite

import (
	"errors"

	"github.com/errand/errand/plugins/internal/folder"
)

// folderLock returns a function that fails, since Windows cannot lock a folder.
func folderLock(*folder.Folder) (wait func() (release func(), err error)) {
	return func() (func(), error) { return nil, errors.ErrUnsupported }
}
