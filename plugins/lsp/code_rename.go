package lsp

import (
	"context"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/aymanbagabas/go-udiff"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/sdk"
)

type renameInput struct {
	FilePath string `json:"file_path"`
	Line     int    `json:"line" minimum:"1"`
	Symbol   string `json:"symbol"`
	NewName  string `json:"new_name"`

	projects projects
}

type renameResult struct {
	Patch string   `json:"patch"`
	Notes []string `json:"notes,omitempty"`
}

func renameTool(servers *pool) sdk.Tool[renameInput, renameResult] {
	return sdk.Tool[renameInput, renameResult]{
		Name:         "code_rename",
		Title:        "Rename a symbol",
		Description:  "Get a patch that renames a symbol everywhere. Use apply_patch on it.",
		Capability:   capability,
		ReadOnly:     true,
		RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *renameInput) (plan sdk.Plan, err error) {
			if err := in.check(); err != nil {
				return plan, err
			}
			plan, in.projects, err = servers.planFile(ctx, call, in.FilePath)
			return plan, err
		},
		Run: func(ctx context.Context, call *sdk.Call, in *renameInput) (result renameResult, err error) {
			ctx, cancel := withTimeout(ctx, call)
			defer cancel()
			err = servers.use(ctx, call, in.projects[0], func(q *query) (err error) {
				result.Notes = q.caveats()
				result.Patch, err = q.rename(ctx, in)
				return err
			})
			if err == nil && jsonSize(result.Patch) > budget(call, result.Notes) {
				_, _ = io.WriteString(call.Stdout(), result.Patch)
				advice := "The operator can get it with `errand records output " + call.ID + "`."
				if call.Offers("read_output") {
					advice = "read_output with call_id " + strconv.Quote(call.ID) + " has it; apply it a few files at a time."
				}
				err = sdk.Errorf(sdk.CodeTooLarge, "The patch has %d bytes, too many for one result. %s", len(result.Patch), advice)
			}
			return result, err
		},
	}
}

func (in *renameInput) check() error {
	if err := checkName("symbol", in.Symbol); err != nil {
		return err
	}
	if in.NewName == in.oldName() {
		return sdk.Errorf(sdk.CodeInvalidArgument, "new_name is the name that the symbol has")
	}
	if strings.ContainsAny(in.NewName, " \t.,;:()") || strings.IndexFunc(in.NewName, unicode.IsDigit) == 0 {
		return sdk.Errorf(sdk.CodeInvalidArgument, "new_name must be one identifier, which does not start with a digit")
	}
	return checkName("new_name", in.NewName)
}

func (in *renameInput) oldName() string {
	name, _ := source.LastName(in.Symbol)
	return name
}

func (q *query) rename(ctx context.Context, in *renameInput) (patch string, _ error) {
	file, err := q.openNamed(ctx, in.FilePath)
	if err != nil {
		return "", err
	}
	place, err := q.locate(ctx, file, in.Line, in.Symbol)
	if err != nil {
		return "", err
	}
	place, err = q.declarationOf(ctx, place, in.oldName())
	if err != nil {
		return "", err
	}
	edits, err := q.renameEdits(ctx, place, in.NewName)
	if err != nil {
		return "", err
	}
	// A server counts in the text that it was given, so it is asked again with the
	// text of each file that it may have decoded in another way.
	decoded := slices.DeleteFunc(slices.Sorted(maps.Keys(edits)), func(path string) bool { return !q.files[path].Decoded })
	if len(decoded) > 0 {
		if err := q.refresh(ctx, append(decoded, place.File.Path)); err != nil {
			return "", err
		}
		edits, err = q.renameEdits(ctx, place, in.NewName)
		if err != nil {
			return "", err
		}
	}

	var diffs []string
	for _, path := range slices.Sorted(maps.Keys(edits)) {
		diff, err := q.diff(q.files[path], edits[path], in.oldName())
		if err != nil {
			return "", err
		}
		diffs = append(diffs, diff)
	}
	return strings.Join(diffs, ""), nil
}

