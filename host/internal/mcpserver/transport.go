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
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

// maxMessage has room for the largest input and what surrounds it.
const maxMessage = gate.MaxInput + 64<<10

// lastAnswersPatience is how long answers may take once the input has ended.
const lastAnswersPatience = 10 * time.Second

// abridged is the Extra of a call that was over maxMessage.
var abridged = &mcp.RequestExtra{}

// transport carries JSON-RPC, a message to a line. The SDK's own ends the
// session at the first message that is too large or malformed; this one answers
// it with an error and goes on.
type transport struct {
	in     *bufio.Reader
	queue  []jsonrpc.Message // read, and not yet handed on
	bodies *bodies
	// stopCalls is called when the input ends.
	stopCalls func()

	writing sync.Mutex // apart from mu, so that a full pipe does not hold up reading
	out     io.Writer

	mu sync.Mutex
	// open holds the requests that await their answers, each with its batch or nil.
	open     map[jsonrpc.ID]*batch
	unsent   int // answers that have left open and are being written
	broken   bool
	answered chan struct{}
}

// batch gathers the answers to an array of requests, which the revision
// 2025-03-26 allows.
type batch struct {
	open    int
	answers [][]byte
}

func newTransport(in io.Reader, out io.Writer, bodies *bodies, stopCalls func()) *transport {
	return &transport{
		in: bufio.NewReaderSize(in, 64<<10), out: out, bodies: bodies, stopCalls: stopCalls,
		open: map[jsonrpc.ID]*batch{}, answered: make(chan struct{}, 1),
	}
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
		if errors.Is(err, io.EOF) {
			t.stopCalls()
			t.awaitLastAnswers()
		}
		if err != nil {
			return nil, err
		}
	}
	message := t.queue[0]
	t.queue = slices.Delete(t.queue, 0, 1)
	return message, nil
}

// awaitLastAnswers holds back the end of the input, after which the SDK writes
// nothing. A script that pipes its requests in would get no answer at all.
func (t *transport) awaitLastAnswers() {
	timeout := time.After(lastAnswersPatience)
	for {
		t.mu.Lock()
		done := t.broken || len(t.open)+t.unsent == 0
		t.mu.Unlock()
		if done {
			return
		}
		select {
		case <-t.answered:
		case <-timeout:
			return
		}
	}
}

// accept queues the messages of a line, and answers what is wrong with it.
func (t *transport) accept(line []byte, wasAbridged bool) error {
	var parts []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
		return t.writeLine(t.enqueue(line, wasAbridged, nil))
	}
	// None of these is handed on, and so none answered, before accept returns.
	b := &batch{}
	for _, part := range parts {
		if complaint := t.enqueue(part, wasAbridged, b); complaint != nil {
			b.answers = append(b.answers, complaint)
		}
	}
	return t.writeLine(b.line())
}

// enqueue queues one message, or returns the error to answer it with.
func (t *transport) enqueue(text []byte, wasAbridged bool, b *batch) (complaint []byte) {
	message, complaint := decode(text, wasAbridged)
	// A subscription is answered only when it ends, so nothing may wait for it.
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		t.mu.Lock()
		defer t.mu.Unlock()
		if _, inUse := t.open[req.ID]; inUse {
			return encodeError(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the id %.80s belongs to a request that is under way", fmt.Sprint(req.ID.Raw())))
		}
		if t.open[req.ID] = b; b != nil {
			b.open++
		}
	}
	if message != nil {
		t.queue = append(t.queue, message)
	}
	return complaint
}

func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := encode(message, t.bodies)
	t.mu.Lock()
	if response, ok := message.(*jsonrpc.Response); ok {
		if b := t.open[response.ID]; b != nil {
			b.open, b.answers = b.open-1, append(b.answers, line)
			line = b.line()
		}
		delete(t.open, response.ID) // before the client can see the answer, and use the id again
	}
	t.unsent++
	t.mu.Unlock()

	if err == nil {
		err = t.writeLine(line)
	}
	t.mu.Lock()
	t.unsent, t.broken = t.unsent-1, t.broken || err != nil
	t.mu.Unlock()
	select {
	case t.answered <- struct{}{}:
	default:
	}
	return err
}

// line returns the answer to a batch, or nil if that has none yet.
func (b *batch) line() []byte {
	if b.open > 0 || len(b.answers) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(",")))
}

// writeLine writes nothing for nil.
func (t *transport) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	t.writing.Lock()
	defer t.writing.Unlock()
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
