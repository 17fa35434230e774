package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// Sandbox is a `sandbox` block.
type Sandbox struct {
	Enabled bool
	// Writable and Hidden are absolute. A relative path in ReadOnly or Visible
	// starts at the workspace.
	Writable, Hidden  []string
	ReadOnly, Visible []string
	Network           Network
	// Outside are the commands that run outside the sandbox.
	Outside []RunPattern
	// Range is the place of `enabled`.
	Range hcl.Range
}

// Network says what sandboxed commands may connect to.
type Network int

// The values of the `network` setting: false, "policy" and true.
const (
	NetworkOff Network = iota
	NetworkPolicy
	NetworkOpen
)

// RunPattern is a command pattern, and its text.
type RunPattern struct {
	*pattern.Run
	Text string
}

// decodeSandbox starts from outer, so that an agent's block that only opens the
// network does not switch the sandbox off or uncover what is hidden.
func decodeSandbox(b *hclblock.Block, outer Sandbox) Sandbox {
	s := Sandbox{
		Enabled:  b.Bool("enabled", outer.Enabled),
		Writable: b.AbsPaths("writable", outer.Writable),
		Hidden:   b.AbsPaths("hidden", outer.Hidden),
		ReadOnly: decodeWorkspacePaths(b, "read_only", outer.ReadOnly),
		Visible:  decodeWorkspacePaths(b, "visible", outer.Visible),
		Network:  decodeNetwork(b, outer.Network),
		Outside:  decodeOutside(b, outer.Outside),
		Range:    outer.Range,
	}
	if b.Has("enabled") {
		s.Range = b.RangeOf("enabled")
	}
	return s
}

func decodeWorkspacePaths(b *hclblock.Block, name string, fallback []string) []string {
	items := b.List(name)
	if items == nil {
		return fallback
	}
	paths := make([]string, len(items))
	for i, item := range items {
		// Taken as a name, a pattern would guard nothing and say nothing.
		if strings.Contains(item.Value, "*") {
			b.Errorf(item.Range, "Not a path", "%s takes paths, not patterns. A folder's path covers all that is in it.", name)
		}
		paths[i] = b.CleanPath(item)
	}
	return paths
}

func decodeNetwork(b *hclblock.Block, fallback Network) Network {
	switch b.BoolOr("network", "policy") {
	case "false":
		return NetworkOff
	case "policy":
		return NetworkPolicy
	case "true":
		return NetworkOpen
	}
	return fallback
}

func decodeOutside(b *hclblock.Block, fallback []RunPattern) []RunPattern {
	items := b.List("outside")
	if items == nil {
		return fallback
	}
	var patterns []RunPattern
	for _, item := range items {
		run, err := pattern.ParseRun(item.Value, b.Home)
		if err != nil {
			b.Errorf(item.Range, "Invalid pattern", "%.80q is not a command pattern: %v.", item.Value, err)
			continue
		}
		patterns = append(patterns, RunPattern{Run: run, Text: item.Value})
	}
	return patterns
}

func (s Sandbox) json() object {
	var network any = s.Network == NetworkOpen
	if s.Network == NetworkPolicy {
		network = "policy"
	}
	var outside []string
	for _, p := range s.Outside {
		outside = append(outside, p.Text)
	}
	return object{
		"enabled":   s.Enabled,
		"writable":  array(s.Writable),
		"hidden":    array(s.Hidden),
		"read_only": array(s.ReadOnly),
		"visible":   array(s.Visible),
		"network":   network,
		"outside":   array(outside),
	}
}

// warnOfUnusedSandbox is called for a block that confines no agent. It warns
// unless the block is empty or says itself that the sandbox is off.
func warnOfUnusedSandbox(b *hclblock.Block) {
	if !b.Empty() && !b.Has("enabled") {
		b.Warn(b.Range, "Sandbox is off", "These settings have no effect without enabled = true.")
	}
}
