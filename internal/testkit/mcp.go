package testkit

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"
)

// MCP is a running `errand mcp` and a client for it. It writes JSON-RPC by hand,
// so that tests see what is on the wire. Use it from one goroutine; Start and
// Finish give calls side by side.
type MCP struct {
	// Process is the host.
	Process *os.Process
	// Inbox holds the requests and notifications that have been read so far.
	Inbox []Message

	t       testing.TB
	stdin   io.WriteCloser
	stdout  *os.File
	lines   *bufio.Reader
	logPath string
	lastID  int
	replies map[int]Message
	wait    func() error
}

// Message is any JSON-RPC message.
type Message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *struct {
		Code    int    `json:"code"`
		Message string `json:"message"`
	} `json:"error"`
}

// Input is a tool's input, or any other JSON object.
type Input = map[string]any

// Result is a tool's result.
type Result struct {
	// Fields is the structured content.
	Fields  map[string]any `json:"structuredContent"`
	IsError bool           `json:"isError"`
	Content []struct {
		Type     string `json:"type"`
		Text     string `json:"text"`
		MimeType string `json:"mimeType"`
	} `json:"content"`
}

// Str returns a field that is a string, or "".
func (r Result) Str(field string) string {
	s, _ := r.Fields[field].(string)
	return s
}

// Text returns the readable form.
func (r Result) Text() string { return r.Content[0].Text }

// Code returns the error's code, or "" if there is none.
func (r Result) Code() string { return r.errorField("code") }

// Message returns the error's message.
func (r Result) Message() string { return r.errorField("message") }

// RequestID returns the approval request of an approval_required.
func (r Result) RequestID() string { return r.errorField("request_id") }

func (r Result) errorField(name string) string {
	failure, _ := r.Fields["error"].(map[string]any)
	s, _ := failure[name].(string)
	return s
}

// MCP starts a host, with further arguments if any, and greets it as a client
// with no capabilities. The host is closed when the test ends.
func (s *Scratch) MCP(args ...string) *MCP {
	s.t.Helper()
	m := s.StartMCP(s.Command(append([]string{"mcp"}, args...)...))
	m.Initialize("2025-11-25", Input{})
	return m
}

