package sdk

import (
	"runtime/debug"
	"slices"
	"sync"
	"time"

	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

const (
	// keptOutput is how much of each end of a stream the record keeps.
	keptOutput = 8 << 20
	// outputChunk is the most that one message carries. With its envelope it fits
	// gRPC's buffers of 32 KiB; the next size is 1 MiB, and is cleared at each use.
	outputChunk = 32<<10 - 64
	// outputDelay is how long output that nobody watches may wait for more.
	outputDelay = 100 * time.Millisecond
)

// outputWriter sends one stream of a call's output to the host. When nobody
// watches, it gathers small writes, and of a flood it sends only the two ends
// that the record would keep.
type outputWriter struct {
	send   func(*pluginv1.Output) error
	stream pluginv1.Stream
	live   bool

	mu      sync.Mutex
	head    int    // bytes accepted into the head
	pending []byte // of the head, not yet sent
	timer   *time.Timer
	tail    []byte // a ring of the latest bytes past the head
	past    int64  // bytes written past the head
	closed  bool
}

// Write never fails: a command is not stopped for printing.
func (w *outputWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.closed:
	case w.live:
		w.emit(p, 0)
	default:
		n := min(len(p), keptOutput-w.head)
		w.writeHead(p[:n])
		w.writeTail(p[n:])
	}
	return len(p), nil
}

func (w *outputWriter) writeHead(p []byte) {
	if len(p) == 0 {
		return
	}
	w.head += len(p)
	for len(w.pending)+len(p) >= outputChunk {
		n := outputChunk - len(w.pending)
		w.pending, p = append(w.pending, p[:n]...), p[n:]
		w.flush()
	}
	w.pending = append(w.pending, p...)
	if len(w.pending) > 0 && w.timer == nil {
		w.timer = time.AfterFunc(outputDelay, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.timer = nil
			w.flush()
		})
	}
}

func (w *outputWriter) writeTail(p []byte) {
	if len(p) > 0 && w.tail == nil {
		w.tail = make([]byte, keptOutput)
	}
	for len(p) > 0 {
		n := copy(w.tail[w.past%keptOutput:], p)
		w.past += int64(n)
		p = p[n:]
	}
}

func (w *outputWriter) flush() {
	w.emit(w.pending, 0)
	w.pending = w.pending[:0]
}

// close sends what is left. Later writes are dropped.
func (w *outputWriter) close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.closed = true
	if w.timer != nil {
		w.timer.Stop()
	}
	w.flush()
	oldest := w.past % keptOutput
	if w.past >= keptOutput {
		w.emit(w.tail[oldest:], w.past-keptOutput)
	}
	w.emit(w.tail[:oldest], 0)
	if w.tail != nil {
		// An idle plugin collects no garbage, and would keep this memory for minutes.
		w.tail = nil
		time.AfterFunc(outputDelay, debug.FreeOSMemory) // once the result has gone
	}
}

// emit is done with data when it returns: Send encodes at once, and the server has
// no stats handler that would look at a message later.
func (w *outputWriter) emit(data []byte, skipped int64) {
	for chunk := range slices.Chunk(data, outputChunk) {
		// A failed send means that the stream has ended, which cancels the call.
		if w.send(&pluginv1.Output{Stream: w.stream, Data: chunk, Skipped: skipped}) != nil {
			return
		}
		skipped = 0
	}
}
