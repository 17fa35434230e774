// Package config reads the configuration and follows it while a host runs. It
// has three layers: the machine's file, the user's, and a workspace's project
// files. Package edit, below this one, changes the user's file.
//
// Each block has a file of its own. To add a setting, give it a field in the
// block's struct, a line in its decode function and a key in its json method,
// all in that file, and a line in the docs. A new block also needs a
// field in [Config], and a line in Config.decode and in [Config.MarshalJSON].
// The machine's file can fix a setting once it has a line in fixed.go.
package config

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/policy"
)

// DefaultAgent is the agent of a session that names none.
const DefaultAgent = "default"

// The values of [Agent.Runtime].
const (
	// RuntimeNative is an agent that runs its commands through errand.
	RuntimeNative = "native"
	// RuntimeExternal is an agent that brings its own shell and sandbox.
	RuntimeExternal = "external"
)

// The capabilities that the host and the standard plugins define.
const (
	LocalExecution     = "local_execution"
	FileRead           = "file_read"
	FileWrite          = "file_write"
	Search             = "search"
	Terminal           = "terminal"
	CodeIntelligence   = "code_intelligence"
	ResourceManagement = "resource_management"
)

// StandardCapabilities lists the capabilities that need no plugin block.
func StandardCapabilities() []string {
	return []string{LocalExecution, FileRead, FileWrite, Search, Terminal, CodeIntelligence, ResourceManagement}
}

// DefaultCapabilities lists what the built-in agent holds.
func DefaultCapabilities() []string {
	return []string{FileRead, Search}
}

// StandardPlugins lists the plugins that are installed beside errand.
func StandardPlugins() []string {
	return []string{"shell", "fileio", "ripgrep", "approvals", "terminal", "history", "lsp"}
}

// Config is one version of the configuration, with defaults filled in and
// paths made absolute. Path, Source and Version are the user's file's. It is never changed, so it can be shared freely.
type Config struct {
	// Path is the absolute path of the file, whether or not it Exists.
	Path   string
	Exists bool
	// Source is the file as UTF-8 with LF line ends. Ranges point into it.
	Source []byte
	// Version identifies the file's bytes; see [Version].
	Version string
	// Home is the folder that `~` stands for.
	Home string

	Execution   Execution
	Environment Environment
	// Agents are in the file's order. There is at least one.
	Agents []Agent
	// Plugins are in the file's order, followed by the standard ones that have no block.
	Plugins   []Plugin
	Approvals Approvals
	Record    Record
	History   History
	Sandbox   Sandbox
	Policy    *policy.Policy

	// Warnings are the problems that did not keep the file from loading.
	Warnings hcl.Diagnostics

	// written has the place of each setting in the file, by its dotted name.
	written map[string]hcl.Range
	// machine is nil if the machine has no file. overruled has the settings of
	// later layers whose values it did not let stand.
	machine   *machine
	overruled map[string]bool
	projects  []*Project
}

// Agent finds an agent by name. The empty name picks `default`, else the only agent.
func (c *Config) Agent(name string) (*Agent, error) {
	wanted := name
	if name == "" {
		if len(c.Agents) == 1 {
			return &c.Agents[0], nil
		}
		wanted = DefaultAgent
	}
	for i := range c.Agents {
		if c.Agents[i].Name == wanted {
			return &c.Agents[i], nil
		}
	}
	names := c.agentNames()
	if name == "" {
		return nil, fmt.Errorf("%s has several agents (%s) and none is named %q: choose one with --agent",
			c.Path, strings.Join(names, ", "), DefaultAgent)
	}
	return nil, NoSuchAgent(name, c.Path, names)
}

// NoSuchAgent is the error for a name that is not among the agents of the file at path.
func NoSuchAgent(name, path string, names []string) error {
	return fmt.Errorf("there is no agent %q in %s, which has: %s.%s `errand agent create` adds one",
		name, path, strings.Join(names, ", "), DidYouMean(name, names))
}

// Plugin finds a plugin by name.
func (c *Config) Plugin(name string) (*Plugin, error) {
	for i := range c.Plugins {
		if c.Plugins[i].Name == name {
			return &c.Plugins[i], nil
		}
	}
	names := c.pluginNames()
	return nil, fmt.Errorf("there is no plugin %q in %s, which has: %s.%s `errand plugin install` adds one",
		name, c.Path, strings.Join(names, ", "), DidYouMean(name, names))
}

func (c *Config) agentNames() []string {
	names := make([]string, len(c.Agents))
	for i := range c.Agents {
		names[i] = c.Agents[i].Name
	}
	return names
}

func (c *Config) pluginNames() []string {
	names := make([]string, len(c.Plugins))
	for i := range c.Plugins {
		names[i] = c.Plugins[i].Name
	}
	return names
}
