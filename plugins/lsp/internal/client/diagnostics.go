package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/errand/errand/plugins/lsp/internal/source"
)

// Diagnostic is a problem in a file.
type Diagnostic struct {
	Range    Range
	Severity Severity
	Message  string
}

// Severity is how grave a diagnostic is. Zero means SeverityError.
type Severity int

// The severities of the protocol.
const (
	SeverityError Severity = iota + 1
	SeverityWarning
	SeverityInformation
	SeverityHint
)

// publication is the diagnostics that a server last sent for a file, unasked.
type publication struct {
	diagnostics []Diagnostic
	version     *int
	// current says that it arrived after the file's text was last sent.
	current bool
}

// settleTime is the silence after which a server is taken to have published all.
// Many send the errors of syntax first, and those of types a moment later.
const settleTime = 500 * time.Millisecond

// Diagnostics returns the problems in an open file. With an error, it returns
// those that were known by then.
func (c *Client) Diagnostics(ctx context.Context, path string) ([]Diagnostic, error) {
	var answersPulls bool
	err := c.await(ctx, func() bool {
		answersPulls = c.answersPulls
		return c.ready
	})
	switch {
	case err != nil:
		return nil, err
	case c.hasTSServer:
		return c.askTSServer(ctx, path)
	case !answersPulls:
		return c.awaitPublication(ctx, path)
	case c.options.ReportsStatus:
		compiled, err := c.awaitCompiler(ctx, path)
		if err != nil {
			return compiled, err
		}
		pulled, err := c.pull(ctx, path)
		return slices.Concat(compiled, pulled), err
	}
	return c.pull(ctx, path)
}

func (c *Client) pull(ctx context.Context, path string) ([]Diagnostic, error) {
	var report struct{ Items []Diagnostic }
	err := c.request(ctx, "textDocument/diagnostic", object{"textDocument": identify(path)}, &report)
	return report.Items, err
}

func (c *Client) expectPublication(path string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.published[path]
	last.current = false
	c.published[path] = last
}

// awaitPublication is for a server that cannot be asked for diagnostics.
func (c *Client) awaitPublication(ctx context.Context, path string) ([]Diagnostic, error) {
	doc := c.documents[path]
	if doc.outdated {
		// A server need not look at a file again because another one has changed.
		if err := c.send(ctx, path, doc.text); err != nil {
			return nil, err
		}
	}
	var diagnostics []Diagnostic
	err := c.awaitQuiet(ctx, settleTime, func() bool {
		last := c.published[path]
		if !last.current || last.version != nil && *last.version != doc.version {
			return false
		}
		diagnostics = last.diagnostics
		return len(c.working) == 0
	})
	return diagnostics, err
}

// awaitCompiler has rust-analyzer run `cargo check`, which finds most of Rust's errors.
func (c *Client) awaitCompiler(ctx context.Context, path string) ([]Diagnostic, error) {
	if !c.checked {
		c.update(func() { c.checked = true }) // the silence counts from here
		if err := c.conn.Notify(ctx, "textDocument/didSave", object{"textDocument": identify(path)}); err != nil {
			return nil, err
		}
	}
	var diagnostics []Diagnostic
	err := c.awaitQuiet(ctx, 2*settleTime, func() bool {
		diagnostics = c.published[path].diagnostics
		return c.ready && len(c.working) == 0
	})
	return diagnostics, err
}

const tsserverRequest = "typescript.tsserverRequest"

// askTSServer goes past typescript-language-server, which publishes diagnostics
// in several parts and does not say which is the last.
func (c *Client) askTSServer(ctx context.Context, path string) ([]Diagnostic, error) {
	severities := map[string]Severity{"warning": SeverityWarning, "message": SeverityInformation, "suggestion": SeverityHint}
	var diagnostics []Diagnostic
	for _, command := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync"} {
		var response struct {
			Success bool
			Body    []struct {
				Start          struct{ Line, Offset int } // both start at one
				Text, Category string
			}
		}
		params := object{"command": tsserverRequest, "arguments": []any{command, object{"file": fileURI(path)}}}
		if err := c.request(ctx, "workspace/executeCommand", params, &response); err != nil {
			return diagnostics, err
		}
		if !response.Success {
			return diagnostics, errors.New("tsserver gave no diagnostics")
		}
		for _, found := range response.Body {
			start := source.Position{Line: found.Start.Line - 1, Character: found.Start.Offset - 1}
			diagnostics = append(diagnostics, Diagnostic{Range: Range{Start: start}, Severity: severities[found.Category], Message: found.Text})
		}
	}
	return diagnostics, nil
}
