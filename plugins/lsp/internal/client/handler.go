package client

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// handler takes a server's notifications and requests, in the order of arrival.
type handler struct{ *Client }

// message has the parameters of all the messages that matter here.
type message struct {
	URI           URI
	Version       *int
	Diagnostics   []Diagnostic
	Token         jsonrpc2.ID
	Value         struct{ Kind string }
	Message       string
	Quiescent     bool
	Items         []struct{ Section string }
	Registrations []struct{ Method string }
}

// Handle implements [jsonrpc2.Handler].
func (h handler) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	var params message
	if request.Params != nil {
		_ = json.Unmarshal(*request.Params, &params) // what does not fit belongs to a message that is ignored
	}
	if request.Notif {
		h.notified(request.Method, params)
		return
	}
	response := &jsonrpc2.Response{ID: request.ID}
	result, known := h.answer(request.Method, params)
	if !known || response.SetResult(result) != nil {
		response.Error = &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "errand does not support " + request.Method}
	}
	// Reading goes on meanwhile, since the server may not read before it has written.
	go func() { _ = conn.SendResponse(ctx, response) }()
}

func (h handler) notified(method string, params message) {
	switch method {
	case "textDocument/publishDiagnostics":
		h.update(func() {
			h.published[params.URI.Path()] = publication{diagnostics: params.Diagnostics, version: params.Version, current: true}
		})
	case "$/progress":
		h.update(func() {
			h.working[params.Token] = true
			if params.Value.Kind == "end" {
				delete(h.working, params.Token)
			}
		})
	case "experimental/serverStatus":
		h.update(func() { h.ready = params.Quiescent })
	case "window/logMessage":
		if h.options.ReadyMessage != nil && h.options.ReadyMessage.MatchString(params.Message) {
			h.update(func() { h.ready = true })
		}
	}
}

// answer never lets a server act: workspace/applyEdit, for one, is not known.
func (h handler) answer(method string, params message) (result any, known bool) {
	switch method {
	case "workspace/configuration":
		sections := make([]any, len(params.Items))
		for i, item := range params.Items {
			sections[i] = section(h.options.Settings, item.Section)
		}
		return sections, true
	case "client/registerCapability":
		for _, registration := range params.Registrations {
			if registration.Method == "textDocument/diagnostic" {
				h.update(func() { h.answersPulls = true })
			}
		}
		return nil, true
	case "client/unregisterCapability", "window/workDoneProgress/create", "window/showMessageRequest", "workspace/diagnostic/refresh":
		return nil, true
	}
	return nil, false
}

// section returns the settings at a dotted name such as "python.analysis", or nil.
func section(settings any, name string) any {
	for key := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' }) {
		parent, _ := settings.(map[string]any)
		settings = parent[key]
	}
	return settings
}
