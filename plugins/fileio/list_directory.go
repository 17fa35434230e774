package fileio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/ignore"
	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/sdk"
)

const (
	maxEntries = 1000
	// readableBatch is how many names go into one call of Readable.
	readableBatch = 512
)

type listInput struct {
	Path  string `json:"path,omitempty" jsonschema:"Default: the workspace"`
	Depth int    `json:"depth,omitempty" minimum:"1" jsonschema:"Levels to list; default 1"`

	target target
}

type listOutput struct {
	Note      string  `json:"note,omitempty"`
	Truncated bool    `json:"truncated"`
	Entries   []entry `json:"entries"`
}

type entry struct {
	Path string `json:"path"`
	Type string `json:"type"`
	Size *int64 `json:"size,omitempty"`
	// Error says why a directory's own entries are missing.
	Error string `json:"error,omitempty"`
}

// pendingDir is a directory that is yet to be listed.
type pendingDir struct {
	named, actual string
	depth         int
	entry         int  // its index among the entries, or -1
	inIgnored     bool // it is ignored, or lies in a directory that is
}

func listDirectory() sdk.AnyTool {
	return sdk.Tool[listInput, listOutput]{
		Name:        "list_directory",
		Title:       "List a directory",
		Description: "List a directory's entries with types and sizes, hidden ones included, up to 1000.",
		Capability:  capabilityRead,
		ReadOnly:    true,
		Idempotent:  true,
		Plan: func(_ context.Context, call *sdk.Call, in *listInput) (_ sdk.Plan, err error) {
			in.target, err = newTarget(call, in.Path)
			return sdk.Effects(sdk.Read(in.target.path)), err
		},
		Run: runList,
	}
}

// runList goes level by level, so that the limit drops the deepest entries. Ignored
// directories come last, and are listed whole or not at all.
func runList(ctx context.Context, call *sdk.Call, in *listInput) (listOutput, error) {
	actual, err := in.target.judged()
	if err != nil {
		return listOutput{}, err
	}
	named := in.target.path
	if slices.Contains(strings.Split(filepath.ToSlash(named), "/"), "..") {
		named = actual // joining names to it would drop the `..` without regard to links
	}
	top := pendingDir{named: named, actual: actual, depth: cmp.Or(in.Depth, 1), entry: -1}
	l := &lister{target: in.target, rules: ignore.Ripgrep(call.Session.Workspace), entries: []entry{}}
	if err := l.walk(ctx, []pendingDir{top}); err != nil {
		return listOutput{}, err
	}
	limit, unignored := page.Limit(call), len(l.entries)
	if err := l.walk(ctx, l.ignored); err != nil {
		return listOutput{}, err
	}
	if len(l.entries) > unignored && (l.full || page.Size(call, l.first(len(l.entries))) > limit) {
		out := l.first(unignored)
		out.Note = "Ignored directories were not entered, for lack of room; give one as path to list it."
		if page.Size(call, out) <= limit {
			return out, nil
		}
	}
	return page.Fit(call, len(l.entries), l.first), nil
}

// lister gathers entries in the order in which they are worth showing.
type lister struct {
	target  target
	rules   *ignore.Rules
	entries []entry
	full    bool
	ignored []pendingDir // put off until all else is listed
}

func (l *lister) walk(ctx context.Context, queue []pendingDir) error {
	for i := 0; i < len(queue) && !l.full; i++ {
		dir, names, err := openSorted(queue[i].actual)
		switch {
		case err != nil && queue[i].entry >= 0:
			l.entries[queue[i].entry].Error = cause(err).Error()
			continue
		case errors.Is(err, folder.ErrNotFolder):
			return sdk.Errorf(sdk.CodeInvalidArgument, "%s is not a directory; use read_file for a file", l.target)
		case err != nil:
			return l.target.explain(ctx, err)
		}
		below, err := l.add(ctx, queue[i], dir, names)
		dir.Close()
		if err != nil {
			return l.target.explain(ctx, err)
		}
		parent := queue[i]
		for _, child := range below {
			child.inIgnored = parent.inIgnored || l.rules.Ignores(child.actual, true) || filepath.Base(child.actual) == "node_modules"
			if child.inIgnored && !parent.inIgnored {
				l.ignored = append(l.ignored, child)
				continue
			}
			queue = append(queue, child)
		}
	}
	return nil
}

// first returns the result that has the first n entries.
func (l *lister) first(n int) listOutput {
	out := listOutput{Entries: slices.Clone(l.entries[:n]), Truncated: l.full || n < len(l.entries)}
	if out.Truncated {
		out.Note = fmt.Sprintf("Cut at %d entries; list a subdirectory, or lower the depth.", n)
		if l.target.call.Offers("find_files") {
			out.Note += " find_files picks files by name."
		}
	}
	// With NUL for the separator, a directory's entries come right after it.
	key := func(e entry) string { return strings.ReplaceAll(e.Path, string(filepath.Separator), "\x00") }
	slices.SortFunc(out.Entries, func(a, b entry) int { return cmp.Compare(key(a), key(b)) })
	return out
}

func openSorted(path string) (*folder.Folder, []string, error) {
	dir, err := folder.Open(path)
	if err != nil {
		return nil, nil, err
	}
	names, err := dir.Names(0)
	if err != nil {
		dir.Close()
		return nil, nil, err
	}
	slices.Sort(names)
	return dir, names, nil
}

// add lists the names that the caller may read, and returns the directories to enter.
func (l *lister) add(ctx context.Context, p pendingDir, dir *folder.Folder, names []string) (below []pendingDir, err error) {
	call := l.target.call
	for batch := range slices.Chunk(names, readableBatch) {
		named, actual := make([]string, len(batch)), make([]string, len(batch))
		for i, name := range batch {
			named[i], actual[i] = filepath.Join(p.named, name), filepath.Join(p.actual, name)
		}
		readable, err := readableAs(ctx, call, named, actual)
		if err != nil {
			return nil, err
		}
		for i, name := range batch {
			if !readable[i] {
				continue
			}
			l.full = len(l.entries) == maxEntries
			if l.full {
				return nil, nil
			}
			e := entry{Path: call.Rel(named[i])}
			info, err := dir.Lstat(name)
			e.Type = folder.Kind(info.Mode)
			switch {
			case errors.Is(err, fs.ErrNotExist):
				continue
			case err != nil:
				e.Type, e.Error = "unknown", cause(err).Error()
			case info.Mode.IsRegular():
				e.Size = &info.Size
			case info.Mode.IsDir() && p.depth > 1 && !isVersionControl(name):
				below = append(below, pendingDir{named: named[i], actual: actual[i], depth: p.depth - 1, entry: len(l.entries)})
			}
			l.entries = append(l.entries, e)
		}
	}
	return below, nil
}

func isVersionControl(name string) bool {
	return name == ".git" || name == ".hg" || name == ".svn" || name == ".jj"
}

func (out listOutput) Text() string {
	if len(out.Entries) == 0 {
		return "[No entries.]"
	}
	var b strings.Builder
	if out.Note != "" {
		b.WriteString("[" + out.Note + "]\n")
	}
	for _, e := range out.Entries {
		b.WriteString(sdk.Word{Text: e.Path, Unknown: true}.String())
		switch {
		case e.Size != nil:
			fmt.Fprintf(&b, " (%s)", count(*e.Size, "byte"))
		case e.Type == "directory":
			b.WriteString("/")
		default:
			fmt.Fprintf(&b, " (%s)", e.Type)
		}
		if e.Error != "" {
			fmt.Fprintf(&b, " [%s]", e.Error)
		}
		b.WriteString("\n")
	}
	return b.String()
}
