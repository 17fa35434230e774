package mcp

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
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/gate"
)

const (
	// maxMessage has room for the largest input and what surrounds it.
	maxMessage = gate.MaxInput + 64<<10
	// maxBatch bounds a batch, whose answers are all held until the last is there.
	maxBatch = 100
	// maxBacklog is how many bytes of requests and answers are held for a client
	// that does not read, before its input is no longer read either.
	maxBacklog = 64 << 20
	// requestOverhead is about what an open request takes besides its parameters.
	requestOverhead = 16 << 10
	// drainTimeout is how long the last answers may take once the input has ended.
	drainTimeout = 10 * time.Second
)

// transport carries JSON-RPC for the SDK, a message to a line. The SDK's own
// ends the session at the first message that is too large or malformed; this
// answers it with an error and goes on. It also withholds the answer to a
// canceled request, as MCP asks. One goroutine reads, and any may write.
type transport struct {
	in          *bufio.Reader
	queue       []jsonrpc.Message // read, and not yet handed to the SDK
	cancelCalls func()            // is called at the end of the input

	writeMu sync.Mutex // apart from mu, so that a full pipe does not hold up reading
	out     io.Writer
	fail    func(error) // ends the connection, when reading or writing has failed

	mu        sync.Mutex
	open      map[jsonrpc.ID]*openRequest // not yet answered
	unclaimed *openRequest                // the tools/call whose handler has yet to call claimCall
	unwritten int                         // answers that wait for the output
	backlog   int                         // bytes of the open requests and the unwritten answers
	changed   chan struct{}               // wakes the reader when any of these has changed
}

// openRequest is a request of the client's that awaits its answer.
type openRequest struct {
	params    json.RawMessage
	truncated bool   // it was over maxMessage, and its long strings are cut
	batch     *batch // nil if it came alone
	// subscription says that it is answered only when it ends, so nothing may wait for it.
	subscription bool

	canceled bool // guarded by the transport's mu

	// The handler of a tools/call sets these before it returns.
	result      *gate.Result
	afterAnswer func() // is called once the answer has been written or withheld
}

func (r *openRequest) size() int { return len(r.params) + requestOverhead }

// batch gathers the answers to an array of requests, which the revision
// 2025-03-26 allows.
type batch struct {
	open    int
	answers [][]byte
}

// line returns the answer to a batch, or nil if that has none yet.
func (b *batch) line() []byte {
	if b.open > 0 || len(b.answers) == 0 {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(",")))
}

func newTransport(in io.Reader, out io.Writer, cancelCalls func(), fail func(error)) *transport {
	return &transport{
		in: bufio.NewReaderSize(in, 64<<10), out: out, cancelCalls: cancelCalls, fail: fail,
		open: map[jsonrpc.ID]*openRequest{}, changed: make(chan struct{}, 1),
	}
}

func (t *transport) Connect(context.Context) (mcp.Connection, error) { return t, nil }
func (*transport) SessionID() string                                 { return "" }
func (*transport) Close() error                                      { return nil }

// Read returns the next message for the SDK.
func (t *transport) Read(ctx context.Context) (jsonrpc.Message, error) {
	// The SDK drops a call that is canceled before its handler has begun, which
	// would leave no row in the record. So nothing may overtake a call.
	t.waitUntil(ctx, func() bool { return t.unclaimed == nil })
	for len(t.queue) == 0 {
		err := t.readMessages(ctx)
		if errors.Is(err, io.EOF) {
			t.drain(ctx)
		}
		if err != nil {
			t.fail(err)
			return nil, err
		}
	}
	message := t.queue[0]
	t.queue = slices.Delete(t.queue, 0, 1)
	if req, ok := message.(*jsonrpc.Request); ok {
		t.track(req)
	}
	return message, nil
}

// track notes what a request that goes to the SDK means for the open ones.
func (t *transport) track(req *jsonrpc.Request) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch req.Method {
	case "tools/call":
		t.unclaimed = t.open[req.ID]
	case "notifications/cancelled": //nolint:misspell // MCP's spelling
		var params struct{ RequestID json.RawMessage }
		_ = json.Unmarshal(req.Params, &params) // a faulty one names no request
		id, _ := parseID(params.RequestID)
		if target := t.open[id]; target != nil {
			target.canceled = true
		}
	}
}

