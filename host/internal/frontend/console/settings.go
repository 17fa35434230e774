package console

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/host/internal/operate"
)

// settingsView is the part of the configuration that the pages show. The
// environment and plugins' settings, which may hold secrets, are no part of it.
type settingsView struct {
	Path    string `json:"path"`
	Version string `json:"version"`
	// Values are those of [operate.Settings].
	Values     map[string]string `json:"values"`
	Agents     []config.Agent    `json:"agents"`
	Policy     string            `json:"policy"`
	PolicyLine int               `json:"policy_line"`
	// Fixed names the values that the machine's file has a say in.
	Fixed []string `json:"fixed,omitempty"`
	// AgentWarnings and AgentMentions are by the name of the agent.
	AgentWarnings map[string]string   `json:"agent_warnings"`
	AgentMentions map[string][]string `json:"agent_mentions"`
}

func viewSettings(c *config.Config) settingsView {
	view := settingsView{
		Path: c.Path, Version: c.Version, Values: operate.Settings(c), Fixed: operate.FixedSettings(c),
		Agents: c.Agents, AgentWarnings: map[string]string{}, AgentMentions: operate.AgentMentions(c),
	}
	for _, agent := range c.Agents {
		if warning := operate.AgentWarning(agent); warning != nil {
			view.AgentWarnings[agent.Name] = warning.Detail
		}
	}
	view.Policy, view.PolicyLine = edit.Policy(c)
	return view
}

func (s *Server) settings(*http.Request) (any, error) { return viewSettings(s.host.Config()), nil }

// editBase is part of every change: the version of the file that the page showed.
type editBase struct {
	Version string `json:"version"`
}

// editor changes the file if it is still at base's version, or at any version if base has none.
func (s *Server) editor(base editBase) operate.Editor {
	return operate.Editor{Host: app.Options{ConfigPath: s.host.Config().Path, StateDir: s.host.StateDir()}, Expect: base.Version}
}

var errNoVersion = errors.New("a change must name the version of the file that it is based on")

// commit makes small changes to the file, and returns the settings that it then holds.
func (s *Server) commit(r *http.Request, base editBase, changes ...edit.Change) (any, error) {
	if base.Version == "" {
		return nil, errNoVersion
	}
	return s.viewEdit(s.editor(base).Commit(r.Context(), changes...))
}

func (s *Server) viewEdit(draft *edit.Draft, err error) (any, error) {
	if err == nil {
		return viewSettings(draft.Config), nil
	}
	if problem := s.host.ConfigProblem(); problem != nil && errors.Is(err, edit.ErrChanged) {
		// Loading the page again would not help.
		return nil, errors.New("nothing was saved, because the file has changed and must be mended in an editor first: " + problem.Error())
	}
	return nil, err
}

type settingsBody struct {
	editBase
	// Values leaves out what is not to change.
	Values map[string]string `json:"values"`
}

func (s *Server) changeSettings(r *http.Request, body settingsBody) (any, error) {
	changes, err := operate.SettingChanges(body.Values)
	if err != nil {
		return nil, err
	}
	return s.commit(r, body.editBase, changes...)
}

// sandboxProblem says why the full sandbox does not work on this machine, or is empty.
func sandboxProblem(*http.Request) (any, error) {
	problem := ""
	if err := confine.Available(); err != nil {
		problem = err.Error()
	}
	return problem, nil
}

func (s *Server) offerStarter(*http.Request) (any, error) {
	return operate.OfferStarter(s.host.Config())
}

type starterBody struct {
	Sandbox  bool `json:"sandbox"`
	Commands bool `json:"commands"`
}

func (s *Server) writeStarter(r *http.Request, body starterBody) (any, error) {
	draft, err := s.editor(editBase{}).WriteStarter(r.Context(), body.Sandbox, body.Commands)
	if errors.Is(err, edit.ErrChanged) {
		return nil, errors.New("the starter was not written, because there is a configuration file by now")
	}
	return s.viewEdit(draft, err)
}

func (s *Server) capabilities(r *http.Request) (any, error) {
	return s.host.Capabilities(r.Context()), nil
}

type agentBody struct {
	editBase
	// Action is create, update or delete.
	Action           string   `json:"action"`
	Name             string   `json:"name"`
	WorkingDirectory *string  `json:"working_directory"`
	Add              []string `json:"add"`
	Remove           []string `json:"remove"`
}

func (s *Server) changeAgent(r *http.Request, body agentBody) (any, error) {
	agent := edit.Agent{WorkingDirectory: body.WorkingDirectory, Add: body.Add, Remove: body.Remove}
	switch body.Action {
	case "create":
		return s.commit(r, body.editBase, edit.CreateAgent(body.Name, agent))
	case "update":
		return s.commit(r, body.editBase, edit.UpdateAgent(body.Name, agent))
	case "delete":
		return s.commit(r, body.editBase, edit.DeleteAgent(body.Name))
	}
	return nil, fmt.Errorf("the action %q is not one of create, update and delete", body.Action)
}

func (s *Server) plugins(r *http.Request) (any, error) { return s.host.Plugins(r.Context()), nil }

type pluginBody struct {
	editBase
	Name    string `json:"name"`
	Enabled bool   `json:"enabled"`
}

func (s *Server) switchPlugin(r *http.Request, body pluginBody) (any, error) {
	return s.commit(r, body.editBase, edit.EnablePlugin(body.Name, body.Enabled))
}
