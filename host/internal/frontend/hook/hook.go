// Package hook answers the hook events of agent clients. It says what a call of
// the client's own tool would do, passes that to the gate, and puts the ruling
// in the client's words.
package hook

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/gate"
)

// client is how one client speaks.
type client struct {
	// before names the event that comes before a call, and after those that follow one.
	before string
	after  []string
	// namesRunInCalls is [app.ClientRun.NamedInCalls].
	namesRunInCalls bool
	// root returns the folder that the client was started in.
	root func(*Event) string
	// isErrands reports whether the tool is one of errand's own, which passes the gate anyway.
	isErrands func(*Event) bool
	// plan says what the call would do.
	plan func(*Event, *app.ClientCall) error
	// answer returns what to print as JSON, or nil.
	answer func(*Event, gate.Ruling) any
}

var clients = map[string]*client{"claude-code": &claudeCode, "codex": &codex, "gemini": &gemini}

// serverName is errand's name among the client's MCP servers.
const serverName = "errand"

// Event is a hook event, with the fields that any client sends.
type Event struct {
	clientName string
	client     *client
	fields
	// pinned holds fields of the input that the client is told to use in place of the model's.
	pinned map[string]any
}

type fields struct {
	Name           string          `json:"hook_event_name"`
	SessionID      string          `json:"session_id"`
	Cwd            string          `json:"cwd"`
	Tool           string          `json:"tool_name"`
	Input          json.RawMessage `json:"tool_input"`
	ToolUseID      string          `json:"tool_use_id"`
	PermissionMode string          `json:"permission_mode"`
	MCPServer      struct {
		Name string `json:"name"`
	} `json:"mcp_server"`
	MCPContext struct {
		ServerName string `json:"server_name"`
	} `json:"mcp_context"`
}

// Read reads one event of a client.
func Read(clientName string, in io.Reader) (*Event, error) {
	e := &Event{clientName: clientName, client: clients[clientName]}
	if e.client == nil {
		return nil, fmt.Errorf("errand knows no client %q; use %s", clientName, strings.Join(slices.Sorted(maps.Keys(clients)), ", "))
	}
	// An event after a call holds the result as well as the input.
	const maxEvent = 2 * gate.MaxInput
	text, err := io.ReadAll(io.LimitReader(in, maxEvent+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxEvent {
		return nil, fmt.Errorf("the event is over %d MiB", maxEvent>>20)
	}
	if err := json.Unmarshal(text, &e.fields); err != nil {
		return nil, fmt.Errorf("stdin does not hold a hook event: %w", err)
	}
	switch {
	case e.Name == "":
		return nil, errors.New("the event has no hook_event_name")
	case e.Name != e.client.before && !e.IsAfterCall():
		return nil, fmt.Errorf("errand answers no %q event of %s; `errand connect %[2]s` installs the right hooks", e.Name, clientName)
	case e.Tool == "":
		return nil, errors.New("the event has no tool_name")
	case !filepath.IsAbs(e.Cwd):
		return nil, errors.New("the event has no absolute cwd")
	}
	return e, nil
}

// IsAfterCall reports whether the call has happened, so that nothing is left to block.
func (e *Event) IsAfterCall() bool { return slices.Contains(e.client.after, e.Name) }

// NeedsAnswer is false for a call of errand's own tools.
func (e *Event) NeedsAnswer() bool { return !e.client.isErrands(e) }

// Join opens the session of the client's run.
func (e *Event) Join(host *app.Host, opts app.SessionOptions) (*app.Session, error) {
	opts.Root = e.client.root(e)
	return host.JoinSession(opts, app.ClientRun{ID: e.SessionID, NamedInCalls: e.client.namesRunInCalls})
}

// Answer takes the event to the session, and writes the client's answer, if it gets one.
func (e *Event) Answer(ctx context.Context, session *app.Session, out io.Writer) error {
	call := e.call()
	if e.IsAfterCall() {
		return session.EndDelegated(ctx, call)
	}
	answer := e.client.answer(e, session.Delegate(ctx, call))
	if answer == nil {
		return nil
	}
	return json.NewEncoder(out).Encode(answer)
}

func (e *Event) call() app.ClientCall {
	call := app.ClientCall{Client: e.clientName, Tool: e.Tool, ID: e.ToolUseID, Input: e.Input}
	call.Refusal = e.client.plan(e, &call)
	if call.ID == "" {
		call.ID = callID(call)
	}
	return call
}

// callID names a call by what it does, for a client that gives it no name.
func callID(call app.ClientCall) string {
	what, _ := json.Marshal([]any{call.Tool, call.Effects, call.Command}) // plain data always encodes
	return fmt.Sprintf("%.16x", sha256.Sum256(what))
}

func eventCwd(e *Event) string { return e.Cwd }