// claimCall returns the tools/call that Read last returned, since the SDK does
// not tell a handler its request's id. Reading waits until the handler has called
// this, which it must do once, and first.
func (t *transport) claimCall() *openRequest {
	t.mu.Lock()
	defer t.mu.Unlock()
	claimed := t.unclaimed
	t.unclaimed = nil
	wake(t.changed)
	return claimed
}

// drain waits for the last answers, so that a script that pipes its requests in
// gets one for each.
func (t *transport) drain(ctx context.Context) {
	t.cancelCalls()
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	t.waitUntil(ctx, func() bool {
		for _, r := range t.open {
			if !r.subscription {
				return false
			}
		}
		return t.unwritten == 0
	})
}

// waitUntil waits for a condition, which is checked under mu, or until ctx ends.
func (t *transport) waitUntil(ctx context.Context, condition func() bool) {
	for ctx.Err() == nil {
		t.mu.Lock()
		met := condition()
		t.mu.Unlock()
		if met {
			return
		}
		select {
		case <-t.changed:
		case <-ctx.Done():
		}
	}
}

// readMessages queues the messages of the next line, and answers what is wrong with it.
func (t *transport) readMessages(ctx context.Context) error {
	t.waitUntil(ctx, func() bool { return t.unwritten == 0 || t.backlog < maxBacklog })
	line, truncated, err := readLine(t.in, maxMessage)
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return err
	}
	var parts []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
		return t.writeLine(t.enqueue(line, truncated, nil))
	}
	if len(parts) > maxBatch {
		return t.writeLine(encodeError(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds at most %d messages; send fewer at once", maxBatch)))
	}
	// None of these goes to the SDK, and so none is answered, before this returns.
	b := &batch{}
	for _, part := range parts {
		if errorLine := t.enqueue(part, truncated, b); errorLine != nil {
			b.answers = append(b.answers, errorLine)
		}
	}
	return t.writeLine(b.line())
}

// enqueue queues one message, or returns the error to answer it with.
func (t *transport) enqueue(text []byte, truncated bool, b *batch) (errorLine []byte) {
	message, errorLine := decode(text, truncated)
	if message == nil {
		return errorLine
	}
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.open[req.ID] != nil {
			return encodeError(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the id %.80s belongs to a request that is under way", fmt.Sprint(req.ID.Raw())))
		}
		r := &openRequest{params: req.Params, truncated: truncated, subscription: req.Method == "subscriptions/listen"}
		t.open[req.ID] = r
		t.backlog += r.size()
		if b != nil && !r.subscription {
			r.batch = b
			b.open++
		}
	}
	t.queue = append(t.queue, message)
	return nil
}

// Write sends a message of the SDK's.
func (t *transport) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		return t.answer(response)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return t.writeLine(line)
}

// answer writes the response to a request, or keeps it for its batch.
func (t *transport) answer(response *jsonrpc.Response) error {
	t.mu.Lock()
	r := t.open[response.ID]
	delete(t.open, response.ID) // before the client can see the answer, and use the id again
	if t.unclaimed == r {       // the SDK has refused it
		t.unclaimed = nil
	}
	line := r.lineToWrite(encodeResponse(response, r.result))
	r.result = nil // so that only the line is held while the output is full
	t.unwritten++
	t.backlog += len(line)
	t.mu.Unlock()

	err := t.writeLine(line)

	t.mu.Lock()
	t.unwritten--
	t.backlog -= len(line) + r.size()
	t.mu.Unlock()
	wake(t.changed)
	if r.afterAnswer != nil {
		r.afterAnswer()
	}
	return err
}

// lineToWrite returns what to write now that r has its answer: that answer, the
// whole of its batch, or nil.
func (r *openRequest) lineToWrite(answer []byte) []byte {
	if r.canceled {
		answer = nil
	}
	if r.batch == nil {
		return answer
	}
	r.batch.open--
	if answer != nil {
		r.batch.answers = append(r.batch.answers, answer)
	}
	return r.batch.line()
}

// writeLine writes nothing for nil.
func (t *transport) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	t.writeMu.Lock()
	defer t.writeMu.Unlock()
	_, err := t.out.Write(append(line, '\n'))
	if err != nil {
		t.fail(err)
	}
	return err
}
