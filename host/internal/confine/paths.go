package confine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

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

// ancestors returns the folders above a path, the nearest first.
func ancestors(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != path; path, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// isFolder and exists follow no final link.
func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func asRefusal(err error) *sandbox.Refusal {
	if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
		return refusal
	}
	return &sandbox.Refusal{Reason: err.Error(), Fix: "run `errand doctor`"}
}
