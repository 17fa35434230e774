package grpc

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"

	"github.com/errand/errand/host/internal/app"
	errandv1 "github.com/errand/errand/proto/errand/v1"
)

// However reads and writes fall, each byte is delivered in its place or counted
// as skipped, and what waits stays within the bound.
func TestOutboxAccountsForEveryByte(t *testing.T) {
	source := make([]byte, 40*outboxBytes/2)
	for i := range source {
		source[i] = byte(i % 251)
	}
	rapid.Check(t, func(t *rapid.T) {
		box := newOutbox()
		box.lagging = true
		box.put(&errandv1.CallResponse{Message: &errandv1.CallResponse_Running{Running: &errandv1.Running{}}})
		var written, read [3]int
		var running bool
		take := func() (last bool) {
			message := box.take()
			running = running || message.GetRunning() != nil
			output := message.GetOutput()
			at := &read[output.GetStream()]
			*at += int(output.GetSkipped())
			if !bytes.HasPrefix(source[*at:], output.GetData()) {
				t.Fatalf("wrong bytes at %d", *at)
			}
			*at += len(output.GetData())
			return message.GetResult() != nil
		}
		for range rapid.IntRange(0, 40).Draw(t, "steps") {
			if stream := rapid.IntRange(0, 2).Draw(t, "stream"); stream > 0 {
				size := rapid.SampledFrom([]int{1, 1000, 64 << 10, outboxBytes / 2}).Draw(t, "size")
				box.write(errandv1.Stream(stream), source[written[stream]:][:size])
				written[stream] += size
			} else if len(box.queue) > 0 {
				take()
			}
			if box.holdsOver(outboxBytes) {
				t.Fatal("the outbox is over its bound")
			}
		}
		box.finish(&errandv1.Result{})
		for last := false; !last; {
			last = take()
		}
		if read != written || !running {
			t.Fatalf("wrote %v, accounted for %v, running: %v", written, read, running)
		}
	})
}

func TestOutboxGivesUpOnAReaderOnce(t *testing.T) {
	box := newOutbox()
	box.write(errandv1.Stream_STREAM_STDOUT, make([]byte, outboxBytes/2))
	if box.lagging {
		t.Fatal("gave up while there was room")
	}
	box.write(errandv1.Stream_STREAM_STDOUT, make([]byte, outboxBytes))
	if !box.lagging || box.take().GetOutput().GetSkipped() == 0 {
		t.Error("nothing was skipped")
	}
}

func TestSlowWatcherKeepsTheLatestEvents(t *testing.T) {
	var a eventHub
	session := &app.Session{}
	slow, leaveSlow := a.subscribe(session)
	quick, leaveQuick := a.subscribe(session)
	var seen []*event
	for range eventBacklog + 5 {
		a.publish(session, func() *event { return &event{} })
		events, _ := a.take(session, quick)
		seen = append(seen, events...)
	}
	kept, _ := a.take(session, slow)
	if len(kept) != eventBacklog || kept[0].GetMissed() != 5 || kept[1] != seen[6] {
		t.Errorf("%d events were kept, after %d missed", len(kept), kept[0].GetMissed())
	}
	if len(seen) != eventBacklog+5 || seen[5].GetMissed() != 0 {
		t.Error("the quick watcher was affected")
	}
	leaveSlow()
	leaveQuick()
	if len(a.watchers) > 0 {
		t.Error("a session is remembered after its watchers have left")
	}
}
