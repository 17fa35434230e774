package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/plaintext"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// view is what one edition of the configuration means for one session.
type view struct {
	edition *edition
	// agent is the configured one, which for a helper is its first creator.
	agent        *config.Agent
	helper       *helper
	session      sdk.Session
	sessionProto *pluginv1.Session
	execution    *pluginv1.Execution
	judge        *policy.Judge
}

// currentView returns the session's view of the configuration in force.
func (s *Session) currentView() (*view, error) {
	e, last := s.host.current(), s.lastView.Load()
	if last != nil && last.edition == e {
		return last, nil
	}
	// A session stays with its agent when others are added. The built-in one
	// gives way to the first that is written down.
	name := s.asked.Agent
	if last != nil && !last.agent.Implicit {
		name = last.agent.Name
	}
	agent, err := e.config.Agent(name)
	if err != nil {
		return nil, &sdk.Error{Code: sdk.CodeNotGranted, Message: err.Error()}
	}
	workspace, err := resolveWorkspace(s.asked.Workspace, agent)
	if err != nil {
		return nil, err
	}
	v := &view{edition: e, agent: agent, helper: s.helper, session: sdk.Session{ID: s.id, Agent: agent.Name, Workspace: workspace}}
	if s.helper != nil {
		v.session.Agent = s.helper.name
	}
	v.sessionProto = &pluginv1.Session{Id: s.id, Agent: v.session.Agent, Workspace: []byte(workspace)}
	protected := e.roster.Protected()
	v.execution = convert.ExecutionToProto(execution(e.config.Execution, agent.Sandbox, s.host.stateDir, protected))
	v.judge = e.config.Policy.For(policy.Scope{
		Agent: agent.Name, Workspace: workspace, Home: e.config.Home, StateDir: s.host.stateDir, Protected: protected,
	})
	s.lastView.Store(v)
	return v, nil
}

func resolveWorkspace(asked string, agent *config.Agent) (string, error) {
	dir, err := config.Abs(cmp.Or(asked, agent.WorkingDirectory, "."))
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

func execution(limits config.Execution, sandbox config.Sandbox, stateDir string, protected []string) sdk.Execution {
	e := sdk.Execution{Timeout: limits.Timeout, OutputBytes: limits.OutputBytes}
	if sandbox.Enabled {
		e.Sandbox = &sdk.Sandbox{
			Writable: sandbox.Writable, Hidden: append(slices.Clone(sandbox.Hidden), stateDir), Protected: protected, Network: sandbox.Network,
		}
	}
	return e
}

func (v *view) holds(capability string) bool {
	return v.agent.Has(capability) && (v.helper == nil || slices.Contains(v.helper.capabilities, capability))
}

// offers returns nil if the agent may call the tool, and else says what is
// missing and how the operator supplies it.
func (v *view) offers(t *tool) error {
	switchedOff := t.GetRunsCommands() && !v.edition.config.Execution.Enabled
	switch {
	case !t.enabled():
		return sdk.Errorf(sdk.CodeDisabled, "The plugin %q, which has %s, is switched off. The operator can set `enabled = true` at %s:%d.",
			t.plugin.Name, t.GetName(), t.plugin.Range.Filename, t.plugin.Range.Start.Line)
	case switchedOff:
		message := "Local commands are switched off. The operator can switch them on with `errand config set execution.enabled true`."
		if !v.holds(t.capability) {
			message += " " + v.lacks(t)
		}
		return &sdk.Error{Code: sdk.CodeDisabled, Message: message}
	case !v.holds(t.capability) || t.GetRunsCommands() && v.helper != nil:
		return &sdk.Error{Code: sdk.CodeNotGranted, Message: v.lacks(t)}
	}
	return nil
}

func (v *view) lacks(t *tool) string {
	switch {
	case v.helper != nil && t.GetRunsCommands():
		return fmt.Sprintf("The agent %q is a helper, and helpers never run commands. Leave that to its creator.", v.session.Agent)
	case v.helper != nil:
		return fmt.Sprintf("The helper agent %q lacks the capability %s, which %s needs. Leave that to its creator.", v.session.Agent, t.capability, t.GetName())
	case v.agent.Runtime == config.RuntimeExternal && t.GetRunsCommands():
		return fmt.Sprintf("The agent %q is external: it brings its own shell and sandbox, and runs its commands there.", v.agent.Name)
	}
	return fmt.Sprintf("The agent %q lacks the capability %s, which %s needs. The operator can grant it with `errand agent update %s --add-builtin-tool %s`.",
		v.agent.Name, t.capability, t.GetName(), plaintext.ShellWord(v.agent.Name), plaintext.ShellWord(t.capability))
}
