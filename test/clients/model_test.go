//go:build clients && linux

package clients

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
)

type object = map[string]any

// step is one call that the model makes.
type step struct {
	tool string
	// input is an object, or the text of a tool that takes free text.
	input any
	// before, if set, is what the operator does just before the call.
	before func()
	// want, if set, is text that the result must hold.
	want string
}

// dialect is the API of one provider's models.
type dialect interface {
	// read returns the tools that a request offers, and the results so far as JSON.
	read(request []byte) (tools, results []string)
	// reply streams a call, or with nil the end of the turn.
	reply(w io.Writer, id string, call *step)
}

// The prompts tell the conversation of the agent from that of its subagent.
const (
	mainPrompt     = "Follow the main script."
	subagentPrompt = "Follow the other script."
)

// conversation is a script, and what came of it.
type conversation struct {
	steps []step
	// tools are those of the first turn.
	tools, results []string
}

// model answers each request with the next step of its conversation. It is also
// the client's proxy, and lets nothing through.
type model struct {
	dialect dialect

	mu             sync.Mutex
	main, subagent conversation
	// seen is all that the client has sent.
	seen strings.Builder
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || r.URL.IsAbs() {
		http.Error(w, "there is no network", http.StatusForbidden)
		return
	}
	request, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seen.Write(request)

	c := &m.subagent
	if strings.Contains(string(request), mainPrompt) {
		c = &m.main
	}
	tools, results := m.dialect.read(request)
	var next *step
	if len(tools) > 0 { // a client also asks for titles and the like
		if c.tools == nil {
			c.tools = tools
		}
		c.results = results
		if len(results) < len(c.steps) {
			next = &c.steps[len(results)]
		}
	}
	if next != nil && next.before != nil {
		next.before()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	m.dialect.reply(w, fmt.Sprintf("call_%d", m.seen.Len()), next)
}

func encode(value any) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func sendEvent(w io.Writer, kind string, event object) {
	event["type"] = kind
	fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, encode(event))
}

// anthropicMessages is the Messages API.
type anthropicMessages struct{}

func (anthropicMessages) read(request []byte) (tools, results []string) {
	var r struct {
		Tools    []struct{ Name string }
		Messages []struct{ Content any }
	}
	_ = json.Unmarshal(request, &r)
	for _, tool := range r.Tools {
		tools = append(tools, tool.Name)
	}
	for _, message := range r.Messages {
		blocks, _ := message.Content.([]any)
		for _, block := range blocks {
			if block.(object)["type"] == "tool_result" {
				results = append(results, encode(block))
			}
		}
	}
	return tools, results
}

func (anthropicMessages) reply(w io.Writer, id string, call *step) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": "Done."}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.tool, "input": object{}}
		delta = object{"type": "input_json_delta", "partial_json": encode(call.input)}
		stop = "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	sendEvent(w, "message_start", object{"message": object{"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []any{}, "usage": usage}})
	sendEvent(w, "content_block_start", object{"index": 0, "content_block": block})
	sendEvent(w, "content_block_delta", object{"index": 0, "delta": delta})
	sendEvent(w, "content_block_stop", object{"index": 0})
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	sendEvent(w, "message_stop", object{})
}

// openAIResponses is the Responses API. A tool in a namespace is NAMESPACE.NAME here.
type openAIResponses struct{}

func (openAIResponses) read(request []byte) (tools, results []string) {
	type tool struct {
		Name, Type string
		Tools      []struct{ Name string }
	}
	var r struct {
		Tools []tool
		Input []struct {
			Type   string
			Tools  []tool
			Output any
		}
	}
	_ = json.Unmarshal(request, &r)
	for _, item := range r.Input {
		r.Tools = append(r.Tools, item.Tools...)
		if strings.HasSuffix(item.Type, "_call_output") {
			results = append(results, encode(item.Output))
		}
	}
	for _, outer := range r.Tools {
		for _, inner := range outer.Tools {
			tools = append(tools, strings.TrimPrefix(outer.Name+"."+inner.Name, "functions."))
		}
		if outer.Tools == nil {
			tools = append(tools, cmp.Or(outer.Name, outer.Type))
		}
	}
	return tools, results
}

func (openAIResponses) reply(w io.Writer, id string, call *step) {
	item := object{"type": "message", "role": "assistant", "content": []any{object{"type": "output_text", "text": "Done."}}}
	if call != nil {
		item = object{"type": "function_call", "call_id": id, "name": call.tool, "arguments": encode(call.input)}
		if text, isText := call.input.(string); isText {
			item = object{"type": "custom_tool_call", "call_id": id, "name": call.tool, "input": text}
		}
		if namespace, name, found := strings.Cut(call.tool, "."); found {
			item["namespace"], item["name"] = namespace, name
		}
	}
	sendEvent(w, "response.created", object{"response": object{"id": id}})
	sendEvent(w, "response.output_item.done", object{"item": item})
	sendEvent(w, "response.completed", object{"response": object{"id": id}})
}

// geminiContent is the Gemini API.
type geminiContent struct{}

func (geminiContent) read(request []byte) (tools, results []string) {
	var r struct {
		Tools    []struct{ FunctionDeclarations []struct{ Name string } }
		Contents []struct{ Parts []object }
	}
	_ = json.Unmarshal(request, &r)
	for _, group := range r.Tools {
		for _, tool := range group.FunctionDeclarations {
			tools = append(tools, tool.Name)
		}
	}
	for _, content := range r.Contents {
		// An image comes as a part beside the response.
		if slices.ContainsFunc(content.Parts, func(part object) bool { return part["functionResponse"] != nil }) {
			results = append(results, encode(content.Parts))
		}
	}
	return tools, results
}

func (geminiContent) reply(w io.Writer, _ string, call *step) {
	part := object{"text": "Done."}
	if call != nil {
		part = object{"functionCall": object{"name": call.tool, "args": call.input}}
	}
	candidate := object{"content": object{"role": "model", "parts": []any{part}}, "finishReason": "STOP"}
	fmt.Fprintf(w, "data: %s\n\n", encode(object{"candidates": []any{candidate}}))
}
