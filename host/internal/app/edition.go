package app

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
)

// edition is one version of the configuration, with its plugins. A call keeps
// the edition that judged it, whatever happens to the file meanwhile.
type edition struct {
	host   *Host
	config *config.Config
	roster *launcher.Roster
	cached atomic.Pointer[catalog]
}

// inForce is the edition that new calls get.
type inForce struct {
	*edition
	// seen is the latest configuration, and problem why it is not the edition's.
	seen    *config.Config
	problem error
}

// current returns the edition in force, after catching up with the file.
func (h *Host) current() *edition {
	if f := h.inForce.Load(); f.seen == h.latest() && !f.roster.Stale() {
		return f.edition
	}
	h.editing.Lock()
	defer h.editing.Unlock()
	f, cfg := *h.inForce.Load(), h.latest()
	if f.seen != cfg {
		f.seen = cfg
		roster := h.plugins.Survey(cfg)
		if f.problem = checkSettings(roster); f.problem != nil {
			brief, _ := errors.AsType[*config.Error](f.problem)
			h.log.Warn("the changed configuration is not in force; the last good one is", "problem", brief.Brief())
		} else {
			f.edition = h.apply(roster)
		}
	}
	if f.roster.Stale() {
		f.edition = h.apply(h.plugins.Survey(f.config))
	}
	h.inForce.Store(&f)
	h.announce()
	return f.edition
}

func (h *Host) latest() *config.Config {
	if h.follower == nil {
		return h.fixed
	}
	return h.follower.Current()
}

// checkSettings returns a *config.Error if a plugin's settings do not fit its schema.
func checkSettings(roster *launcher.Roster) error {
	var diags hcl.Diagnostics
	for _, p := range roster.Plugins {
		if p.Enabled && p.Settings != nil {
			alone := launcher.Roster{Config: roster.Config, Plugins: []*launcher.Plugin{p}}
			diags = append(diags, alone.Describe(context.Background(), listingPatience)[0].CheckSettings()...)
		}
	}
	return roster.Config.Refuse(diags)
}

func (h *Host) apply(roster *launcher.Roster) *edition {
	h.plugins.Apply(roster)
	h.turns.setLimit(roster.Config.Execution.MaxConcurrent)
	return &edition{host: h, config: roster.Config, roster: roster}
}

// Config returns the configuration in force.
func (h *Host) Config() *config.Config { return h.current().config }

// ConfigProblem tells why the configuration in force is not the file's, or
// returns nil.
func (h *Host) ConfigProblem() error {
	h.current()
	if h.follower != nil && h.follower.Problem() != nil {
		return h.follower.Problem()
	}
	return h.inForce.Load().problem
}

// Changes returns a channel that receives after the configuration or a plugin's
// tools have changed, until ctx ends. One receipt may stand for many changes.
func (h *Host) Changes(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	h.watchers.Store(changed, nil)
	context.AfterFunc(ctx, func() { h.watchers.Delete(changed) })
	if h.follower != nil {
		h.watchFile.Do(func() { h.follower.Watch(func() { h.current() }) })
	}
	return changed
}

func (h *Host) announce() {
	for changed := range h.watchers.Range {
		select {
		case changed.(chan struct{}) <- struct{}{}:
		default:
		}
	}
}
