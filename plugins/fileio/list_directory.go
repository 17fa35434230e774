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
	Entries   []entry `json:"entries"`
	Truncated bool    `json:"truncated"`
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
	entry         int // its index among the entries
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

// runList goes level by level, so that the limit drops the deepest entries.
func runList(ctx context.Context, call *sdk.Call, in *listInput) (listOutput, error) {
	out := listOutput{Entries: []entry{}}
	actual, err := in.target.judged()
	if err != nil {
		return out, err
	}
	named := in.target.path
	if slices.Contains(strings.Split(filepath.ToSlash(named), "/"), "..") {
		named = actual // joining names to it would drop the `..` without regard to links
	}
	queue := []pendingDir{{named: named, actual: actual, depth: cmp.Or(in.Depth, 1)}}
	for i := 0; i < len(queue) && !out.Truncated; i++ {
		dir, names, err := openSorted(queue[i].actual)
		switch {
		case err != nil && i > 0:
			out.Entries[queue[i].entry].Error = cause(err).Error()
			continue
		case errors.Is(err, folder.ErrNotFolder):
			return out, sdk.Errorf(sdk.CodeInvalidArgument, "%s is not a directory; use read_file for a file", in.target)
		case err != nil:
			return out, in.target.explain(ctx, err)
		}
		below, err := out.add(ctx, call, queue[i], dir, names)
		dir.Close()
		if err != nil {
			return out, in.target.explain(ctx, err)
		}
		queue = append(queue, below...)
	}
	// With NUL for the separator, a directory's entries come right after it.
	key := func(e entry) string { return strings.ReplaceAll(e.Path, string(filepath.Separator), "\x00") }
	slices.SortFunc(out.Entries, func(a, b entry) int { return cmp.Compare(key(a), key(b)) })
	return out, nil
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
func (out *listOutput) add(ctx context.Context, call *sdk.Call, p pendingDir, dir *folder.Folder, names []string) (below []pendingDir, err error) {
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
			out.Truncated = len(out.Entries) == maxEntries
			if out.Truncated {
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
				below = append(below, pendingDir{named: named[i], actual: actual[i], depth: p.depth - 1, entry: len(out.Entries)})
			}
			out.Entries = append(out.Entries, e)
		}
	}
	return below, nil
}

func isVersionControl(name string) bool {
	return name == ".git" || name == ".hg" || name == ".svn" || name == ".jj"
}

func (out listOutput) Text() string {
	var b strings.Builder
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
	switch {
	case out.Truncated:
		fmt.Fprintf(&b, "[Cut at %d entries; list a subdirectory, lower the depth, or use find_files.]\n", maxEntries)
	case len(out.Entries) == 0:
		return "[No entries.]"
	}
	return b.String()
}
