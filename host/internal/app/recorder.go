package app

import (
	"time"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
)

// recorder implements [gate.Recorder] on the host's record.
type recorder struct{ host *Host }

func (r recorder) Refuse(row record.Row) error {
	store, err := r.host.Record()
	if err != nil {
		return err
	}
	return store.Refuse(row)
}

func (r recorder) Begin(row record.Row) (gate.Entry, error) {
	store, err := r.host.Record()
	if err != nil {
		return nil, err
	}
	return store.Begin(row)
}

// Record opens the record, or returns the open one. A failure is not
// remembered, so the host recovers when the disk does.
func (h *Host) Record() (*record.Store, error) {
	if store := h.store.Load(); store != nil {
		return store, nil
	}
	h.recordMu.Lock()
	defer h.recordMu.Unlock()
	if store := h.store.Load(); store != nil {
		return store, nil
	}
	if h.ctx.Err() != nil {
		return nil, errClosing
	}
	if h.registration == nil {
		registration, err := state.Register(h.stateDir)
		if err != nil {
			return nil, err
		}
		h.registration = registration
	}
	store, err := record.Open(h.stateDir, record.Options{HostID: h.registration.ID})
	if err != nil {
		return nil, err
	}
	h.store.Store(store)
	if h.fixed == nil { // a draft's limits are not the operator's yet
		h.tasks.Go(func() { h.prune(store) })
	}
	return store, nil
}

// prune keeps the record within its limits for as long as the host lives.
func (h *Host) prune(store *record.Store) {
	for {
		limits := h.reloaded.Load().inForce.config.Record
		err := store.Maintain(h.ctx, record.Limits{RetainDays: limits.RetainDays, MaxBytes: limits.MaxBytes})
		if err != nil && h.ctx.Err() == nil {
			h.log.Warn("the record could not be pruned", "error", err)
		}
		select {
		case <-h.ctx.Done():
			return
		case <-time.After(time.Minute):
		}
	}
}
