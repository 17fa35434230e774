// Package client speaks the Language Server Protocol to one server. It knows
// nothing of processes, tools or the policy.
package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/errand/errand/plugins/lsp/internal/source"
)

// Options describe a server and its project.
type Options struct {
	// Root is the project's folder.
	Root string
	// InitializationOptions are sent at the start. Settings answer the server's
	// requests for its configuration.
	InitializationOptions, Settings map[string]any
	// ReadyMessage matches what the server logs once it has found the project's
	// files. It is set for a server that would answer from a part of them before that.
	ReadyMessage *regexp.Regexp
	// ReportsStatus is for rust-analyzer, which says when it has loaded the
	// project, and publishes the compiler's errors after a file is saved.
	ReportsStatus bool
}

// Client is the connection to a server. It serves one caller at a time.
type Client struct {
	// Encoding is how the server counts along a line.
	Encoding source.Encoding

	conn    *jsonrpc2.Conn
	options Options
	// hasTSServer says that the server passes requests on to TypeScript's own.
	hasTSServer bool
	documents   map[string]*document
	// clock counts the uses of documents, and gives their versions.
	clock int
	// checked says that no file has changed since the server was told of a save.
	checked bool

	// mu guards what the server says unasked.
	mu           sync.Mutex
	ready        bool
	answersPulls bool
	working      map[jsonrpc2.ID]bool
	published    map[string]publication
	lastHeard    time.Time
	// heard is closed and replaced whenever the server reports something.
	heard chan struct{}
}

// New returns a client that reads a server's output and writes its input.
// [Client.Initialize] comes first. The client ends when the output does.
func New(output io.Reader, input io.WriteCloser, options Options) *Client {
	c := &Client{
		options: options, documents: map[string]*document{},
		ready:   options.ReadyMessage == nil && !options.ReportsStatus,
		working: map[jsonrpc2.ID]bool{}, published: map[string]publication{}, heard: make(chan struct{}),
	}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{output, input}
	stream := jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	c.conn = jsonrpc2.NewConn(context.Background(), stream, handler{c}, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	return c
}

// Disconnected is closed when the server's output has ended, or has broken the protocol.
func (c *Client) Disconnected() <-chan struct{} { return c.conn.DisconnectNotify() }

// Initialize introduces the client, and learns what the server can do.
func (c *Client) Initialize(ctx context.Context) error {
	var result struct {
		Capabilities struct {
			PositionEncoding       source.Encoding
			DiagnosticProvider     any
			ExecuteCommandProvider struct{ Commands []string }
		}
	}
	root := fileURI(c.options.Root)
	err := c.call(ctx, "initialize", object{
		"processId":             nil,
		"clientInfo":            object{"name": "errand"},
		"rootUri":               root,
		"workspaceFolders":      []object{{"uri": root, "name": filepath.Base(c.options.Root)}},
		"capabilities":          json.RawMessage(capabilities),
		"initializationOptions": c.options.InitializationOptions,
	}, &result)
	if err != nil {
		return err
	}
	c.Encoding = result.Capabilities.PositionEncoding
	c.hasTSServer = slices.Contains(result.Capabilities.ExecuteCommandProvider.Commands, tsserverRequest)
	c.update(func() { c.answersPulls = result.Capabilities.DiagnosticProvider != nil })
	if err := c.conn.Notify(ctx, "initialized", object{}); err != nil {
		return err
	}
	// Pyright starts to load the project only on this.
	return c.conn.Notify(ctx, "workspace/didChangeConfiguration", object{"settings": c.options.Settings})
}

// Refusal is a server's error in answer to a request.
type Refusal struct{ Message string }

// Error returns the server's message.
func (r *Refusal) Error() string { return r.Message }

// request makes a request once the server has loaded the project.
func (c *Client) request(ctx context.Context, method string, params, result any) error {
	if err := c.await(ctx, func() bool { return c.ready }); err != nil {
		return err
	}
	return c.call(ctx, method, params, result)
}

// call makes a request, and repeats it for as long as the server drops it
// because it is taking in a change.
func (c *Client) call(ctx context.Context, method string, params, result any) error {
	const contentModified, serverCancelled = -32801, -32802
	for {
		err := c.conn.Call(ctx, method, params, result)
		answer, answered := errors.AsType[*jsonrpc2.Error](err)
		if !answered {
			return err
		}
		if answer.Code != contentModified && answer.Code != serverCancelled {
			return &Refusal{Message: answer.Message}
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// update changes what mu guards, and wakes await.
func (c *Client) update(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.lastHeard = time.Now()
	close(c.heard)
	c.heard = make(chan struct{})
}

// await waits until a condition on what mu guards is true.
func (c *Client) await(ctx context.Context, condition func() bool) error {
	return c.awaitQuiet(ctx, 0, condition)
}

// awaitQuiet is like await, and also waits until the server has reported nothing for a while.
func (c *Client) awaitQuiet(ctx context.Context, quiet time.Duration, condition func() bool) error {
	for {
		c.mu.Lock()
		met, heard, remaining := condition(), c.heard, quiet-time.Since(c.lastHeard)
		c.mu.Unlock()
		var quietEnough <-chan time.Time
		switch {
		case met && remaining <= 0:
			return nil
		case met:
			quietEnough = time.After(remaining)
		}
		select {
		case <-heard:
		case <-quietEnough:
		case <-c.Disconnected():
			return jsonrpc2.ErrClosed
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// BusySince reports whether the server has work in progress, and has reported
// something since the given time.
func (c *Client) BusySince(since time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.working) > 0 && c.lastHeard.After(since)
}
