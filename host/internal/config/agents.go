package config

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
)

const maxNameLength = 64

// Agent is an `agent` block.
type Agent struct {
	Name string
	// WorkingDirectory is empty if the agent has none.
	WorkingDirectory string
	Capabilities     []string
	Runtime          string
	// Sandbox is the top-level block, overlaid with the agent's own.
	Sandbox Sandbox
	// Implicit marks the built-in agent of a file that has no agent block.
	Implicit bool

	Range, CapabilitiesRange hcl.Range
}

// Has reports whether the agent holds the capability.
func (a *Agent) Has(capability string) bool {
	return slices.Contains(a.Capabilities, capability)
}

// decodeAgents needs c's sandbox and plugins to have been decoded.
func (c *Config) decodeAgents(blocks []*hclblock.Block) []Agent {
	if len(blocks) == 0 {
		return []Agent{{
			Name:         DefaultAgent,
			Capabilities: DefaultCapabilities(),
			Runtime:      RuntimeNative,
			Sandbox:      c.Sandbox,
			Implicit:     true,
		}}
	}
	// What a third party's plugin defines is known only once it has been asked.
	onlyStandard := !slices.ContainsFunc(c.Plugins, func(p Plugin) bool { return !p.Standard })
	agents := make([]Agent, len(blocks))
	for i, block := range blocks {
		agents[i] = decodeAgent(block, c.Sandbox, onlyStandard)
	}
	return agents
}

func decodeAgent(b *hclblock.Block, outer Sandbox, onlyStandard bool) Agent {
	sandbox := b.Single("sandbox")
	agent := Agent{
		Name:              b.Name,
		WorkingDirectory:  b.AbsPath("working_directory"),
		Runtime:           b.OneOf("runtime", RuntimeNative, RuntimeNative, RuntimeExternal),
		Sandbox:           decodeSandbox(sandbox, outer),
		Range:             b.Range,
		CapabilitiesRange: b.RangeOf("capabilities"),
	}
	agent.Capabilities = decodeCapabilities(b, agent.Runtime, onlyStandard)
	if !agent.Sandbox.Enabled {
		warnOfUnusedSandbox(sandbox)
	}
	if !validAgentName(agent.Name) {
		b.Errorf(b.NameRange, "Invalid agent name",
			"An agent's name has 1 to %d printable characters, with no space at either end.", maxNameLength)
	}
	return agent
}

// MarshalJSON gives the agent's settings in force.
func (a Agent) MarshalJSON() ([]byte, error) {
	return json.Marshal(object{
		"name":              a.Name,
		"capabilities":      array(a.Capabilities),
		"working_directory": orNull(a.WorkingDirectory),
		"runtime":           a.Runtime,
		"sandbox":           a.Sandbox.json(),
		"built_in":          a.Implicit,
	})
}

func decodeCapabilities(b *hclblock.Block, runtime string, onlyStandard bool) []string {
	var names []string
	seen := map[string]bool{}
	standard := StandardCapabilities()
	for _, capability := range b.List("capabilities") {
		name := capability.Value
		switch {
		case seen[name]:
			b.Errorf(capability.Range, "Duplicate capability", "%q is already in this list.", name)
		case runtime == RuntimeExternal && (name == LocalExecution || name == Terminal):
			b.Errorf(capability.Range, "Capability not open to an external agent",
				`The agent %q has runtime = "external": it brings its own shell and sandbox, and commands that errand ran for it `+
					`would run outside that sandbox. So it cannot be granted %s. Remove the capability, or set runtime = "native".`,
				b.Name, name)
		case name == "", onlyStandard && !slices.Contains(standard, name):
			b.Errorf(capability.Range, "Unknown capability", "No plugin defines %q.%s The standard capabilities are: %s.",
				name, DidYouMean(name, standard), strings.Join(standard, ", "))
		}
		seen[name] = true
		names = append(names, name)
	}
	return names
}

func validAgentName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= maxNameLength &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}
