package ripgrep

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/sdk"
)

type searchInput struct {
	Pattern        string `json:"pattern" jsonschema:"Rust regex"`
	Path           string `json:"path,omitempty" jsonschema:"File or folder; default the workspace"`
	Glob           string `json:"glob,omitempty" jsonschema:"Files to search: *.go, src/**/*.{ts,tsx}, !*.md"`
	Type           string `json:"type,omitempty" jsonschema:"File type: go, py, tsx, ..."`
	Literal        bool   `json:"literal,omitempty" jsonschema:"Pattern is plain text"`
	IgnoreCase     bool   `json:"ignore_case,omitempty"`
	Multiline      bool   `json:"multiline,omitempty" jsonschema:"Let \\n and (?s). span lines"`
	Context        int    `json:"context,omitempty" jsonschema:"Lines around each match" minimum:"0" maximum:"100"`
	Mode           string `json:"mode,omitempty" jsonschema:"Matching lines (default), file names, or a count per file" enum:"content,files,count"`
	IncludeIgnored bool   `json:"include_ignored,omitempty" jsonschema:"Also gitignored files"`
	Limit          int    `json:"limit,omitempty" jsonschema:"Default 200" minimum:"1"`

	query query
}

// searchOutput has Matches last, so that a client that cuts it keeps the way to go on.
type searchOutput struct {
	Note      string   `json:"note,omitempty"`
	Truncated bool     `json:"truncated"`
	Warnings  []string `json:"warnings"`
	Matches   []match  `json:"matches"`
}

// match is a line, or in the other modes a file.
type match struct {
	Path    string  `json:"path"`
	Line    int     `json:"line,omitempty"`
	Text    *string `json:"text,omitempty"` // a pointer, so that an empty line has it too
	Context bool    `json:"context,omitempty"`
	Clipped bool    `json:"clipped,omitempty"`
	Count   int     `json:"count,omitempty"`
}

func searchTool() sdk.AnyTool {
	return sdk.Tool[searchInput, searchOutput]{
		Name:  "search",
		Title: "Search files",
		Description: "Search file contents with ripgrep; use it instead of grep. " +
			"Includes hidden files; skips binary and ignored files and .git.",
		Capability: capability,
		ReadOnly:   true,
		Idempotent: true,
		Plan:       planSearch,
		Run:        runSearch,
	}
}

func planSearch(_ context.Context, call *sdk.Call, in *searchInput) (plan sdk.Plan, err error) {
	q := &in.query
	*q, err = newQuery(call, in.Path, in.Glob, in.IncludeIgnored, in.Limit)
	if err != nil {
		return plan, err
	}
	if err := q.setPattern(in); err != nil {
		return plan, err
	}
	if len(in.Type) > 100 || strings.ContainsRune(in.Type, 0) {
		return plan, sdk.Errorf(sdk.CodeInvalidArgument, "type must be the name of an rg file type, such as go, py or js")
	}
	q.fileType = in.Type

	switch in.Mode {
	case "files":
		q.args, q.parse = append(q.args, "--files-with-matches"), (*parser).name
	case "count":
		q.args, q.parse = append(q.args, "--count"), (*parser).count
	default:
		// rg holds a file's output in memory until it has finished the file.
		perFile := strconv.Itoa(q.limit + 1)
		q.args = append(q.args, "--heading", "--line-number", "--column", "--no-context-separator",
			"--max-count="+perFile, "--context="+strconv.Itoa(in.Context))
		q.parse, q.context, q.multiline = (*parser).line, in.Context, in.Multiline
	}
	return sdk.Effects(sdk.Read(q.path)), nil
}

func runSearch(ctx context.Context, call *sdk.Call, in *searchInput) (searchOutput, error) {
	found, err := in.query.run(ctx, call)
	if err != nil {
		return searchOutput{}, err
	}
	first := func(n int) *searchOutput { return newSearchOutput(found.first(n)) }
	return *page.Fit(call, len(found.hits), first), nil
}

func newSearchOutput(found result) *searchOutput {
	matches := make([]match, len(found.hits))
	for i, h := range found.hits {
		matches[i] = match{Path: h.file, Line: h.line, Context: h.context, Clipped: h.clipped, Count: h.count}
		if h.line > 0 {
			matches[i].Text = &h.text
		}
	}
	return &searchOutput{Note: found.note, Truncated: found.truncated, Warnings: found.warnings, Matches: matches}
}

// Text lays the result out as rg does for a terminal, which models know.
func (o *searchOutput) Text() string {
	var b strings.Builder
	for i, m := range o.Matches {
		switch {
		case m.Count > 0:
			fmt.Fprintf(&b, "%s: %d\n", printable(m.Path), m.Count)
		case m.Text == nil:
			b.WriteString(printable(m.Path) + "\n")
		default:
			if i == 0 {
				b.WriteString(printable(m.Path) + "\n")
			} else if m.Path != o.Matches[i-1].Path {
				b.WriteString("\n" + printable(m.Path) + "\n")
			}
			mark := ':'
			if m.Context {
				mark = '-'
			}
			fmt.Fprintf(&b, "%d%c%s\n", m.Line, mark, *m.Text)
		}
	}
	return withNotes(b.String(), "No matches.", o.Note, o.Warnings)
}
