package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

// maxServers is how many servers a session keeps. The one used longest ago gives way.
const maxServers = 6

// pool has the servers of all sessions.
type pool struct {
	runner *process.Runner

	mu    sync.Mutex
	slots map[slotKey]*slot
}

type slotKey struct{ session, language, root string }

// slot is the place of one project's server, which serves one call at a time.
type slot struct {
	// turn is full while a call has the slot. It guards server, which may be nil.
	turn   chan struct{}
	server *server
	// users and lastUsed are guarded by the pool's mutex.
	users    int
	lastUsed time.Time
}

// use calls ask with the project's server, once that knows the files as they are
// now. A server that crashes or hangs is stopped, so that the next call gets a new one.
func (s *pool) use(ctx context.Context, call *sdk.Call, p *project, ask func(*query) error) error {
	if !p.installed {
		return sdk.Errorf(sdk.CodeUnavailable, "The language server %s was not found. %s", p.command[0], p.installHint())
	}
	slot, release := s.acquire(slotKey{call.Session.ID, p.name, p.root})
	defer release()
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return &unfinishedError{p.command[0] + " had no turn within " + timeout(call).String() + ". Call again."}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}

	if slot.server != nil && !slot.server.catchUp(call, p) {
		slot.stop()
	}
	if slot.server == nil {
		started, err := startServer(ctx, s.runner, call, p)
		if err != nil {
			return err
		}
		slot.server = started
	}
	began := time.Now()
	err := slot.server.serve(ctx, call, p, ask)
	keep, err := slot.server.explain(ctx, call, p, began, err)
	if !keep {
		slot.stop()
	}
	return err
}

// explain turns what went wrong into an error for the caller, and says whether
// the server is still of use.
func (s *server) explain(ctx context.Context, call *sdk.Call, p *project, began time.Time, err error) (keep bool, _ error) {
	name := p.command[0]
	_, isOurs := errors.AsType[*sdk.Error](err)
	_, isRefusal := errors.AsType[*client.Refusal](err)
	timedOut := errors.Is(ctx.Err(), context.DeadlineExceeded)
	switch {
	case err == nil || isOurs:
		return s.initialized, err
	case isRefusal && s.initialized:
		return true, sdk.Errorf(sdk.CodeInvalidArgument, "%s says: %v", name, err)
	case timedOut && s.initialized && s.client.BusySince(began):
		return true, &unfinishedError{name + " is still working after " + timeout(call).String() + ". Call again."}
	case timedOut:
		return false, &unfinishedError{name + " did not finish within " + timeout(call).String() + " and was stopped. The next call starts it again."}
	case ctx.Err() != nil:
		return s.initialized, ctx.Err()
	case !s.initialized:
		return false, sdk.Errorf(sdk.CodeUnavailable, "The language server %s did not start: %s\n%s", name, s.lastWords(call, err), p.installHint())
	}
	return false, sdk.Errorf(sdk.CodeUnavailable, "The language server %s failed, and the next call starts it again: %s", name, s.lastWords(call, err))
}

// unfinishedError says that a server ran out of time.
type unfinishedError struct{ message string }

func (e *unfinishedError) Error() string { return "The language server " + e.message }

// Unwrap gives the error its code.
func (e *unfinishedError) Unwrap() error { return &sdk.Error{Code: sdk.CodeUnavailable} }

// acquire returns a slot, which is not given up before release is called.
func (s *pool) acquire(key slotKey) (_ *slot, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wanted := s.slots[key]
	if wanted == nil {
		s.makeRoom(key.session)
		wanted = &slot{turn: make(chan struct{}, 1)}
		s.slots[key] = wanted
	}
	wanted.users++
	return wanted, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		wanted.users--
		wanted.lastUsed = time.Now()
	}
}

func (s *pool) makeRoom(session string) {
	var idle []slotKey
	for key, slot := range s.slots {
		if key.session == session && slot.users == 0 {
			idle = append(idle, key)
		}
	}
	slices.SortFunc(idle, func(a, b slotKey) int { return s.slots[b].lastUsed.Compare(s.slots[a].lastUsed) })
	for _, key := range idle[min(len(idle), maxServers-1):] {
		go s.slots[key].stop()
		delete(s.slots, key)
	}
}

func (s *slot) stop() {
	if s.server != nil {
		s.server.process.Close()
		s.server = nil
	}
}

func (s *pool) endSession(ctx context.Context, session string) {
	s.mu.Lock()
	maps.DeleteFunc(s.slots, func(key slotKey, _ *slot) bool { return key.session == session })
	s.mu.Unlock()
	s.runner.EndSession(ctx, session)
}
