package fileio

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/errand/errand/internal/diff"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

const (
	// maxContent is the most text that one call writes.
	maxContent = 8 << 20
	// maxPreview is the size of the longest diff that an approver is shown.
	maxPreview = 1 << 20
)

// change is what write_file and edit_file share: the file and the options for rewriting it.
type change struct {
	target   target
	expected string // the version, or "" for any
	strategy rewrite.Strategy
	encoding *charset.Encoding // nil unless the caller names one
	// previewed is the fingerprint of the file that the plan's preview was made
	// from, or "" if no preview was wanted.
	previewed string
}

func newChange(call *sdk.Call, path, expected, strategy, encoding string) (c change, err error) {
	c = change{expected: expected, strategy: rewrite.Strategy(strategy)}
	c.target, err = newFileTarget(call, path)
	if err != nil {
		return c, err
	}
	c.encoding, err = namedEncoding(encoding)
	return c, err
}

// apply replaces the file with the result of content.
func (c change) apply(ctx context.Context, content func(rewrite.Old) ([]byte, error)) error {
	path, err := c.target.judged()
	if err != nil {
		return err
	}
	return c.applyTo(ctx, path, content)
}

func (c change) applyTo(ctx context.Context, path string, content func(rewrite.Old) ([]byte, error)) error {
	err := rewrite.Change{
		Path: path, Strategy: c.strategy, LockDir: lockDir(c.target.call.Config),
		Content: func(old rewrite.Old) ([]byte, error) {
			releaseMemoryAfter(old)
			if c.previewed != "" && c.previewed != old.Fingerprint() {
				return nil, sdk.Errorf(sdk.CodeConflict, "%s has changed since this call was approved. Nothing was written; read it again, and base the change on that.", c.target)
			}
			return content(old)
		},
	}.Apply(ctx)
	if err != nil {
		return c.explain(ctx, err)
	}
	return nil
}

// releaseMemoryAfter gives back the copies that work on a large file needs, which
// an idle process would otherwise keep for minutes.
func releaseMemoryAfter(old rewrite.Old) {
	if len(old.Data) > 4<<20 {
		time.AfterFunc(5*time.Second, debug.FreeOSMemory)
	}
}

// checkVersion enforces expected_version. Its error leaves out the current
// version, so that the caller has to read what changed.
func (c change) checkVersion(old rewrite.Old) error {
	switch {
	case c.expected == "":
		return nil
	case !old.Exists:
		return sdk.Errorf(sdk.CodeConflict, "%s does not exist, so it is not at the expected version; leave out expected_version to create it", c.target)
	case old.Partial || versionOf(old.Data) != c.expected:
		return sdk.Errorf(sdk.CodeConflict, "%s is not at version %s: it has changed since. Nothing was written; read it again, and base the change on that.", c.target, plaintext.Clip(c.expected, 64))
	}
	return nil
}

func (c change) explain(ctx context.Context, err error) error {
	t := c.target
	if loss, ok := errors.AsType[*rewrite.LossError](err); ok {
		choice := `Set strategy to "in_place" to write into the file itself, which is not atomic`
		if !loss.OnlyInPlace {
			choice += `, or to "replace" to accept the loss`
		}
		return sdk.Errorf(sdk.CodeConflict, "%s was not replaced, because %s. %s.", t, loss.Reason, choice)
	}
	if unfit, ok := errors.AsType[*charset.UnfitError](err); ok {
		return sdk.Errorf(sdk.CodeInvalidArgument, `%s is unchanged, because its encoding %v. Do without that character, name its real encoding, or convert it with write_file and encoding "utf-8".`, t, unfit)
	}
	switch {
	case errors.Is(err, rewrite.ErrDamaged):
		return sdk.Errorf(sdk.CodeInternal, "%s may be damaged: %v. Read it, and write it again.", t, err)
	case errors.Is(err, rewrite.ErrChanged):
		return sdk.Errorf(sdk.CodeConflict, "%s was not written, because %v; read it again", t, err)
	case errors.Is(err, rewrite.ErrNoFolder):
		return sdk.Errorf(sdk.CodeConflict, "%s was not created, because %v", t, err)
	case errors.Is(err, rewrite.ErrReadOnly):
		return sdk.Errorf(sdk.CodeDenied, "%s is read-only, and is unchanged; if it is meant to change, make it writable first", t)
	case errors.Is(err, rewrite.ErrBusy):
		return sdk.Errorf(sdk.CodeUnavailable, "%s is unchanged, because %v; try again later", t, err)
	case errors.Is(err, folder.ErrNotFolder):
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s cannot be written: a part of its path is a file, not a directory", t)
	case rewrite.IsFull(err):
		return sdk.Errorf(sdk.CodeUnavailable, "%s is unchanged, because there is no room to write it (%v); free some space and try again", t, cause(err))
	}
	return t.explain(ctx, err)
}

// readForPreview reads the file, and binds the change to what it finds. No path has
// been judged yet, so nothing learned here may reach the caller, not even a failure.
func (c *change) readForPreview() (rewrite.Old, error) {
	c.previewed = "unreadable"
	resolved, err := fspath.Resolve(c.target.path, false)
	if err != nil {
		return rewrite.Old{}, err
	}
	old, err := rewrite.Peek(resolved.Target)
	if err == nil {
		c.previewed = old.Fingerprint()
	}
	return old, err
}

// title is the first line of a preview. It names the choices that a diff does not
// show. An approval is bound to its preview, so the title also identifies the old
// content, of which the diff may show little or nothing.
func (c change) title(verb string, old rewrite.Old) string {
	title := verb + " " + sdk.Word{Text: c.target.call.Rel(c.target.path)}.String()
	if c.encoding != nil {
		title += ", as " + c.encoding.Name
	}
	if c.strategy != rewrite.Careful {
		title += ", with strategy " + string(c.strategy)
	}
	if old.Exists {
		title += fmt.Sprintf(" (version %.16s)", c.previewed)
	}
	return title
}

// diff returns the unified diff of the file's text, and whether it is complete.
func (c change) diff(existed bool, before, after string, limit int) (string, bool) {
	name := filepath.ToSlash(c.target.call.Rel(c.target.path))
	oldName, newName := name, name
	if filepath.IsLocal(name) {
		oldName, newName = "a/"+name, "b/"+name
	}
	if !existed {
		oldName = "/dev/null"
	}
	if !strings.Contains(before, "\n") && !strings.Contains(after, "\n") && strings.Contains(before, "\r") {
		before, after = strings.ReplaceAll(before, "\r", "\n"), strings.ReplaceAll(after, "\r", "\n")
	}
	text, complete := diff.Unified(sdk.Word{Text: oldName}.String(), sdk.Word{Text: newName}.String(), before, after, limit)
	return charset.Printable(text), complete
}