// StartMCP starts a host from [Scratch.Command] and does not greet it.
func (s *Scratch) StartMCP(cmd *exec.Cmd) *MCP {
	s.t.Helper()
	m := &MCP{t: s.t, logPath: filepath.Join(s.Root, "host.log"), replies: map[int]Message{}, wait: sync.OnceValue(cmd.Wait)}
	log, err := os.OpenFile(m.logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	m.must(err)
	defer log.Close()
	stdout, hostOut, err := os.Pipe()
	m.must(err)
	defer hostOut.Close()
	cmd.Stdout, cmd.Stderr = hostOut, log
	m.stdin, err = cmd.StdinPipe()
	m.must(err)
	m.must(cmd.Start())
	m.Process, m.stdout, m.lines = cmd.Process, stdout, bufio.NewReaderSize(stdout, 64<<10)
	s.t.Cleanup(func() { _ = m.Close() })
	return m
}

// Initialize greets the host, and returns its answer.
func (m *MCP) Initialize(version string, capabilities Input) Message {
	m.t.Helper()
	reply := m.Reply(m.Request("initialize", Input{
		"protocolVersion": version, "capabilities": capabilities, "clientInfo": Input{"name": "testkit", "version": "1"},
	}))
	m.Send(Input{"method": "notifications/initialized"})
	return reply
}

// Close closes the host's stdin, and returns how the host ended.
func (m *MCP) Close() error {
	_ = m.stdin.Close()
	defer m.stdout.Close()
	defer time.AfterFunc(Timeout, func() { _ = m.Process.Kill() }).Stop()
	return m.wait()
}

// Log returns what the scratch machine's hosts have written to stderr.
func (m *MCP) Log() string {
	data, _ := os.ReadFile(m.logPath)
	return string(data)
}

// SendLine writes any text, and a newline.
func (m *MCP) SendLine(line string) {
	m.t.Helper()
	_, err := io.WriteString(m.stdin, line+"\n")
	m.must(err)
}

// Send writes a message.
func (m *MCP) Send(message Input) {
	m.t.Helper()
	message["jsonrpc"] = "2.0"
	line, err := json.Marshal(message)
	m.must(err)
	m.SendLine(string(line))
}

// Request sends a request and returns its id.
func (m *MCP) Request(method string, params Input) int {
	m.t.Helper()
	m.lastID++
	m.Send(Input{"id": m.lastID, "method": method, "params": params})
	return m.lastID
}

// Next reads the next message, whatever it is, and keeps it nowhere.
func (m *MCP) Next() (message Message) {
	m.t.Helper()
	_ = m.stdout.SetReadDeadline(time.Now().Add(Timeout)) // not every system has it
	line, err := m.lines.ReadBytes('\n')
	m.must(err)
	m.must(json.Unmarshal(line, &message))
	return message
}

func (m *MCP) receive() {
	m.t.Helper()
	var id int
	if message := m.Next(); message.Method == "" && json.Unmarshal(message.ID, &id) == nil {
		m.replies[id] = message
	} else {
		m.Inbox = append(m.Inbox, message)
	}
}

// Reply waits for the reply to a request.
func (m *MCP) Reply(id int) Message {
	m.t.Helper()
	for {
		if reply, ok := m.replies[id]; ok {
			delete(m.replies, id)
			return reply
		}
		m.receive()
	}
}

// Await waits for a request or notification, and takes it from the Inbox.
func (m *MCP) Await(method string) Message {
	m.t.Helper()
	for i := 0; ; i++ {
		for i == len(m.Inbox) {
			m.receive()
		}
		if message := m.Inbox[i]; message.Method == method {
			m.Inbox = append(m.Inbox[:i], m.Inbox[i+1:]...)
			return message
		}
	}
}

// Start begins a call.
func (m *MCP) Start(tool string, input Input) int {
	m.t.Helper()
	return m.Request("tools/call", Input{"name": tool, "arguments": input})
}

// Cancel cancels a call.
func (m *MCP) Cancel(id int) {
	m.t.Helper()
	m.Send(Input{"method": "notifications/cancelled", "params": Input{"requestId": id}}) //nolint:misspell // MCP's spelling
}

// Finish waits for a call's result.
func (m *MCP) Finish(id int) (result Result) {
	m.t.Helper()
	reply := m.Reply(id)
	if reply.Error != nil {
		m.t.Fatalf("the call got a protocol error: %+v", *reply.Error)
	}
	m.must(json.Unmarshal(reply.Result, &result))
	if result.IsError != (result.Code() != "") {
		m.t.Errorf("isError is %t for %v", result.IsError, result.Fields)
	}
	return result
}

// Call calls a tool.
func (m *MCP) Call(tool string, input Input) Result {
	m.t.Helper()
	return m.Finish(m.Start(tool, input))
}

// OK calls a tool, which must give no error.
func (m *MCP) OK(tool string, input Input) Result {
	m.t.Helper()
	result := m.Call(tool, input)
	if result.IsError {
		m.t.Fatalf("%s: %s: %s", tool, result.Code(), result.Message())
	}
	return result
}

// Exec runs a command, which must be carried out.
func (m *MCP) Exec(command string) Result {
	m.t.Helper()
	return m.OK("local_exec", Input{"command": command})
}

// Tools lists the names of the tools on offer.
func (m *MCP) Tools() (names []string) {
	m.t.Helper()
	var list struct{ Tools []struct{ Name string } }
	m.must(json.Unmarshal(m.Reply(m.Request("tools/list", Input{})).Result, &list))
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func (m *MCP) must(err error) {
	if err != nil {
		m.t.Helper()
		m.t.Fatalf("errand mcp: %v\nits log:\n%s", err, m.Log())
	}
}
