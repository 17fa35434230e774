package mcp

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/errand/errand/host/internal/gate"
)

// maxMessage has room for the largest input and what surrounds it.
const maxMessage = gate.MaxInput + 64<<10

// answerPatience is how long reading may wait for answers.
const answerPatience = 10 * time.Second

// abridged is the Extra of a call that was over maxMessage.
type abridged struct{}

// link carries JSON-RPC, a message to a line. The SDK's own transport ends the
// session at the first message that is too large or malformed; this answers it
// with an error and goes on. One goroutine reads, and any may write.
type link struct {
	in    *bufio.Reader
	queue []jsonrpc.Message // read, and not yet handed on

	writing sync.Mutex // apart from mu, so that a full pipe does not hold up reading
	out     io.Writer
	broke   func(error) // is told of each write that fails

	mu sync.Mutex
	// open holds the requests that await their answers, each with its batch or nil.
	open     map[jsonrpc.ID]*batch
	unsent   int // answers that have left open and are being written
	answered chan struct{}
}

// batch gathers the answers to an array of requests, which the revision
// 2025-03-26 allows.
type batch struct {
	open    int
	answers [][]byte
}

func newLink(in io.Reader, out io.Writer, broke func(error)) *link {
	return &link{
		in: bufio.NewReaderSize(in, 64<<10), out: out, broke: broke,
		open: map[jsonrpc.ID]*batch{}, answered: make(chan struct{}, 1),
	}
}

func (l *link) read() (jsonrpc.Message, error) {
	for len(l.queue) == 0 {
		line, wasAbridged, err := readLine(l.in, maxMessage)
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 {
			err = l.accept(line, wasAbridged)
		}
		if err != nil {
			return nil, err
		}
	}
	message := l.queue[0]
	l.queue = slices.Delete(l.queue, 0, 1)
	return message, nil
}

// awaitAnswer waits until the request has been answered.
func (l *link) awaitAnswer(ctx context.Context, id jsonrpc.ID) {
	l.await(ctx, func() bool {
		_, open := l.open[id]
		return !open
	})
}

// awaitAllAnswers waits until every answer has been written.
func (l *link) awaitAllAnswers(ctx context.Context) {
	l.await(ctx, func() bool { return len(l.open)+l.unsent == 0 })
}

func (l *link) await(ctx context.Context, done func() bool) {
	ctx, cancel := context.WithTimeout(ctx, answerPatience)
	defer cancel()
	for ctx.Err() == nil {
		l.mu.Lock()
		finished := done()
		l.mu.Unlock()
		if finished {
			return
		}
		select {
		case <-l.answered:
		case <-ctx.Done():
		}
	}
}

// accept queues the messages of a line, and answers what is wrong with it.
func (l *link) accept(line []byte, wasAbridged bool) error {
	var parts []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &parts) != nil || len(parts) == 0 {
		return l.writeLine(l.enqueue(line, wasAbridged, nil))
	}
	// None of these is handed on, and so none answered, before accept returns.
	b := &batch{}
	for _, part := range parts {
		if complaint := l.enqueue(part, wasAbridged, b); complaint != nil {
			b.answers = append(b.answers, complaint)
		}
	}
	return l.writeLine(b.line())
}

// enqueue queues one message, or returns the error to answer it with.
func (l *link) enqueue(text []byte, wasAbridged bool, b *batch) (complaint []byte) {
	message, complaint := decode(text, wasAbridged)
	// A subscription is answered only when it ends, so nothing may wait for it.
	if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
		l.mu.Lock()
		defer l.mu.Unlock()
		if _, inUse := l.open[req.ID]; inUse {
			return encodeError(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the id %.80s belongs to a request that is under way", fmt.Sprint(req.ID.Raw())))
		}
		if l.open[req.ID] = b; b != nil {
			b.open++
		}
	}
	if message != nil {
		l.queue = append(l.queue, message)
	}
	return complaint
}

func (l *link) write(message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if response, ok := message.(*jsonrpc.Response); ok {
		if err != nil {
			line = encodeError(response.ID.Raw(), jsonrpc.CodeInternalError, err.Error())
		}
		return l.answer(response.ID, line)
	} else if err != nil {
		return err
	}
	return l.writeLine(line)
}

// answer writes the encoded response to a request, or keeps it for its batch.
func (l *link) answer(id jsonrpc.ID, line []byte) error {
	l.mu.Lock()
	if b := l.open[id]; b != nil {
		b.open, b.answers = b.open-1, append(b.answers, line)
		line = b.line()
	}
	delete(l.open, id) // before the client can see the answer, and use the id again
	l.unsent++
	l.mu.Unlock()

	err := l.writeLine(line)
	l.mu.Lock()
	l.unsent--
	l.mu.Unlock()
	select {
	case l.answered <- struct{}{}:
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
func (l *link) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	if err != nil {
		l.broke(err)
	}
	return err
}
