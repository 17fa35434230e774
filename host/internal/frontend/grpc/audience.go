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

// audience passes the events of sessions to their watchers, and waits for none.
type audience struct {
	mu       sync.Mutex
	watchers map[*app.Session][]*watcher
	calls    map[*app.Session]int // that have yet to publish their end
}

// watcher holds the latest events that one stream has yet to send.
type watcher struct {
	news chan struct{}

	// The audience's lock guards these.
	queue  []*event
	missed int64
}

func (a *audience) join(session *app.Session) (_ *watcher, leave func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.watchers == nil {
		a.watchers = map[*app.Session][]*watcher{}
	}
	w := &watcher{news: make(chan struct{}, 1)}
	a.watchers[session] = append(a.watchers[session], w)
	return w, func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.watchers[session] = slices.DeleteFunc(a.watchers[session], func(other *watcher) bool { return other == w })
		if len(a.watchers[session]) == 0 {
			delete(a.watchers, session)
		}
	}
}

// expect counts a call in, so that the watchers of a closing session stay for its end.
func (a *audience) expect(session *app.Session) (ended func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.calls == nil {
		a.calls = map[*app.Session]int{}
	}
	a.calls[session]++
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		if a.calls[session]--; a.calls[session] == 0 {
			delete(a.calls, session)
			for _, w := range a.watchers[session] {
				nudge(w.news)
			}
		}
	}
}

// publish makes the event only if someone watches.
func (a *audience) publish(session *app.Session, makeEvent func() *event) {
	a.mu.Lock()
	watched := len(a.watchers[session]) > 0
	a.mu.Unlock()
	if !watched {
		return
	}
	e := makeEvent()
	a.mu.Lock()
	defer a.mu.Unlock()
	e.Time = timestamppb.Now()
	for _, w := range a.watchers[session] {
		if len(w.queue) == eventBacklog {
			w.queue = w.queue[1:]
			w.missed++
		}
		w.queue = append(w.queue, e)
		nudge(w.news)
	}
}

// take returns a watcher's events, and whether a call under way will add more.
func (a *audience) take(session *app.Session, w *watcher) (events []*event, more bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	events, w.queue = w.queue, nil
	if w.missed > 0 { // other watchers share the event
		events[0], w.missed = &event{Time: events[0].GetTime(), Event: events[0].GetEvent(), Missed: w.missed}, 0
	}
	return events, a.calls[session] > 0
}
