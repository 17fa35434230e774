package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/sdk"
)

// How long a plugin that has never described itself may hold up others. A call
// waits at all only to learn whether the newcomer claims the same name.
const (
	callWait = time.Second
	listWait = 5 * time.Second
	fullWait = 2 * pluginconn.DefaultTimeout
)

// catalog is every tool that is known under one configuration.
type catalog struct {
	generation int64 // of the descriptions that it was made from
	plugins    []launcher.Described
	tools      []*tool // in the order of their plugins
	byName     map[string]*tool
	conflicts  map[string]nameConflict
	failures   []error // of plugins whose tools are not known
	lastOffer  atomic.Pointer[offer]
}

// nameConflict is two claims to one tool name. Neither gets it.
type nameConflict struct{ first, second *tool }

func (c nameConflict) Error() string {
	owner := func(t *tool) string {
		if t.plugin == nil {
			return "errand itself"
		}
		return fmt.Sprintf("the plugin %q", t.plugin.Name)
	}
	return fmt.Sprintf("both %s and %s have a tool named %q; switch one off with `enabled = false` in its block",
		owner(c.first), owner(c.second), c.first.GetName())
}

// catalog returns the known tools. It is not cached while any plugin's tools are
// unknown, so that the next use tries that plugin again.
func (v *configVersion) catalog(ctx context.Context, wait time.Duration) *catalog {
	generation := v.host.descriptions.Load()
	cached := v.cached.Load()
	if cached != nil && cached.generation == generation {
		return cached
	}
	c := &catalog{generation: generation, plugins: v.plugins.Describe(ctx, wait), byName: map[string]*tool{}, conflicts: map[string]nameConflict{}}
	for _, p := range c.plugins {
		if p.Err != nil {
			c.failures = append(c.failures, p.Err)
		}
		for _, described := range p.Description.GetTools() {
			c.add(newPluginTool(p.Plugin, described))
		}
	}
	for _, t := range v.host.builtinTools() {
		c.add(t)
	}
	if len(c.failures) == 0 && ctx.Err() == nil {
		v.cached.Store(c)
	}
	return c
}

func (c *catalog) add(t *tool) {
	c.tools = append(c.tools, t)
	other := c.byName[t.GetName()]
	switch {
	case other == nil || !other.enabled():
		c.byName[t.GetName()] = t
	case t.enabled():
		c.conflicts[t.GetName()] = nameConflict{other, t}
	}
}

// findTool returns the tool of that name, whether or not it is offered.
func (v *configVersion) findTool(ctx context.Context, name string) (*tool, error) {
	c := v.catalog(ctx, callWait)
	if c.byName[name] == nil && errors.Is(errors.Join(c.failures...), launcher.ErrStarting) {
		c = v.catalog(ctx, fullWait)
	}
	if conflict, ok := c.conflicts[name]; ok {
		return nil, notRun(conflict)
	}
	if t := c.byName[name]; t != nil {
		return t, nil
	}
	return nil, c.unknownTool(name)
}

// unknownTool explains a name that no plugin is known to have.
func (c *catalog) unknownTool(name string) error {
	message := fmt.Sprintf("There is no tool %q.%s", plaintext.Clip(name, 80), config.DidYouMean(name, slices.Sorted(maps.Keys(c.byName))))
	if len(c.failures) > 0 {
		causes := strings.ReplaceAll(errors.Join(c.failures...).Error(), "\n", "; ")
		return sdk.Errorf(sdk.CodeUnavailable, "%s It may belong to a plugin that is down: %s.", message, causes)
	}
	for _, p := range c.plugins {
		if !p.Enabled && p.Description == nil && p.Binary != "" {
			return sdk.Errorf(sdk.CodeDisabled, "%s It may belong to the plugin %q, which is switched off at %s:%d.",
				message, p.Name, p.Range.Filename, p.Range.Start.Line)
		}
	}
	return sdk.Errorf(sdk.CodeNotFound, "%s List the tools to see what is on offer.", message)
}
