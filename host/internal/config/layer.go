package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// LayerKind says whose a layer's file is.
type LayerKind string

// The kinds of layer, in the order in which they are listed.
const (
	MachineLayer LayerKind = "machine"
	UserLayer    LayerKind = "user"
	ProjectLayer LayerKind = "project"
)

// Layer describes one of the files that make up a configuration.
type Layer struct {
	Kind LayerKind `json:"layer"`
	Path string    `json:"path"`
	// Settings names the settings that the file writes, in force or not.
	Settings []string `json:"settings"`
	// Rules counts the file's own rules that are in force.
	Rules int `json:"rules"`
	// AwaitsTrust marks a project's file of which a part is not in force until `errand trust`.
	AwaitsTrust bool `json:"awaits_trust"`
}

// String says in one line what the layer adds.
func (l Layer) String() string {
	text := fmt.Sprintf("%s: rules in force: %d", l.Path, l.Rules)
	settings := strings.Join(l.Settings, ", ")
	switch {
	case l.AwaitsTrust:
		return text + "; the rest is not trusted"
	case settings == "":
		return text
	case l.Kind == MachineLayer:
		return text + "; fixes " + settings
	}
	return text + "; sets " + settings
}

// Origin is the place where a layer sets a setting.
type Origin struct {
	Kind LayerKind `json:"layer"`
	File string    `json:"file"`
	Line int       `json:"line"`
}

// Layers lists the files that exist and make up c.
func (c *Config) Layers() []Layer {
	layers := []Layer{}
	add := func(kind LayerKind, path string, written map[string]hcl.Range, awaitsTrust bool) {
		layer := Layer{Kind: kind, Path: path, Settings: array(slices.Sorted(maps.Keys(written))), AwaitsTrust: awaitsTrust}
		for _, rule := range c.Policy.Rules {
			if rule.File == path {
				layer.Rules++
			}
		}
		layers = append(layers, layer)
	}
	if c.machine != nil {
		add(MachineLayer, c.machine.config.Path, c.machine.config.written, false)
	}
	if c.Exists {
		add(UserLayer, c.Path, c.written, false)
	}
	for _, p := range c.projects {
		add(ProjectLayer, p.Path, p.written, p.AwaitsTrust())
	}
	return layers
}

// Origins maps each setting that a layer writes to the places that have a say in
// its value. A setting that is not among them has its default.
func (c *Config) Origins() map[string][]Origin {
	origins := map[string][]Origin{}
	add := func(kind LayerKind, places map[string]hcl.Range) {
		for name, place := range places {
			if kind == MachineLayer || !c.overruled[name] {
				origins[name] = append(origins[name], Origin{Kind: kind, File: place.Filename, Line: place.Start.Line})
			}
		}
	}
	if c.machine != nil {
		add(MachineLayer, c.machine.fixed)
	}
	add(UserLayer, c.written)
	for _, p := range c.projects {
		add(ProjectLayer, p.writtenInForce())
	}
	return origins
}

// sources maps the path of each layer's file to its text.
func (c *Config) sources() map[string][]byte {
	sources := map[string][]byte{}
	if c.machine != nil {
		sources[c.machine.config.Path] = c.machine.config.Source
	}
	for _, p := range c.projects {
		sources[p.Path] = p.Source
	}
	sources[c.Path] = c.Source
	return sources
}

// withoutRules leaves the settings of the policy block, and drops those of its rules and tests.
func withoutRules(written map[string]hcl.Range) map[string]hcl.Range {
	maps.DeleteFunc(written, func(name string, _ hcl.Range) bool {
		rest, inPolicy := strings.CutPrefix(name, "policy.")
		return inPolicy && strings.Contains(rest, ".")
	})
	return written
}

// clone returns a copy whose agents and policy can be changed. Lists are still
// shared, so they must be replaced and not appended to.
func (c *Config) clone() *Config {
	copied := *c
	copied.Agents = slices.Clone(c.Agents)
	copied.Policy = new(*c.Policy)
	return &copied
}

// union returns a new list of the items of a, followed by those that only b has.
func union[T comparable](a, b []T) []T {
	all := slices.Clone(a)
	for _, item := range b {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}

// mapPaths returns a copy of a rule in which each path pattern is replaced by what change gives.
func mapPaths(rule *policy.Definition, change func(pattern.Path) []pattern.Path) *policy.Definition {
	changeAll := func(patterns []policy.Pattern) []policy.Pattern {
		patterns = slices.Clone(patterns)
		for i := range patterns {
			var paths []pattern.Path
			for _, path := range patterns[i].Paths {
				paths = append(paths, change(path)...)
			}
			patterns[i].Paths = paths
		}
		return patterns
	}
	changed := *rule
	changed.Patterns = changeAll(rule.Patterns)
	changed.Except = changeAll(rule.Except)
	return &changed
}
