package history

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/ignore"
	"github.com/errand/errand/sdk"
)

// maxUnkept bounds what Unkept names in a tree.
const maxUnkept = 20

// Unkept implements [sdk.History]. It names every ignored folder of a tree, though
// Begin keeps those of a small one: what ignored folders hold is not promised.
func (h *history) Unkept(_ context.Context, request sdk.HistoryCall) ([]sdk.PathReason, error) {
	root := resolve(request.Session.Workspace)
	rules := ignore.Git(root)
	var unkept []sdk.PathReason
	for _, write := range request.Writes {
		path := filepath.Clean(write.Path)
		if isVirtual(path) {
			continue
		}
		if write.Tree {
			if err := h.checkTreeKept(root, rules, path); err != nil {
				unkept = append(unkept, sdk.PathReason{Path: path, Reason: err.Error()})
				continue
			}
		}
		treeRules := rules
		if !fspath.Within(path, root) {
			treeRules = nil
		}
		_ = h.walk(path, treeRules, func(path string, s state) error { // its only error is visit's
			if s.isFile() && s.notKept == kept && !canRead(path) {
				s.notKept = unreadable
			}
			if s.notKept != kept {
				unkept = append(unkept, sdk.PathReason{Path: path, Reason: s.notKept.String()})
			}
			if !write.Tree || len(unkept) >= maxUnkept {
				return fs.SkipAll
			}
			return nil
		})
	}
	return unkept, nil
}

// checkTreeKept fails for a tree that is in an ignored folder, or is too large.
func (h *history) checkTreeKept(root string, rules *ignore.Rules, path string) error {
	if !fspath.Within(path, root) {
		return h.checkTreeSize(path)
	}
	if !isFolder(path) {
		return nil
	}
	for dir := path; len(dir) > len(root); dir = filepath.Dir(dir) {
		why := h.describe(dir, fs.ModeDir, filestamp.Stamp{}).notKept
		if why == kept && rules.Ignores(dir, true) {
			why = ignoredFolder
		}
		if why != kept {
			return errors.New(why.String())
		}
	}
	if h.checkTreeSize(path) == nil {
		return nil
	}
	return h.checkWorkspaceSize(root)
}

func isFolder(path string) bool {
	dir, err := folder.Open(path)
	if err == nil {
		dir.Close()
	}
	return err == nil
}

func canRead(path string) bool {
	file, _, err := folder.OpenFile(path)
	if err == nil {
		file.Close()
	}
	return !isOutOfReach(err)
}
