package client

import (
	"context"
	"maps"
	"slices"

	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/plugins/lsp/internal/tree"
)

// MaxOpen is how many files a server is given the text of. It reads the others itself.
const MaxOpen = 200

// document is a file whose text the server has been given.
type document struct {
	text     string
	version  int
	lastUsed int
	// outdated says that some file has changed since the text was sent.
	outdated bool
}

// OpenPaths returns the files that are open.
func (c *Client) OpenPaths() []string { return slices.Sorted(maps.Keys(c.documents)) }

// Open gives the server a file's text, unless it has that text already.
func (c *Client) Open(ctx context.Context, file *source.File, languageID string) error {
	c.clock++
	if doc := c.documents[file.Path]; doc != nil {
		doc.lastUsed = c.clock
		if doc.text == file.ServerText {
			return nil
		}
		c.outdateAll()
		return c.send(ctx, file.Path, file.ServerText)
	}
	if len(c.documents) >= MaxOpen {
		oldest := slices.MinFunc(c.OpenPaths(), func(a, b string) int { return c.documents[a].lastUsed - c.documents[b].lastUsed })
		if err := c.Close(ctx, oldest); err != nil {
			return err
		}
	}
	c.documents[file.Path] = &document{text: file.ServerText, version: c.clock, lastUsed: c.clock}
	c.expectPublication(file.Path)
	return c.conn.Notify(ctx, "textDocument/didOpen", object{
		"textDocument": object{"uri": fileURI(file.Path), "languageId": languageID, "version": c.clock, "text": file.ServerText},
	})
}

// send gives the server the next version of an open file.
func (c *Client) send(ctx context.Context, path, text string) error {
	c.clock++
	doc := c.documents[path]
	doc.text, doc.version, doc.outdated = text, c.clock, false
	c.expectPublication(path)
	return c.conn.Notify(ctx, "textDocument/didChange", object{
		"textDocument":   object{"uri": fileURI(path), "version": doc.version},
		"contentChanges": []object{{"text": text}},
	})
}

// Close leaves it to the server to read a file, if it was open.
func (c *Client) Close(ctx context.Context, path string) error {
	if c.documents[path] == nil {
		return nil
	}
	delete(c.documents, path)
	return c.conn.Notify(ctx, "textDocument/didClose", object{"textDocument": identify(path)})
}

// FilesChanged tells the server what has happened on the disk.
func (c *Client) FilesChanged(ctx context.Context, changes map[string]tree.Kind) error {
	if len(changes) == 0 {
		return nil
	}
	c.outdateAll()
	var events []object
	for path, kind := range changes {
		events = append(events, object{"uri": fileURI(path), "type": kind})
	}
	return c.conn.Notify(ctx, "workspace/didChangeWatchedFiles", object{"changes": events})
}

// ResolveImports has the server look again for the modules that it did not find.
// Only TypeScript's needs that: it remembers them until its own watcher has fired.
func (c *Client) ResolveImports(ctx context.Context) error {
	if !c.hasTSServer {
		return nil
	}
	params := object{"command": tsserverRequest, "arguments": []any{"reloadProjects", object{}}}
	return c.request(ctx, "workspace/executeCommand", params, new(any))
}

func (c *Client) outdateAll() {
	c.checked = false
	for _, doc := range c.documents {
		doc.outdated = true
	}
}
