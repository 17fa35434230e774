package history

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/errand/errand/internal/diff"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/sdk"
)

// maxDiff bounds the diff of one file.
const maxDiff = 16 << 20

// Diff implements [sdk.History].
func (h *history) Diff(ctx context.Context, selection sdk.Selection, yield func(sdk.FileDiff) error) error {
	selected, err := h.selectNow(ctx, selection)
	if err != nil {
		return err
	}
	changes := worthListing(net(selected), newPathSet(selection.Paths))
	for _, n := range changes {
		d := sdk.FileDiff{Change: n.describe(), Total: len(changes)}
		if d.Change.NotKept == "" {
			// Each file has a turn of its own, since the reader may be slow.
			err := h.store.Update(ctx, func(tx *store.Tx) error {
				before, beforeErr := loadVersion(tx, n.before)
				after, afterErr := loadVersion(tx, n.after)
				if err := errors.Join(beforeErr, afterErr); err != nil {
					return err
				}
				d.Diff = gitDiff(relative(n.path, d.Change.Session.Workspace), before, after, maxDiff)
				return nil
			})
			if errors.Is(err, store.ErrLost) {
				d.Change.NotKept = store.ErrLost.Error()
			} else if err != nil {
				return err
			}
		}
		if err := yield(d); err != nil {
			return err
		}
	}
	return nil
}

// version is a state with its bytes.
type version struct {
	state
	text string
}

func loadVersion(tx *store.Tx, s state) (version, error) {
	var text strings.Builder
	text.Grow(int(s.stamp.Size))
	err := tx.Copy(&text, s.content)
	return version{s, text.String()}, err
}

// relative returns a path from the workspace, or whole if it is outside.
func relative(path, root string) string {
	if rel, ok := fspath.Rel(path, root); ok {
		path = rel
	}
	return filepath.ToSlash(path)
}

// gitDiff returns a change as `git diff` would show it. Like git, it shows nothing
// of folders, and a change of type as a removal and an addition.
func gitDiff(name string, before, after version, limit int) string {
	if before.isFolder() {
		before = version{}
	}
	if after.isFolder() {
		after = version{}
	}
	if before.same(after.state) {
		return ""
	}
	if before.exists && after.exists && before.mode.Type() != after.mode.Type() {
		return gitDiff(name, before, version{}, limit) + gitDiff(name, version{}, after, limit)
	}

	var out strings.Builder
	oldName, newName := diffName("a/", name), diffName("b/", name)
	fmt.Fprintf(&out, "diff --git %s %s\n", oldName, newName)
	switch {
	case !before.exists:
		fmt.Fprintf(&out, "new file mode %s\n", gitMode(after.state))
		oldName = "/dev/null"
	case !after.exists:
		fmt.Fprintf(&out, "deleted file mode %s\n", gitMode(before.state))
		newName = "/dev/null"
	case before.mode != after.mode:
		fmt.Fprintf(&out, "old mode %s\nnew mode %s\n", gitMode(before.state), gitMode(after.state))
	}
	// A header without its hunks would make git refuse the whole patch.
	if before.text != after.text && (isBinary(before.text) || isBinary(after.text)) {
		return fmt.Sprintf("# Binary files %s and %s differ\n", oldName, newName)
	}
	hunks, complete := diff.Unified(oldName, newName, before.text, after.text, limit)
	if !complete {
		return fmt.Sprintf("# The diff of %s and %s is larger than %s\n", oldName, newName, bytesText(int64(limit)))
	}
	return out.String() + hunks
}

// diffName quotes a name that could pass for a line of the diff. It uses octal
// escapes, since git does not read all of Go's.
func diffName(prefix, name string) string {
	name = prefix + strings.TrimPrefix(name, "/")
	if plaintext.Line(name) == name && !strings.ContainsAny(name, "\"\\\t") {
		return name
	}
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

func gitMode(s state) string {
	if s.isLink() {
		return "120000"
	}
	return fmt.Sprintf("100%03o", s.mode.Perm())
}

// isBinary decides as git does.
func isBinary(text string) bool {
	return strings.ContainsRune(text[:min(len(text), 8000)], 0)
}
