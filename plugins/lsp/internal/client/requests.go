package client

import (
	"cmp"
	"context"
	"strings"

	"github.com/errand/errand/plugins/lsp/internal/source"
)

// Place is an offset in the text of an open file.
type Place struct {
	File   *source.File
	Offset int
}

func (c *Client) at(place Place) object {
	return object{"textDocument": identify(place.File.Path), "position": place.File.Position(place.Offset, c.Encoding)}
}

// Definition returns where the symbol at a place is defined.
func (c *Client) Definition(ctx context.Context, place Place) ([]Location, error) {
	var locations oneOrMany[Location]
	err := c.request(ctx, "textDocument/definition", c.at(place), &locations)
	return locations, err
}

// References returns where the symbol at a place is defined or used.
func (c *Client) References(ctx context.Context, place Place) ([]Location, error) {
	params := c.at(place)
	params["context"] = object{"includeDeclaration": true}
	var locations []Location
	err := c.request(ctx, "textDocument/references", params, &locations)
	return locations, err
}

// Hover returns the type and documentation of the symbol at a place.
func (c *Client) Hover(ctx context.Context, place Place) (string, error) {
	var hover struct{ Contents oneOrMany[markup] }
	err := c.request(ctx, "textDocument/hover", c.at(place), &hover)
	var parts []string
	for _, part := range hover.Contents {
		parts = append(parts, strings.TrimSpace(string(part)))
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n")), err
}

// Symbol is a declaration. Its location is that of its name, or of all of it.
type Symbol struct {
	Name     string
	Location Location
}

// WorkspaceSymbols returns the project's declarations whose names are like the query.
func (c *Client) WorkspaceSymbols(ctx context.Context, query string) ([]Symbol, error) {
	var symbols []Symbol
	err := c.request(ctx, "workspace/symbol", object{"query": query}, &symbols)
	return symbols, err
}

// outlineEntry is either form in which a server lists a file's declarations.
type outlineEntry struct {
	Symbol
	Kind           int
	SelectionRange Range
	Children       []outlineEntry
}

// DocumentSymbols returns the declarations in an open file, but for those inside functions.
func (c *Client) DocumentSymbols(ctx context.Context, path string) ([]Symbol, error) {
	var outline []outlineEntry
	err := c.request(ctx, "textDocument/documentSymbol", object{"textDocument": identify(path)}, &outline)
	return flatten(outline, fileURI(path)), err
}

func flatten(outline []outlineEntry, uri URI) []Symbol {
	const method, constructor, function = 6, 9, 12
	var symbols []Symbol
	for _, entry := range outline {
		entry.Location = cmp.Or(entry.Location, Location{URI: uri, Range: entry.SelectionRange})
		symbols = append(symbols, entry.Symbol)
		if entry.Kind != method && entry.Kind != constructor && entry.Kind != function {
			symbols = append(symbols, flatten(entry.Children, uri)...)
		}
	}
	return symbols
}

// Edit replaces a part of a file.
type Edit struct {
	Range   Range
	NewText string
}

// Rename returns the edits that rename the symbol at a place, by path.
func (c *Client) Rename(ctx context.Context, place Place, newName string) (map[string][]Edit, error) {
	params := c.at(place)
	params["newName"] = newName
	var result struct {
		Changes         map[URI][]Edit
		DocumentChanges []struct {
			Kind         string // set for an operation on a whole file
			TextDocument struct{ URI URI }
			Edits        []Edit
		}
	}
	if err := c.request(ctx, "textDocument/rename", params, &result); err != nil {
		return nil, err
	}
	edits := map[string][]Edit{}
	for _, change := range result.DocumentChanges {
		if change.Kind != "" {
			return nil, &Refusal{Message: "this rename would " + change.Kind + " a file, which code_rename does not do"}
		}
		path := change.TextDocument.URI.Path()
		edits[path] = append(edits[path], change.Edits...)
	}
	if len(edits) == 0 {
		for uri, changes := range result.Changes {
			edits[uri.Path()] = changes
		}
	}
	return edits, nil
}