// declarationOf returns where the project declares the symbol at a place, or else
// that place. Asked at a use, TypeScript would rename only that file's import.
func (q *query) declarationOf(ctx context.Context, place client.Place, name string) (client.Place, error) {
	found, hidden, err := find(ctx, q, func() ([]client.Location, error) { return q.client.Definition(ctx, place) }, client.Location.Path)
	if err != nil || hidden > 0 {
		return place, ignoreRefusal(err)
	}
	var paths []string
	for _, l := range found {
		paths = append(paths, l.Path())
	}
	if len(slices.Compact(paths)) != 1 || paths[0] == place.File.Path || !q.isProjectSource(paths[0]) {
		return place, nil
	}
	file, err := q.open(ctx, paths[0])
	if err != nil {
		return place, err
	}
	offset := q.nameOffset(file, client.Symbol{Name: name, Location: found[0]})
	start, end := file.LineBounds(file.Position(offset, source.UTF8).Line)
	if !slices.Contains(file.Find(name, start, end), offset) {
		return place, nil // the use has the symbol under another name
	}
	return client.Place{File: file, Offset: offset}, nil
}

// renameEdits returns the edits of a rename by path, and reads those files. Half
// a rename would break the code, so it fails unless all of them can be shown.
func (q *query) renameEdits(ctx context.Context, place client.Place, newName string) (map[string][]client.Edit, error) {
	edits, err := q.client.Rename(ctx, place, newName)
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(edits, func(_ string, inFile []client.Edit) bool { return len(inFile) == 0 })
	if len(edits) == 0 {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%s finds nothing to rename there. Give a line where the project declares or uses the symbol.", q.project.command[0])
	}
	paths, err := readablePaths(ctx, q.call, slices.Sorted(maps.Keys(edits)))
	if err != nil {
		return nil, err
	}
	if len(paths) < len(edits) {
		return nil, sdk.Errorf(sdk.CodeDenied, "The rename would change a file that this agent may not read without approval.")
	}
	for _, path := range paths {
		if !fspath.Within(path, q.call.Session.Workspace) {
			return nil, sdk.Errorf(sdk.CodeInvalidArgument, "The rename would change %s, which is outside the workspace.", path)
		}
		if _, err := q.read(path); err != nil {
			return nil, err
		}
	}
	return edits, nil
}

// diff returns the edits of one file as a unified diff.
func (q *query) diff(file *source.File, edits []client.Edit, oldName string) (string, error) {
	// A model must write the patch out again, so it has little context.
	const contextLines = 1
	name := filepath.ToSlash(q.call.Rel(file.Path))
	var changes []udiff.Edit
	for _, edit := range edits {
		start, end := file.Offset(edit.Range.Start, q.client.Encoding), file.Offset(edit.Range.End, q.client.Encoding)
		if end < start || !isEditOf(oldName, file.Text, start, end) {
			return "", sdk.Errorf(sdk.CodeConflict, "%s would replace other text than %s on line %d of %s. If the file has just changed, call again.",
				q.project.command[0], oldName, edit.Range.Start.Line+1, name)
		}
		changes = append(changes, udiff.Edit{Start: start, End: end, New: strings.ReplaceAll(edit.NewText, "\r\n", "\n")})
	}
	udiff.SortEdits(changes)
	diff, err := udiff.ToUnified(diffLabel("a/"+name), diffLabel("b/"+name), file.Text, slices.Compact(changes), contextLines)
	if err != nil {
		return "", sdk.Errorf(sdk.CodeUnavailable, "The edits that %s gave for %s cannot be applied: %v", q.project.command[0], name, err)
	}
	return diff, nil
}

// isEditOf reports whether a part of text holds a name, is a part of it, or is an
// empty place beside it. Any other edit was counted in another text.
func isEditOf(name, text string, start, end int) bool {
	old := text[start:end]
	around := text[max(start-len(name), 0):min(end+len(name), len(text))]
	return strings.Contains(old, name) || strings.Contains(name, old) && strings.Contains(around, name)
}

// diffLabel writes a file's name as git does in a diff's header.
func diffLabel(name string) string {
	switch {
	case strings.ContainsAny(name, "\t\n\r\"\\"):
		return strconv.Quote(name)
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

func (r *renameResult) Text() string { return lines(r.Notes) + r.Patch }
