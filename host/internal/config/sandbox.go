package config

import "github.com/errand/errand/host/internal/config/hclblock"

// Sandbox is a `sandbox` block.
type Sandbox struct {
	Enabled          bool
	Writable, Hidden []string
	Network          bool
}

// decodeSandbox starts from outer, so that an agent's block that only opens the
// network does not switch the sandbox off or uncover what is hidden.
func decodeSandbox(b *hclblock.Block, outer Sandbox) Sandbox {
	return Sandbox{
		Enabled:  b.Bool("enabled", outer.Enabled),
		Writable: b.AbsPaths("writable", outer.Writable),
		Hidden:   b.AbsPaths("hidden", outer.Hidden),
		Network:  b.Bool("network", outer.Network),
	}
}

func (s Sandbox) json() object {
	return object{
		"enabled":  s.Enabled,
		"writable": array(s.Writable),
		"hidden":   array(s.Hidden),
		"network":  s.Network,
	}
}

// warnOfUnusedSandbox is called for a block that confines no agent. It warns
// unless the block is empty or says itself that the sandbox is off.
func warnOfUnusedSandbox(b *hclblock.Block) {
	if !b.Empty() && !b.Has("enabled") {
		b.Warn(b.Range, "Sandbox is off", "These settings have no effect without enabled = true.")
	}
}
