package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/host/internal/connection"
	"github.com/errand/errand/host/internal/direnv"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/plaintext"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// sessionConfig is what one version of the configuration means for one session.
type sessionConfig struct {
	version *configVersion
	// root is the client's folder, or nil before one is chosen.
	root *string
	// connections is the state of the list of connected clients.
	connections filestamp.Stamp
	// settings are the version's, with the state of the workspace's project files.
	settings     *config.Config
	projects     *config.ProjectState
	projectFiles *config.ProjectFollower
	envrc        *direnv.Loader
	// agent is the configured one, which for a helper is its first creator.
	agent        *config.Agent
	helper       *helper
	session      sdk.Session
	sessionProto *pluginv1.Session
	judge        *policy.Judge
	// boundary is nil unless the agent has a sandbox.
	boundary *confine.Boundary
	// execution is worked out for the first command.
	execution func() *pluginv1.Execution
	// variablesKnown is set once the login shell has been asked for its variables.
	variablesKnown atomic.Bool
	// askForVariablesAt is when to try that again after a failure, or nil.
	askForVariablesAt atomic.Pointer[time.Time]
}

// currentConfig returns what the configuration in force means for the session.
func (s *Session) currentConfig() (*sessionConfig, error) {
	version := s.host.current()
	root := s.root.Load()
	last := s.lastConfig.Load()
	connections := connection.Stamp(s.host.stateDir)
	if last != nil && last.version == version && last.root == root && last.connections == connections && last.projects == last.projectFiles.Current() {
		return last, nil
	}
	// A session stays with its agent when others are added. The built-in one
	// gives way to the first that is written down.
	name := s.options.Agent
	if last != nil && !last.agent.Implicit {
		name = last.agent.Name
	}
	agent, err := version.config.Agent(name)
	if err != nil {
		return nil, &sdk.Error{Code: sdk.CodeNotGranted, Message: err.Error()}
	}
	if agent.Implicit && last != nil && !last.agent.Implicit {
		return nil, sdk.Errorf(sdk.CodeNotGranted, "The agent %q was removed from %s. The operator can add it again, or start a new session.",
			name, version.config.Path)
	}
	options := s.options
	if root != nil {
		options.Root = *root
	}
	workspace, err := resolveWorkspace(options, agent)
	if err != nil {
		return nil, err
	}
	c := &sessionConfig{version: version, root: root, connections: connections, agent: agent, helper: s.helper, session: sdk.Session{ID: s.id, Agent: agent.Name, Workspace: workspace}}
	if s.helper != nil {
		c.session.Agent = s.helper.name
	}
	c.sessionProto = &pluginv1.Session{Id: s.id, Agent: c.session.Agent, Workspace: []byte(workspace)}
	c.addProjects(last)
	caller := policy.Caller{
		Agent: agent.Name, Workspace: workspace, Home: version.config.Home, StateDir: s.host.stateDir, Protected: version.plugins.Protected(),
		ProjectFiles: c.projects.Paths, History: s.historyForPolicy(version.config, c.session),
	}
	if err := protectConnections(&caller); err != nil {
		return nil, err
	}
	if agent.Sandbox.Enabled {
		c.boundary = confine.NewBoundary(c.settings, c.agent.Sandbox, caller, s.tempName)
		c.judge = c.boundary.Judge
	} else {
		c.judge = c.settings.Policy.For(caller)
	}
	c.execution = sync.OnceValue(func() *pluginv1.Execution { return c.executionIn(c.boundary) })
	s.lastConfig.Store(c)
	return c, nil
}

