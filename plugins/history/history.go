// Package history is the standard plugin that keeps what calls replace, and puts
// it back.
//
// The store holds the last known state of each path that matters. To observe a
// path is to compare it with that state, store the difference, and give the
// change to a call that is running and could have made it. Before a call, all
// that it could change is observed, so earlier changes belong to others; after
// it, the same again. Every host runs a process of this plugin, and since they
// share the states and the list of running calls, each change is found once.
package history

import (
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/internal/timerslack"
	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/sdk"
)

// Main serves the plugin.
func Main() {
	// A host may ask its plugins to use one thread, but a first scan has work for more.
	runtime.SetDefaultGOMAXPROCS()
	timerslack.Restore()
	h := &history{}
	sdk.Serve(sdk.Plugin{
		Name:       "history",
		Version:    buildinfo.Version(),
		History:    h,
		Tools:      []sdk.AnyTool{h.undoCallTool()},
		Configure:  h.configure,
		EndSession: h.endSession,
		Diagnose:   h.diagnose,
		Close:      h.close,
	})
}

// history is one process's share of the work.
type history struct {
	limits atomic.Pointer[sdk.HistoryLimits]

	setUp    sync.Once
	stateDir string
	store    *store.Store
	owner    *owner

	mu         sync.Mutex
	workspaces map[string]*workspace // by root
}

var _ sdk.History = (*history)(nil)

func (h *history) configure(_ context.Context, config *sdk.Config) error {
	h.limits.Store(&config.History)
	h.setUp.Do(func() {
		h.stateDir = resolve(config.StateDir)
		h.store = store.New(filepath.Join(h.stateDir, "history"))
		h.owner = newOwner(h.store.Dir())
		h.workspaces = map[string]*workspace{}
	})
	return nil
}

// lockDir is the one that the file tools use, so that undo takes turns with them.
func (h *history) lockDir() string { return filepath.Join(h.stateDir, "locks") }

// resolve returns a path without links, or as it is if it no longer exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return resolved
	}
	return path
}

// close ends the calls that are open because the host has died.
func (h *history) close() {
	if h.store == nil {
		return
	}
	if calls := h.owner.callIDs(); len(calls) > 0 {
		// The host's commands and writes are being stopped at this same moment. On a
		// busy machine that takes longer, and what changes meanwhile is uncertain.
		time.Sleep(50 * time.Millisecond)
		h.forEachOpen(calls, (*txn).orphan)
		time.Sleep(supervisor.OrphanLifetime)
		h.forEachOpen(calls, func(t *txn, c *call) error {
			if c.hostLives() {
				return nil // it asks the next process to end the call
			}
			return t.endUnasked(c)
		})
	}
	h.store.Close()
	h.owner.close()
}

// forEachOpen ignores failures, after which the next process to use the store ends the calls.
func (h *history) forEachOpen(callIDs []string, do func(*txn, *call) error) {
	for _, id := range callIDs {
		_ = h.updateAsIs(context.Background(), func(t *txn) error {
			c := t.findOpen(sdk.HistoryCall{ID: id})
			if c == nil {
				return nil
			}
			changeset.Recover(t.ctx, h.lockDir())
			return do(t, c)
		})
	}
}

func (h *history) diagnose(ctx context.Context, call *sdk.Call) []sdk.Finding {
	var calls, size int64
	var tooLarge string
	err := h.update(ctx, func(t *txn) error {
		t.Get([]any{&calls}, `SELECT count(*) FROM calls`)
		size = t.ContentBytes()
		tooLarge = t.knownTooLarge(resolve(call.Session.Workspace))
		return nil
	})
	finding := sdk.Finding{Subject: "history"}
	switch {
	case err != nil:
		finding.Detail = err.Error()
		finding.Fix = "Mend that, or remove " + h.store.Dir() + ", after which no earlier call can be undone."
	case tooLarge != "":
		finding.Detail = fmt.Sprintf("what commands change in %s cannot be undone: %s", call.Session.Workspace, tooLarge)
		finding.Fix = "Name its bulky folders in .gitignore, raise history.max_bytes, or choose a smaller workspace."
	default:
		finding.Detail = fmt.Sprintf("%d calls with changes; %s of %s used", calls, bytesText(size), bytesText(h.limits.Load().MaxBytes))
	}
	return []sdk.Finding{finding}
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }
