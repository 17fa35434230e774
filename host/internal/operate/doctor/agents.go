package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// agents says what each agent can do, and returns sessions to examine the
// plugins through, which end with the host. If the file did not load, the
// agent is only the built-in one, and is not reported.
func (e *examination) agents(ctx context.Context, host *app.Host, loaded bool) (sessions []*app.Session) {
	cfg := host.Config()
	agents := cfg.Agents
	if e.Session.Agent != "" && loaded {
		if agent, err := cfg.Agent(e.Session.Agent); err != nil {
			e.add(Problem, "agent", err.Error(), "Give --agent a name from `errand agent list`.")
		} else {
			agents = []config.Agent{*agent}
		}
	}
	for _, agent := range agents {
		subject := "agent " + agent.Name
		session, err := host.OpenSession(app.SessionOptions{Agent: agent.Name, Workspace: e.Session.Workspace})
		if err != nil {
			e.add(Problem, subject, err.Error(), fmt.Sprintf("Make the folder, or run `errand agent update %s --working-directory FOLDER`.", plaintext.ShellWord(agent.Name)))
			session, err = host.OpenSession(app.SessionOptions{Agent: agent.Name, Workspace: os.TempDir()})
			if err != nil {
				continue
			}
		} else if loaded {
			e.commands(ctx, subject, session, &agent)
		}
		sessions = append(sessions, session)
	}
	return sessions
}

// commands says whether an agent can run commands.
func (e *examination) commands(ctx context.Context, subject string, session *app.Session, agent *config.Agent) {
	about := fmt.Sprintf("works in %s with the capabilities [%s]", session.Info().Workspace, strings.Join(agent.Capabilities, ", "))
	refusal := sdk.AsError(session.Offered(ctx, policy.CommandTool))
	switch {
	case refusal == nil:
		e.add(OK, subject, about+"; it can run commands", "")
	case agent.Runtime == config.RuntimeExternal:
		e.add(OK, subject, about+"; it is external, and runs commands in its own shell", "")
	case refusal.Code == sdk.CodeDisabled || refusal.Code == sdk.CodeNotGranted:
		e.add(Note, subject, about+"; it cannot run commands", refusal.Message)
	default:
		e.add(Note, subject, about+"; it cannot run commands, since no working plugin has local_exec", "See what is said of the shell plugin.")
	}
}
