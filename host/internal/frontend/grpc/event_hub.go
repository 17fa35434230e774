package grpc

import (
	"slices"
	"sync"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/errand/errand/host/internal/app"
	errandv1 "github.com/errand/errand/proto/errand/v1"
)

// eventBacklog is how many events wait for one watcher.
const eventBacklog = 1024

type event = errandv1.WatchSessionResponse

// eventHub passes the events of sessions to their watchers. It never waits for a slow one.
type eventHub struct {
	mu       sync.Mutex
	watchers map[*app.Session][]*watcher
	calls    map[*app.Session]int // the number of calls that have yet to publish their end
}

// watcher holds the latest events that one stream has yet to send.
type watcher struct {
	// ready is signaled when there may be something to take.
	ready chan struct{}

	// The hub's lock guards these.
	queue  []*event
	missed int64
}

func (h *eventHub) subscribe(session *app.Session) (_ *watcher, unsubscribe func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = map[*app.Session][]*watcher{}
	}
	w := &watcher{ready: make(chan struct{}, 1)}
	h.watchers[session] = append(h.watchers[session], w)
	return w, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.watchers[session] = slices.DeleteFunc(h.watchers[session], func(other *watcher) bool { return other == w })
		if len(h.watchers[session]) == 0 {
			delete(h.watchers, session)
		}
	}
}

// trackCall keeps the watchers of a closing session subscribed until ended is called.
func (h *eventHub) trackCall(session *app.Session) (ended func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.calls == nil {
		h.calls = map[*app.Session]int{}
	}
	h.calls[session]++
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.calls[session]--
		if h.calls[session] == 0 {
			delete(h.calls, session)
			for _, w := range h.watchers[session] {
				notify(w.ready)
			}
		}
	}
}

// publish makes the event only if someone watches.
func (h *eventHub) publish(session *app.Session, makeEvent func() *event) {
	h.mu.Lock()
	watched := len(h.watchers[session]) > 0
	h.mu.Unlock()
	if !watched {
		return
	}
	e := makeEvent()
	h.mu.Lock()
	defer h.mu.Unlock()
	e.Time = timestamppb.Now()
	for _, w := range h.watchers[session] {
		if len(w.queue) == eventBacklog {
			w.queue = w.queue[1:]
			w.missed++
		}
		w.queue = append(w.queue, e)
		notify(w.ready)
	}
}

// take returns a watcher's events, and whether a call under way will add more.
func (h *eventHub) take(session *app.Session, w *watcher) (events []*event, more bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	events, w.queue = w.queue, nil
	if w.missed > 0 {
		// The count goes on a copy, since other watchers share the event.
		events[0] = &event{Time: events[0].GetTime(), Event: events[0].GetEvent(), Missed: w.missed}
		w.missed = 0
	}
	return events, h.calls[session] > 0
}
