package app

import (
	"errors"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/direnv"
	"github.com/errand/errand/sdk"
)

// addProjects sets the session's settings: the host's, with the project files of
// its workspace. Last is the session's previous configuration, or nil.
func (c *sessionConfig) addProjects(last *sessionConfig) {
	workspace := c.session.Workspace
	if last != nil && last.session.Workspace == workspace {
		c.projectFiles = last.projectFiles
	} else {
		c.projectFiles = config.FollowProjects(workspace, c.version.host.stateDir)
	}
	c.projects = c.projectFiles.Current()
	c.envrc = direnv.NewLoader(workspace)
	c.settings = c.version.config.WithProjects(workspace, c.projects.Projects)
	c.agent, _ = c.settings.Agent(c.agent.Name) // a project adds and removes no agent
}

// configForJudging is like currentConfig, but fails while a project's file is
// broken, since its deny rules are then unknown. The text of the line is left
// out: the file may be a link to one that the agent may not read.
func (s *Session) configForJudging() (*sessionConfig, error) {
	current, err := s.currentConfig()
	if err != nil {
		return nil, err
	}
	problem := current.projects.Problem
	if problem == nil {
		return current, nil
	}
	cause := problem.Error()
	if invalid, ok := errors.AsType[*config.Error](problem); ok {
		cause = invalid.Where()
	}
	return nil, sdk.Errorf(sdk.CodeDenied, "No call runs in this workspace while its project file is broken: %s. "+
		"The operator can mend or remove it; `errand config validate` tells more.", cause)
}

// WorkspaceIn returns the folder in which a session with these options would work
// under a configuration, with its links resolved.
func (opts SessionOptions) WorkspaceIn(c *config.Config) (string, error) {
	agent, err := c.Agent(opts.Agent)
	if err != nil && opts.Agent != "" {
		return "", err
	}
	if err != nil {
		agent = &config.Agent{} // there are several, and the workspace may not depend on which
	}
	return resolveWorkspace(opts, agent)
}
