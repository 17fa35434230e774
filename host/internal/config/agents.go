package config

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

const maxNameLength = 64

func (d *decoder) agents(blocks []*hclsyntax.Block) []Agent {
	if len(blocks) == 0 {
		return []Agent{{
			Name:         DefaultAgent,
			Capabilities: DefaultCapabilities(),
			Runtime:      RuntimeNative,
			Sandbox:      d.config.Sandbox,
			Implicit:     true,
		}}
	}
	// What a third party's plugin defines is known only once it has been asked.
	onlyStandard := !slices.ContainsFunc(d.config.Plugins, func(p Plugin) bool { return !p.Standard })
	agents := make([]Agent, len(blocks))
	for i, block := range blocks {
		agents[i] = d.agent(block, onlyStandard)
	}
	return agents
}

func (d *decoder) agent(block *hclsyntax.Block, onlyStandard bool) Agent {
	b := d.body(block)
	defer b.finish()
	sandbox := b.single("sandbox")
	agent := Agent{
		Name:              block.Labels[0],
		WorkingDirectory:  b.path("working_directory"),
		Runtime:           RuntimeNative,
		Sandbox:           d.sandbox(sandbox, d.config.Sandbox),
		Range:             block.DefRange(),
		CapabilitiesRange: block.DefRange(),
	}
	if !agent.Sandbox.Enabled {
		d.warnIfForgotten(sandbox)
	}
	if !validAgentName(agent.Name) {
		d.errorf(block.LabelRanges[0], "Invalid agent name",
			"An agent's name has 1 to %d printable characters, with no space at either end.", maxNameLength)
	}
	if runtime, ok := b.text("runtime"); ok {
		agent.Runtime = runtime.text
		if runtimes := []string{RuntimeNative, RuntimeExternal}; !slices.Contains(runtimes, runtime.text) {
			d.errorf(runtime.at, "Unknown runtime", `runtime must be "native" or "external".%s`, DidYouMean(runtime.text, runtimes))
		}
	}
	capabilities, ok := b.list("capabilities")
	if ok {
		agent.CapabilitiesRange = block.Body.Attributes["capabilities"].Expr.Range()
	}
	seen := make(map[string]bool, len(capabilities))
	for _, capability := range capabilities {
		name := capability.text
		switch standard := StandardCapabilities(); {
		case seen[name]:
			d.errorf(capability.at, "Duplicate capability", "%q is already in this list.", name)
		case agent.Runtime == RuntimeExternal && (name == LocalExecution || name == Terminal):
			d.errorf(capability.at, "Capability not open to an external agent",
				`The agent %q has runtime = "external": it brings its own shell and sandbox, and commands that errand ran for it `+
					`would run outside that sandbox. So it cannot be granted %s. Remove the capability, or set runtime = "native".`,
				agent.Name, name)
		case name == "", onlyStandard && !slices.Contains(standard, name):
			d.errorf(capability.at, "Unknown capability", "No plugin defines %q.%s The standard capabilities are: %s.",
				name, DidYouMean(name, standard), strings.Join(standard, ", "))
		}
		seen[name] = true
		agent.Capabilities = append(agent.Capabilities, name)
	}
	return agent
}

func validAgentName(name string) bool {
	return name != "" && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= maxNameLength &&
		!strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}
