package edit

import (
	"fmt"
	"slices"

	"github.com/errand/errand/host/internal/config"
)

// Agent says what to change about an agent. A nil field changes nothing, and
// an empty string removes the setting.
type Agent struct {
	// WorkingDirectory is written as given, so a relative one starts at the file's folder.
	WorkingDirectory *string
	Runtime          *string
	// Capabilities, if not nil, are all that the agent is to hold before Add and Remove.
	Capabilities []string
	Add, Remove  []string
}

// CreateAgent adds an agent block.
func CreateAgent(name string, agent Agent) Change {
	return func(d *document) error {
		at := address{{"agent", name}}
		block, err := d.find(at)
		if err != nil {
			return err
		}
		if block != nil {
			return fmt.Errorf("the agent %q already exists (%s:%d): `errand agent update` changes it", name, d.path, block.TypeRange.Start.Line)
		}
		if err := d.set(at, "capabilities", "[]"); err != nil {
			return err
		}
		if err := d.updateAgent(at, agent); err != nil {
			return err
		}
		return d.align(at)
	}
}

// UpdateAgent changes an agent. The built-in `default` gets a block of its own.
func UpdateAgent(name string, agent Agent) Change {
	return func(d *document) error {
		at, err := d.agent(name)
		if err != nil {
			return err
		}
		return d.updateAgent(at, agent)
	}
}

// DeleteAgent removes an agent block. The last one gives way to a `default` with no
// capabilities, since with no block at all the built-in agent could read and search.
func DeleteAgent(name string) Change {
	return func(d *document) error {
		names, err := d.agentNames()
		if err != nil {
			return err
		}
		if len(names) == 0 && name == config.DefaultAgent {
			return fmt.Errorf("the agent %q is built in and has no block to delete: it goes once another agent is created", name)
		}
		block, err := d.find(address{{"agent", name}})
		if err != nil {
			return err
		}
		if block == nil {
			return d.noSuchAgent(name, names)
		}
		d.removeBlock(block)
		if len(names) == 1 {
			return CreateAgent(config.DefaultAgent, Agent{})(d)
		}
		return nil
	}
}

func (d *document) updateAgent(at address, agent Agent) error {
	const capabilities = "capabilities"
	held, err := d.list(at, capabilities)
	if err != nil {
		return err
	}
	known := slices.Concat(items(held), config.StandardCapabilities())
	for _, name := range agent.Remove {
		if slices.Contains(agent.Add, name) {
			return fmt.Errorf("the capability %q is both added and removed: choose one", name)
		}
		// A misspelling here would leave the agent with what the operator believes gone.
		if !slices.Contains(known, name) {
			return fmt.Errorf("the agent %q has no capability %q.%s", at[0][1], name, config.DidYouMean(name, known))
		}
	}
	for _, name := range slices.Concat(agent.Capabilities, agent.Add) {
		if err := d.addItem(at, capabilities, name); err != nil {
			return err
		}
	}
	err = d.removeItems(at, capabilities, func(name string) bool {
		unlisted := agent.Capabilities != nil && !slices.Contains(agent.Capabilities, name) && !slices.Contains(agent.Add, name)
		return unlisted || slices.Contains(agent.Remove, name)
	})
	if err == nil && agent.WorkingDirectory != nil {
		err = d.setText(at, "working_directory", *agent.WorkingDirectory)
	}
	if err == nil && agent.Runtime != nil {
		err = d.setText(at, "runtime", *agent.Runtime)
	}
	return err
}

// agent returns the address of an agent, after writing out the built-in one if that is meant.
func (d *document) agent(name string) (address, error) {
	at := address{{"agent", name}}
	names, err := d.agentNames()
	switch {
	case err != nil, slices.Contains(names, name):
		return at, err
	case len(names) == 0 && name == config.DefaultAgent:
		return at, CreateAgent(name, Agent{Add: config.DefaultCapabilities()})(d)
	}
	return nil, d.noSuchAgent(name, names)
}

func (d *document) agentNames() ([]string, error) {
	body, err := d.parse()
	if err != nil {
		return nil, err
	}
	var names []string
	for _, block := range body.Blocks {
		if block.Type == "agent" {
			names = append(names, block.Labels...)
		}
	}
	return names, nil
}

func (d *document) noSuchAgent(name string, names []string) error {
	if len(names) == 0 {
		names = []string{config.DefaultAgent}
	}
	return config.NoSuchAgent(name, d.path, names)
}