func resolveWorkspace(opts SessionOptions, agent *config.Agent) (string, error) {
	asked := opts.Workspace
	dir, err := config.Abs(cmp.Or(asked, agent.WorkingDirectory, opts.Root, "."))
	if err != nil {
		return "", err
	}
	info, err := os.Stat(dir)
	if err == nil && info.IsDir() {
		return filepath.EvalSymlinks(dir)
	}
	what := "the workspace " + dir
	if asked == "" && agent.WorkingDirectory != "" {
		what = fmt.Sprintf("%s, the working_directory of agent %q,", dir, agent.Name)
	}
	switch {
	case err == nil:
		return "", sdk.Errorf(sdk.CodeInvalidArgument, "%s is not a folder; choose another with --workspace", what)
	case errors.Is(err, fs.ErrNotExist):
		return "", sdk.Errorf(sdk.CodeNotFound, "%s does not exist; create it, or choose another with --workspace", what)
	}
	return "", sdk.Errorf(sdk.CodeUnavailable, "%s cannot be used: %v", what, err)
}

// executionIn returns the limits on a command in a sandbox, which may be nil.
func (c *sessionConfig) executionIn(boundary *confine.Boundary) *pluginv1.Execution {
	limits := c.version.config.Execution
	execution := sdk.Execution{Timeout: limits.Timeout, OutputBytes: limits.OutputBytes}
	if own := c.settings.Environment; !own.SameVariables(c.version.config.Environment) {
		execution.Unset = own.Unset
		for name, value := range own.Set {
			execution.Set = append(execution.Set, name+"="+value)
		}
	}
	if boundary != nil {
		execution.Sandbox = boundary.ForPlugins()
	}
	return convert.ExecutionToProto(execution)
}

func (c *sessionConfig) holds(capability string) bool {
	return c.agent.Has(capability) && (c.helper == nil || slices.Contains(c.helper.capabilities, capability))
}

// checkOffered returns nil if the agent may call the tool, and else says what is
// missing and how the operator supplies it.
func (c *sessionConfig) checkOffered(t *tool) error {
	switchedOff := t.GetRunsCommands() && !c.version.config.Execution.Enabled
	switch {
	case !t.enabled():
		return sdk.Errorf(sdk.CodeDisabled, "The plugin %q, which has %s, is switched off. The operator can set `enabled = true` at %s:%d.",
			t.plugin.Name, t.GetName(), t.plugin.Range.Filename, t.plugin.Range.Start.Line)
	case t.plugin != nil && t.plugin.Name == c.version.config.History.Plugin && !c.version.config.History.Enabled:
		return sdk.Errorf(sdk.CodeDisabled, "History is switched off. The operator can switch it on with `errand config set history.enabled true`.")
	case switchedOff:
		message := "Local commands are switched off. The operator can switch them on with `errand config set execution.enabled true`."
		if place, off := c.settings.MachineSwitchesCommandsOff(); off {
			return sdk.Errorf(sdk.CodeDisabled, "Local commands are switched off for every user, at %s:%d.", place.Filename, place.Start.Line)
		}
		if !c.holds(t.capability) {
			message += " " + c.explainMissingCapability(t)
		}
		return &sdk.Error{Code: sdk.CodeDisabled, Message: message}
	case !c.holds(t.capability) || t.GetRunsCommands() && c.helper != nil:
		return &sdk.Error{Code: sdk.CodeNotGranted, Message: c.explainMissingCapability(t)}
	}
	return nil
}

func (c *sessionConfig) explainMissingCapability(t *tool) string {
	switch {
	case c.helper != nil && t.GetRunsCommands():
		return fmt.Sprintf("The agent %q is a helper, and helpers never run commands. Leave that to its creator.", c.session.Agent)
	case c.helper != nil:
		return fmt.Sprintf("The helper agent %q lacks the capability %s, which %s needs. Leave that to its creator.", c.session.Agent, t.capability, t.GetName())
	case c.agent.Runtime == config.RuntimeExternal && t.GetRunsCommands():
		return fmt.Sprintf("The agent %q is external: it brings its own shell and sandbox, and runs its commands there.", c.agent.Name)
	}
	return fmt.Sprintf("The agent %q lacks the capability %s, which %s needs. The operator can grant it with `errand agent update %s --add-builtin-tool %s`.",
		c.agent.Name, t.capability, t.GetName(), plaintext.ShellWord(c.agent.Name), plaintext.ShellWord(t.capability))
}
