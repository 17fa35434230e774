package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/sandbox"
)

// resolve returns where a path leads. One that leads nowhere is returned as it is.
func resolve(path string) string {
	resolved, err := fspath.Resolve(path, false)
	if err != nil {
		return filepath.Clean(path)
	}
	return resolved.Target
}

func resolveAll(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = resolve(path)
	}
	return resolved
}

func withinAny(path string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return fspath.Within(path, dir) })
}

// isFolder, isFile and exists follow no final link.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && !info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// mayExist is also true for a path in a folder that cannot be entered.
func mayExist(path string) bool {
	_, err := os.Lstat(path)
	return err == nil || errors.Is(err, fs.ErrPermission)
}

// closedFolderAbove returns the folder, if any, that cannot be entered on the way to a path.
func closedFolderAbove(path string) (string, bool) {
	if exists(path) || !mayExist(path) {
		return "", false
	}
	dirs := ancestors.Of(path)
	nearest := slices.IndexFunc(dirs, exists)
	if nearest < 0 {
		return "", false
	}
	return dirs[nearest], true
}

func asRefusal(err error) *sandbox.Refusal {
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
		return refusal
	}
	return &sandbox.Refusal{Reason: err.Error(), Fix: "run `errand doctor`"}
}
