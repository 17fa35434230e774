package history

import (
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/internal/ignore"
)

const (
	// maxWorkspaceFiles bounds the files and folders of a workspace that is followed.
	maxWorkspaceFiles = 2_000_000
	// maxTreeFiles bounds those of a tree that a plan writes. Such a tree is kept
	// wherever it is, and with its ignored folders.
	maxTreeFiles = 10_000

	// A scan measures the workspace once it has found this much that is new, so
	// that an ordinary one is walked once and a huge one is not copied in vain.
	measureAfterFiles = 50_000
	measureAfterBytes = 256 << 20
)

type tooLargeError struct{ why string }

func (e *tooLargeError) Error() string { return e.why }

// checkSize fails if the scan is of a workspace that is too large to follow.
func (s *scan) checkSize() error {
	byteLimit := min(measureAfterBytes, s.h.limits.Load().MaxBytes)
	if s.workspace == nil || s.measured || s.newFiles.Load() < measureAfterFiles && s.bytesRead.Load() < byteLimit {
		return nil
	}
	s.measured = true
	// The walk can take seconds, and needs nothing from the store.
	var tooLarge error
	err := s.Yield(s.ctx, func() { tooLarge = s.h.checkWorkspaceSize(s.workspace.root) })
	if err != nil {
		return err
	}
	s.load()
	return tooLarge
}

func (h *history) checkWorkspaceSize(root string) error {
	return h.measure("the workspace", root, ignore.Git(root), maxWorkspaceFiles)
}

func (h *history) checkTreeSize(path string) error {
	return h.measure("the folder", path, nil, maxTreeFiles)
}

// measure fails if what would be kept of a tree is past a limit. Rules may be nil.
func (h *history) measure(what, root string, rules *ignore.Rules, maxFiles int64) error {
	maxBytes := h.limits.Load().MaxBytes
	var files, bytes int64
	return h.walk(root, rules, func(path string, s state) error {
		files++
		if s.hasContent() {
			bytes += s.stamp.Size
		}
		switch {
		case files > maxFiles:
			return &tooLargeError{fmt.Sprintf("%s has more than %s files", what, humanize.Comma(maxFiles))}
		case bytes > maxBytes && path != root:
			return &tooLargeError{fmt.Sprintf("%s holds more than history.max_bytes (%s)", what, bytesText(maxBytes))}
		}
		return nil
	})
}

// walk describes each path of a tree, and enters no folder that is not kept.
// Rules may be nil.
func (h *history) walk(root string, rules *ignore.Rules, visit func(path string, s state) error) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if isOutOfReach(err) {
			return visit(path, state{exists: true, notKept: unreadable})
		}
		if err != nil {
			return nil //nolint:nilerr // What is not there has nothing to keep.
		}
		s := h.describe(path, info.Mode(), filestamp.Of(info))
		if s.isFolder() && s.notKept == kept && rules != nil && path != root && rules.Ignores(path, true) {
			s.notKept = ignoredFolder
		}
		if err := visit(path, s); err != nil {
			return err
		}
		if s.isFolder() && s.notKept != kept {
			return fs.SkipDir
		}
		return nil
	})
}
