package ripgrep

import (
	"context"
	"strings"

	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/sdk"
)

type findInput struct {
	Pattern        string `json:"pattern" jsonschema:"Glob: *.go (any depth), src/**/*.{ts,tsx} (from path), !*.md"`
	Path           string `json:"path,omitempty" jsonschema:"Folder; default the workspace"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" jsonschema:"Also gitignored files"`
	Limit          int    `json:"limit,omitempty" jsonschema:"Default 200" minimum:"1"`

	query query
}

type findOutput struct {
	Note      string   `json:"note,omitempty"`
	Truncated bool     `json:"truncated"`
	Warnings  []string `json:"warnings,omitempty"`
	Files     []string `json:"files"`
}

func findFilesTool() sdk.AnyTool {
	return sdk.Tool[findInput, findOutput]{
		Name:        "find_files",
		Title:       "Find files",
		Description: "Find files by name. Includes hidden files; skips ignored files and .git.",
		Capability:  capability,
		ReadOnly:    true,
		Idempotent:  true,
		Plan:        planFind,
		Run:         runFind,
	}
}

func planFind(_ context.Context, call *sdk.Call, in *findInput) (plan sdk.Plan, err error) {
	if in.Pattern == "" {
		return plan, sdk.Errorf(sdk.CodeInvalidArgument, "pattern is empty; give a glob such as *.go, or * for every file")
	}
	in.query, err = newQuery(call, in.Path, in.Pattern, in.IncludeIgnored, in.Limit)
	if err != nil {
		return plan, err
	}
	in.query.args, in.query.parse = []string{"--files"}, (*parser).name
	return sdk.Effects(sdk.Read(in.query.path)), nil
}

func runFind(ctx context.Context, call *sdk.Call, in *findInput) (findOutput, error) {
	found, err := in.query.run(ctx, call)
	if err != nil {
		return findOutput{}, err
	}
	first := func(n int) *findOutput { return newFindOutput(found.first(n)) }
	return *page.Fit(call, len(found.hits), first), nil
}

func newFindOutput(found result) *findOutput {
	files := make([]string, len(found.hits))
	for i, h := range found.hits {
		files[i] = h.file
	}
	return &findOutput{Note: found.note, Truncated: found.truncated, Warnings: found.warnings, Files: files}
}

// Text lists one file on each line.
func (o *findOutput) Text() string {
	var b strings.Builder
	for _, file := range o.Files {
		b.WriteString(printable(file) + "\n")
	}
	return withNotes(b.String(), "No files found.", o.Note, o.Warnings)
}
