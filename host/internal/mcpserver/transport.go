package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

// maxMessage has room for the largest input and what surrounds it.
const maxMessage = gate.MaxInput + 64<<10

// abridged is the Extra of a call that was over maxMessage.
var abridged = &mcp.RequestExtra{}

// transport carries JSON-RPC, a message to a line. The SDK's own ends the
// session at the first message that is too large or malformed; this one answers
// it with an error and goes on.
type transport struct {
	in     *bufio.Reader
	queue  []jsonrpc.Message // read, and not yet handed on
	bodies *bodies

	mu      sync.Mutex
	out     io.Writer
	batches map[jsonrpc.ID]*batch
}

// batch gathers the answers to an array of requests, which the revision
// 2025-03-26 allows.
type batch struct {
	open    int
	answers [][]byte
}

func newTransport(in io.Reader, out io.Writer, bodies *bodies) *transport {
	return &transport{in: bufio.NewReaderSize(in, 64<<10), out: out, bodies: bodies, batches: map[jsonrpc.ID]*batch{}}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (t *transport) SessionID() string                               { return "" }
func (t *transport) Close() error                                    { return nil }

func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	for len(t.queue) == 0 {
		line, wasAbridged, err := readLine(t.in, maxMessage)
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			err = t.accept(line, wasAbridged)
		}
		if err != nil {
			return nil, err
		}
	}
	message := t.queue[0]
	t.queue = slices.Delete(t.queue, 0, 1)
	return message, nil
}

// accept queues the messages of a line, and answers what is wrong with it.
func (t *transport) accept(line []byte, wasAbridged bool) error {
	var parts []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
		message, complaint := decode(line, wasAbridged)
		if message != nil {
			t.queue = append(t.queue, message)
		}
		if complaint == nil {
			return nil
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.writeLine(complaint)
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	b := &batch{}
	for _, part := range parts {
		message, complaint := decode(part, wasAbridged)
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
			if t.batches[req.ID] != nil {
				message, complaint = nil, encodeError(nil, jsonrpc.CodeInvalidRequest, "a request's id is in use")
			} else {
				t.batches[req.ID] = b
				b.open++
			}
		}
		if message != nil {
			t.queue = append(t.queue, message)
		} else if complaint != nil {
			b.answers = append(b.answers, complaint)
		}
	}
	return t.flush(b)
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encode(message, t.bodies)
	if err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && t.batches[response.ID] != nil {
		b := t.batches[response.ID]
		delete(t.batches, response.ID)
		b.open, b.answers = b.open-1, append(b.answers, line)
		return t.flush(b)
	}
	return t.writeLine(line)
}

func (t *transport) flush(b *batch) error {
	if b.open > 0 || len(b.answers) == 0 {
		return nil
	}
	return t.writeLine(fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(","))))
}

func (t *transport) writeLine(line []byte) error {
	_, err := t.out.Write(append(line, '\n'))
	return err
}

// unlessHangUp drops the errors that only say that the client has gone.
func unlessHangUp(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) {
		return nil
	}
	return err
}
