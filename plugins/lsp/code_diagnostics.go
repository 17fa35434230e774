package lsp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/sdk"
)

const (
	// maxChecked is how many of the session's changed files one call checks.
	maxChecked = 50
	// maxMessage is the longest message of a diagnostic, in bytes.
	maxMessage = 600
)

type diagnosticsInput struct {
	FilePath string `json:"file_path,omitempty"`

	projects projects
	// skipped counts the changed source files past maxChecked.
	skipped int
}

type diagnosticsResult struct {
	Diagnostics []diagnostic `json:"diagnostics"`
	// FilesChecked counts the files for which a server gave all its diagnostics.
	FilesChecked int `json:"files_checked"`
	// Complete says that there were files, that each was checked, and that no diagnostic is left out.
	Complete bool     `json:"complete"`
	Notes    []string `json:"notes,omitempty"`
}

type diagnostic struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Message  string `json:"message"`

	rank client.Severity
}

func diagnosticsTool(servers *pool) sdk.Tool[diagnosticsInput, diagnosticsResult] {
	return sdk.Tool[diagnosticsInput, diagnosticsResult]{
		Name:              "code_diagnostics",
		Title:             "Check code",
		Description:       "Get compile errors in a file, or by default in those you changed.",
		Capability:        capability,
		ReadOnly:          true,
		RunsCommands:      true,
		WantsChangedFiles: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *diagnosticsInput) (plan sdk.Plan, err error) {
			if in.FilePath == "" {
				in.addChangedFiles(call)
				return servers.plan(ctx, call, in.projects)
			}
			plan, in.projects, err = servers.planFile(ctx, call, in.FilePath)
			return plan, err
		},
		Run: func(ctx context.Context, call *sdk.Call, in *diagnosticsInput) (diagnosticsResult, error) {
			ctx, cancel := withTimeout(ctx, call)
			defer cancel()
			result := diagnosticsResult{Complete: true}
			err := result.checkProjects(ctx, servers, call, in)
			result.finish(call, in)
			return result, err
		},
	}
}

func (in *diagnosticsInput) addChangedFiles(call *sdk.Call) {
	inForce := languages(call.Config)
	added := 0
	for _, path := range call.ChangedFiles {
		isSource := slices.ContainsFunc(inForce, func(l language) bool { return l.isSource(path) })
		switch {
		case !isSource || !fspath.Within(path, call.Session.Workspace) || !exists(path):
		case added == maxChecked:
			in.skipped++
		default:
			in.projects.addFile(call, path)
			added++
		}
	}
}

// checkProjects fails only if no server has answered, and none ran out of time.
func (r *diagnosticsResult) checkProjects(ctx context.Context, servers *pool, call *sdk.Call, in *diagnosticsInput) error {
	var failure error
	for _, p := range in.projects {
		paths, err := in.pathsToCheck(ctx, call, p)
		if err == nil && len(paths) > 0 {
			err = servers.use(ctx, call, p, func(q *query) error { return r.checkFiles(ctx, q, paths, in.FilePath != "") })
		}
		if err != nil {
			r.leftOut(briefly(call, err))
		}
		if _, unfinished := errors.AsType[*unfinishedError](err); !unfinished {
			failure = cmp.Or(failure, err)
		}
	}
	if r.FilesChecked == 0 {
		return failure
	}
	return nil
}

func (in *diagnosticsInput) pathsToCheck(ctx context.Context, call *sdk.Call, p *project) ([]string, error) {
	if in.FilePath == "" {
		return readablePaths(ctx, call, p.files)
	}
	judged, err := call.Judged(call.Path(in.FilePath))
	return []string{judged}, err
}

// checkFiles adds the diagnostics of files. Unless the caller has named them,
// one that cannot be read leaves a note.
func (r *diagnosticsResult) checkFiles(ctx context.Context, q *query, paths []string, named bool) error {
	// All are opened first, so that a server can work on them together.
	var files []*source.File
	for _, path := range paths {
		if _, err := q.read(path); err != nil && !named {
			r.leftOut(briefly(q.call, err))
			continue
		}
		file, err := q.open(ctx, path)
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	for _, file := range files {
		found, err := q.client.Diagnostics(ctx, file.Path)
		r.add(q, file, found)
		switch {
		case err == nil:
			r.FilesChecked++
		case named || ignoreRefusal(err) != nil:
			return err
		default:
			r.leftOut(q.call.Rel(file.Path) + " was not checked: " + briefly(q.call, err))
		}
	}
	return nil
}

func (r *diagnosticsResult) add(q *query, file *source.File, found []client.Diagnostic) {
	names := map[client.Severity]string{client.SeverityError: "error", client.SeverityWarning: "warning", client.SeverityInformation: "information"}
	for _, d := range found {
		rank := max(d.Severity, client.SeverityError)
		if rank >= client.SeverityHint {
			continue
		}
		at := file.Position(file.Offset(d.Range.Start, q.client.Encoding), source.UTF32)
		r.Diagnostics = append(r.Diagnostics, diagnostic{
			Path: q.call.Rel(file.Path), Line: at.Line + 1, Column: at.Character + 1,
			Severity: names[rank], rank: rank, Message: plaintext.Clip(q.call.Mask(d.Message), maxMessage),
		})
	}
}

// leftOut notes why the result is not complete.
func (r *diagnosticsResult) leftOut(why string) {
	const maxNotes = 3
	r.Complete = false
	if len(r.Notes) < maxNotes && !slices.Contains(r.Notes, why) {
		r.Notes = append(r.Notes, why)
	}
}

// finish puts the errors first, and makes the result fit its budget.
func (r *diagnosticsResult) finish(call *sdk.Call, in *diagnosticsInput) {
	slices.SortFunc(r.Diagnostics, func(a, b diagnostic) int {
		return cmp.Or(int(a.rank-b.rank), strings.Compare(a.Path, b.Path), a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	if in.skipped > 0 {
		r.leftOut(fmt.Sprintf("%d files that changed earlier were not checked. Give a file_path for each.", in.skipped))
	}
	var omitted int
	r.Diagnostics, omitted = fit(slices.Compact(r.Diagnostics), budget(call, r.Notes))
	if omitted > 0 {
		r.Complete = false
		r.Notes = append(r.Notes, fmt.Sprintf("%d more are left out. Mend these first.", omitted))
	}
	if r.Complete && r.FilesChecked == 0 {
		r.leftOut("History knows of no source file that this session has changed. Give a file_path.")
	}
}

func (r *diagnosticsResult) Text() string {
	var b strings.Builder
	for _, d := range r.Diagnostics {
		fmt.Fprintf(&b, "%s:%d:%d: %s: %s\n", plaintext.Line(d.Path), d.Line, d.Column, d.Severity, d.Message)
	}
	switch {
	case !r.Complete:
		fmt.Fprintf(&b, "The check is not complete. Files checked: %d.\n", r.FilesChecked)
	case len(r.Diagnostics) == 0:
		fmt.Fprintf(&b, "No errors or warnings. Files checked: %d.\n", r.FilesChecked)
	}
	return b.String() + lines(r.Notes)
}
