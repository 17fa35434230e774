package app

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/sdk"
)

// How long a plugin that has never described itself may hold up others. A call
// waits at all only to learn whether the newcomer claims the same name.
const (
	callPatience    = time.Second
	listingPatience = 5 * time.Second
	fullPatience    = 2 * pluginconn.DefaultTimeout
)

// catalog is every tool that is known under one configuration.
type catalog struct {
	generation int64 // of the descriptions that it was made from
	plugins    []launcher.Described
	tools      []*tool // in the order of their plugins
	byName     map[string]*tool
	clashes    map[string]clash
	failures   []error // of plugins whose tools are not known
}

// clash is two claims to one tool name. Neither gets it.
type clash struct{ first, second *tool }

func (c clash) Error() string {
	owner := func(t *tool) string {
		if t.plugin == nil {
			return "errand itself"
		}
		return fmt.Sprintf("the plugin %q", t.plugin.Name)
	}
	return fmt.Sprintf("both %s and %s have a tool named %q; switch one off with `enabled = false` in its block",
		owner(c.first), owner(c.second), c.first.GetName())
}

// catalog is remade on each use for as long as a plugin's tools are unknown,
// which is what gets that plugin tried again.
func (e *edition) catalog(ctx context.Context, patience time.Duration) *catalog {
	generation := e.host.descriptions.Load()
	if c := e.cached.Load(); c != nil && c.generation == generation {
		return c
	}
	c := &catalog{generation: generation, plugins: e.roster.Describe(ctx, patience), byName: map[string]*tool{}, clashes: map[string]clash{}}
	for _, p := range c.plugins {
		if p.Err != nil {
			c.failures = append(c.failures, p.Err)
		}
		for _, described := range p.Description.GetTools() {
			c.add(pluginTool(p.Plugin, described))
		}
	}
	for _, t := range e.host.ownTools() {
		c.add(t)
	}
	if len(c.failures) == 0 && ctx.Err() == nil {
		e.cached.Store(c)
	}
	return c
}

func (c *catalog) add(t *tool) {
	c.tools = append(c.tools, t)
	switch other := c.byName[t.GetName()]; {
	case other == nil || !other.enabled():
		c.byName[t.GetName()] = t
	case t.enabled():
		c.clashes[t.GetName()] = clash{other, t}
	}
}

func (t *tool) enabled() bool { return t.plugin == nil || t.plugin.Enabled }

// find returns the tool of that name, whether or not it is offered.
func (e *edition) find(ctx context.Context, name string) (*tool, error) {
	c := e.catalog(ctx, callPatience)
	if c.byName[name] == nil && errors.Is(errors.Join(c.failures...), launcher.ErrStarting) {
		c = e.catalog(ctx, fullPatience)
	}
	if clash, ok := c.clashes[name]; ok {
		return nil, notRun(clash)
	}
	if t := c.byName[name]; t != nil {
		return t, nil
	}
	return nil, c.unknown(name)
}

// unknown explains a name that no plugin is known to have.
func (c *catalog) unknown(name string) error {
	message := fmt.Sprintf("There is no tool %.80q.%s", name, config.DidYouMean(name, slices.Sorted(maps.Keys(c.byName))))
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
