package grpc

import (
	"slices"
	"sync"
	"time"

	errandv1 "github.com/errand/errand/proto/errand/v1"
)

const (
	// outboxBytes bounds the output that waits for one call's reader.
	outboxBytes = 1 << 20
	// pieceBytes keeps a message under 32 KiB. gRPC puts any larger one in a
	// buffer of 1 MiB, and holds several for a stream that is stalled.
	pieceBytes = 24 << 10
	// pieceCost is about what a queued piece of output takes besides its data.
	pieceCost = 256
	// readerTimeout is how long a command waits for a full outbox to be half
	// emptied. A reader that keeps this pace misses nothing, as with a pipe.
	readerTimeout = time.Second
)

// outbox holds a call's unsent messages. It has one writer and one reader.
type outbox struct {
	filled, drained chan struct{}
	// lagging says that the reader was too slow once, and is not waited for again.
	lagging bool

	mu      sync.Mutex
	queue   []*errandv1.CallResponse
	cost    int                                      // of the output in queue
	skipped [errandv1.Stream_STREAM_STDERR + 1]int64 // dropped since each stream's last piece was taken
}

func newOutbox() *outbox {
	return &outbox{filled: make(chan struct{}, 1), drained: make(chan struct{}, 1)}
}

// notify signals a channel with a buffer of one, unless a signal is already waiting there.
func notify(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func costOf(message *errandv1.CallResponse) int {
	if output := message.GetOutput(); output != nil {
		return pieceCost + len(output.GetData())
	}
	return 0
}

// put adds a message without waiting, and drops the oldest output that then has
// no room.
func (b *outbox) put(message *errandv1.CallResponse) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.queue = append(b.queue, message)
	b.cost += costOf(message)
	for b.cost > outboxBytes {
		dropped := b.remove(slices.IndexFunc(b.queue, func(m *errandv1.CallResponse) bool { return m.GetOutput() != nil })).GetOutput()
		b.skipped[dropped.GetStream()] += int64(len(dropped.GetData()))
	}
	notify(b.filled)
}

// remove takes a message from near the front, by moving those before it.
func (b *outbox) remove(i int) *errandv1.CallResponse {
	message := b.queue[i]
	copy(b.queue[1:], b.queue[:i])
	b.queue[0], b.queue = nil, b.queue[1:]
	b.cost -= costOf(message)
	return message
}

// write adds output. It does not copy data, so the caller must not reuse it.
func (b *outbox) write(stream errandv1.Stream, data []byte) {
	for piece := range slices.Chunk(data, pieceBytes) {
		message := outputMessage(stream, piece)
		if !b.lagging && b.holdsOver(outboxBytes-costOf(message)) {
			b.lagging = !b.awaitReader()
		}
		b.put(message)
	}
}

func outputMessage(stream errandv1.Stream, data []byte) *errandv1.CallResponse {
	return &errandv1.CallResponse{Message: &errandv1.CallResponse_Output{Output: &errandv1.Output{Stream: stream, Data: data}}}
}

func (b *outbox) holdsOver(cost int) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.cost > cost
}

func (b *outbox) awaitReader() bool {
	timeout := time.NewTimer(readerTimeout)
	defer timeout.Stop()
	for b.holdsOver(outboxBytes / 2) {
		select {
		case <-b.drained:
		case <-timeout.C:
			return false
		}
	}
	return true
}

// finish adds the last message.
func (b *outbox) finish(result *errandv1.Result) {
	b.put(&errandv1.CallResponse{Message: &errandv1.CallResponse_Result{Result: result}})
}

// take waits for the next message. There is none after the result.
func (b *outbox) take() *errandv1.CallResponse {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.queue) == 0 {
		b.mu.Unlock()
		<-b.filled
		b.mu.Lock()
	}
	var message *errandv1.CallResponse
	// Output that was dropped last is reported in an empty message before the result.
	unreported := slices.IndexFunc(b.skipped[:], func(n int64) bool { return n > 0 })
	if unreported >= 0 && b.queue[0].GetResult() != nil {
		message = outputMessage(errandv1.Stream(unreported), nil)
	} else {
		message = b.remove(0)
	}
	if output := message.GetOutput(); output != nil {
		output.Skipped, b.skipped[output.GetStream()] = b.skipped[output.GetStream()], 0
	}
	if b.cost <= outboxBytes/2 {
		notify(b.drained)
	}
	return message
}
