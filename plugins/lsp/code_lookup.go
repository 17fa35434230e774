package lsp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/sdk"
)

const (
	kindDefinition = "definition"
	kindReferences = "references"
	kindSymbols    = "symbols"
)

type lookupInput struct {
	Kind     string `json:"kind" enum:"definition,references,hover,symbols"`
	FilePath string `json:"file_path,omitempty"`
	Line     int    `json:"line,omitempty" minimum:"1"`
	Symbol   string `json:"symbol,omitempty"`

	projects projects
}

type lookupResult struct {
	Locations []location `json:"locations,omitzero"`
	Hover     string     `json:"text,omitempty"`
	Notes     []string   `json:"notes,omitempty"`
}

type location struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	Text string `json:"text"`
}

func lookupTool(servers *pool) sdk.Tool[lookupInput, lookupResult] {
	return sdk.Tool[lookupInput, lookupResult]{
		Name:         "code_lookup",
		Title:        "Look up a symbol",
		Description:  "Ask a language server about a symbol on a line. symbols searches names, or outlines a file.",
		Capability:   capability,
		ReadOnly:     true,
		RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *lookupInput) (plan sdk.Plan, err error) {
			if err := in.check(); err != nil {
				return plan, err
			}
			if in.FilePath == "" {
				in.projects = findProjects(call)
				return servers.plan(ctx, call, in.projects)
			}
			plan, in.projects, err = servers.planFile(ctx, call, in.FilePath)
			return plan, err
		},
		Run: func(ctx context.Context, call *sdk.Call, in *lookupInput) (result lookupResult, err error) {
			ctx, cancel := withTimeout(ctx, call)
			defer cancel()
			if in.FilePath == "" {
				err = result.lookUpInWorkspace(ctx, servers, call, in)
			} else {
				err = servers.use(ctx, call, in.projects[0], func(q *query) error { return result.lookUpInFile(ctx, q, in) })
			}
			result.shorten(call)
			return result, err
		},
	}
}

func (in *lookupInput) check() error {
	if in.Line > 0 && in.FilePath == "" {
		return sdk.Errorf(sdk.CodeInvalidArgument, "line needs file_path")
	}
	if in.Kind == kindSymbols && in.FilePath != "" && in.Symbol == "" {
		return nil
	}
	return checkName("symbol", in.Symbol)
}

func (r *lookupResult) lookUpInFile(ctx context.Context, q *query, in *lookupInput) error {
	file, err := q.openNamed(ctx, in.FilePath)
	if err != nil {
		return err
	}
	if in.Kind != kindSymbols {
		place, err := q.locate(ctx, file, in.Line, in.Symbol)
		if err != nil {
			return err
		}
		return r.lookUpAt(ctx, q, in.Kind, place)
	}
	symbols, err := q.client.DocumentSymbols(ctx, file.Path)
	for _, symbol := range symbols {
		if isLike(symbol, in.Symbol) {
			r.Locations = append(r.Locations, locationOf(q.call, client.Place{File: file, Offset: q.nameOffset(file, symbol)}))
		}
	}
	r.sortLocations()
	return err
}

// isLike reports whether a declaration has the name, or contains it in any case.
func isLike(declared client.Symbol, name string) bool {
	return isNamed(declared, name) || strings.Contains(strings.ToLower(declared.Name), strings.ToLower(name))
}

func (r *lookupResult) lookUpAt(ctx context.Context, q *query, kind string, place client.Place) error {
	request := q.client.Definition
	if kind == kindReferences {
		request = q.client.References
		r.Notes = append(r.Notes, q.caveats()...)
	}
	// Hover shows a symbol's value and comment, so it needs a definition that may be read.
	readable, hidden, err := find(ctx, q, func() ([]client.Location, error) { return request(ctx, place) }, client.Location.Path)
	switch {
	case err != nil:
		return err
	case kind == kindReferences, kind == kindDefinition && len(readable) > 0:
		r.addLocations(q, readable)
		return nil
	case hidden > 0:
		// The file may be a denied one, so not even its name is given.
		return sdk.Errorf(sdk.CodeDenied, "The symbol is defined in a file that this agent may not read without approval. "+
			"If that belongs to a dependency, read its source with read_file, which asks, or ask the operator for a rule that allows reading its folder.")
	case kind == kindDefinition:
		return nil
	}
	r.Hover, err = q.client.Hover(ctx, place)
	return err
}

func (r *lookupResult) addLocations(q *query, found []client.Location) {
	for _, l := range found {
		at := location{Path: q.call.Rel(l.Path()), Line: l.Range.Start.Line + 1}
		if file, err := q.read(l.Path()); err == nil { // else the place is of use without its text
			at.Text = excerpt(q.call, file.Line(l.Range.Start.Line))
		}
		r.Locations = append(r.Locations, at)
	}
	r.sortLocations()
}

func locationOf(call *sdk.Call, place client.Place) location {
	line := place.File.Position(place.Offset, source.UTF8).Line
	return location{Path: call.Rel(place.File.Path), Line: line + 1, Text: excerpt(call, place.File.Line(line))}
}

func (r *lookupResult) sortLocations() {
	slices.SortFunc(r.Locations, func(a, b location) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	r.Locations = slices.Compact(r.Locations)
}

// shorten makes the result fit its budget.
func (r *lookupResult) shorten(call *sdk.Call) {
	if r.Hover != "" {
		r.Hover = plaintext.Clip(call.Mask(r.Hover), budget(call, r.Notes)/2) // JSON's escapes take room too
		return
	}
	var omitted int
	r.Locations, omitted = fit(r.Locations, budget(call, r.Notes))
	if omitted > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d more are left out. A search of the text, by folder, can find them.", omitted))
	}
}

func (r *lookupResult) Text() string {
	var b strings.Builder
	for _, at := range r.Locations {
		fmt.Fprintf(&b, "%s:%d: %s\n", plaintext.Line(at.Path), at.Line, at.Text)
	}
	if len(r.Locations) == 0 {
		b.WriteString(cmp.Or(r.Hover, "The language server found nothing.") + "\n")
	}
	return b.String() + lines(r.Notes)
}

func lines(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return strings.Join(notes, "\n") + "\n"
}
