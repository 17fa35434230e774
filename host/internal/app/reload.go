package app

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
)

// configVersion is one version of the configuration, with its plugins. A call
// keeps the version that judged it, whatever happens to the file meanwhile.
type configVersion struct {
	host    *Host
	config  *config.Config
	plugins *launcher.Set
	cached  atomic.Pointer[catalog]
}

// reloadState is the outcome of the last reload.
type reloadState struct {
	// inForce is the version that new calls get.
	inForce *configVersion
	// newest is the last configuration that was read, and problem why it is not in force.
	newest  *config.Config
	problem error
}

// current returns the version in force, after catching up with the file.
func (h *Host) current() *configVersion {
	state := h.reloaded.Load()
	if state.newest == h.newestConfig() && !state.inForce.plugins.Stale() {
		return state.inForce
	}
	return h.reload()
}

func (h *Host) reload() *configVersion {
	h.reloadMu.Lock()
	defer h.reloadMu.Unlock()
	state := *h.reloaded.Load()
	newest := h.newestConfig()
	if state.newest != newest {
		plugins := h.plugins.Find(newest)
		state.newest = newest
		state.problem = checkSettings(plugins)
		if state.problem == nil {
			state.inForce = h.apply(plugins)
		} else {
			brief, _ := errors.AsType[*config.Error](state.problem)
			h.log.Warn("the changed configuration is not in force; the last good one is", "problem", brief.Brief())
		}
	}
	if state.inForce.plugins.Stale() {
		state.inForce = h.apply(h.plugins.Find(state.inForce.config))
	}
	h.reloaded.Store(&state)
	h.notifyWatchers()
	return state.inForce
}

func (h *Host) newestConfig() *config.Config {
	if h.follower == nil {
		return h.fixed
	}
	return h.follower.Current()
}

// checkSettings returns a *config.Error if a plugin's settings do not fit its schema.
func checkSettings(plugins *launcher.Set) error {
	var diags hcl.Diagnostics
	for _, p := range plugins.Plugins {
		if p.Enabled && p.Settings != nil {
			diags = append(diags, p.Describe(context.Background(), listWait).CheckSettings()...)
		}
	}
	return plugins.Config.Refuse(diags)
}

// apply puts a configuration and its plugins in force.
func (h *Host) apply(plugins *launcher.Set) *configVersion {
	h.plugins.Apply(plugins)
	h.gate.Limiter.SetLimit(plugins.Config.Execution.MaxConcurrent)
	return &configVersion{host: h, config: plugins.Config, plugins: plugins}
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
	return h.reloaded.Load().problem
}

// Changes returns a channel that receives after the configuration or a plugin's
// tools have changed, until ctx ends. Changes in quick succession are sent as one.
func (h *Host) Changes(ctx context.Context) <-chan struct{} {
	changed := make(chan struct{}, 1)
	h.watchers.Store(changed, nil)
	context.AfterFunc(ctx, func() { h.watchers.Delete(changed) })
	if h.follower != nil {
		h.watchFile.Do(func() { h.follower.Watch(func() { h.current() }) })
	}
	return changed
}

func (h *Host) notifyWatchers() {
	for changed := range h.watchers.Range {
		select {
		case changed.(chan struct{}) <- struct{}{}:
		default:
		}
	}
}
