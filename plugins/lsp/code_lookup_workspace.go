package lsp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/sdk"
)

// declaration is a symbol that was found by its name.
type declaration struct {
	project *project
	place   client.Place
	// exact says that it has the name, and does not only contain it.
	exact bool
}

// lookUpInWorkspace answers a call that names no file.
func (r *lookupResult) lookUpInWorkspace(ctx context.Context, servers *pool, call *sdk.Call, in *lookupInput) error {
	found, err := r.findDeclarations(ctx, servers, call, in)
	if err != nil {
		return err
	}
	var exact []declaration
	var similar lookupResult
	for _, d := range found {
		if d.exact {
			exact = append(exact, d)
			r.Locations = append(r.Locations, locationOf(call, d.place))
		} else {
			similar.Locations = append(similar.Locations, locationOf(call, d.place))
		}
	}
	r.sortLocations()
	switch {
	case in.Kind == kindSymbols:
		similar.sortLocations()
		r.Locations = append(r.Locations, similar.Locations...)
		return nil
	case len(exact) == 0:
		return sdk.Errorf(sdk.CodeNotFound, "No declaration of %q was found. Give the file_path and line of a use.\n%s", in.Symbol, lines(r.Notes))
	case in.Kind == kindDefinition:
		return nil
	case len(r.Locations) > 1:
		var places []string
		for _, at := range r.Locations[:min(len(r.Locations), 10)] {
			places = append(places, fmt.Sprintf("%s:%d", at.Path, at.Line))
		}
		return sdk.Errorf(sdk.CodeInvalidArgument, "%q is declared %d times, as at %s. Give the file_path and line of one.",
			in.Symbol, len(r.Locations), strings.Join(places, ", "))
	}

	r.Locations = nil
	return servers.use(ctx, call, exact[0].project, func(q *query) error {
		place := exact[0].place
		file, err := q.open(ctx, place.File.Path)
		if err != nil {
			return err
		}
		if file.Text != place.File.Text {
			return sdk.Errorf(sdk.CodeConflict, "%s changed during the call. Call again.", call.Rel(file.Path))
		}
		return r.lookUpAt(ctx, q, in.Kind, place)
	})
}

// findDeclarations asks each project's server. One that fails leaves a note,
// unless none has answered.
func (r *lookupResult) findDeclarations(ctx context.Context, servers *pool, call *sdk.Call, in *lookupInput) ([]declaration, error) {
	all, err := keepReadable(ctx, call, in.projects, func(p *project) string { return p.root })
	if err != nil {
		return nil, err
	}
	if len(all) == 0 {
		return nil, sdk.Errorf(sdk.CodeNotFound, "No project with a language server is near the top of the workspace. Give a file_path.")
	}
	if len(all) > maxServers {
		r.Notes = append(r.Notes, fmt.Sprintf("Only %d of the workspace's %d projects were searched. Give a file_path for another.", maxServers, len(all)))
		all = all[:maxServers]
	}
	var found []declaration
	var failures []error
	for _, p := range all {
		err := servers.use(ctx, call, p, func(q *query) error {
			declared, err := q.search(ctx, in.Symbol)
			found = append(found, declared...)
			r.Notes = append(r.Notes, q.caveats()...)
			return err
		})
		if err != nil {
			failures = append(failures, err)
			r.Notes = append(r.Notes, briefly(call, err))
		}
	}
	if len(failures) == len(all) {
		return nil, failures[0]
	}
	r.Notes = slices.Compact(r.Notes)
	return found, nil
}

// search returns the project's declarations whose names are like symbol.
func (q *query) search(ctx context.Context, symbol string) ([]declaration, error) {
	name, _ := source.LastName(symbol)
	ask := func() ([]client.Symbol, error) {
		symbols, err := q.client.WorkspaceSymbols(ctx, name)
		return slices.DeleteFunc(symbols, func(s client.Symbol) bool { return !isLike(s, symbol) }), err
	}
	symbols, _, err := find(ctx, q, ask, func(s client.Symbol) string { return s.Location.Path() })
	var found []declaration
	for _, s := range symbols {
		if file, err := q.read(s.Location.Path()); err == nil { // else it is gone, or no text
			place := client.Place{File: file, Offset: q.nameOffset(file, s)}
			found = append(found, declaration{project: q.project, place: place, exact: isNamed(s, symbol)})
		}
	}
	return found, err
}

// briefly returns an error as a note beside the answers of other servers.
func briefly(call *sdk.Call, err error) string {
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return excerpt(call, firstLine)
}
