package connect

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/connection"
	"github.com/errand/errand/internal/plaintext"
)

// Status is how a connection stands.
type Status struct {
	Client string
	// Project is empty for the user's own settings.
	Project string
	// Faults say why the client's settings no longer connect it. Command mends them.
	Faults  []string
	Command string
	// Obstacles are the user's own settings that keep the client from running errand.
	Obstacles []string
	// Unseen says what the client can still do without errand.
	Unseen []string
}

// Statuses examines every connection, for a client that is started in the folder dir.
func Statuses(stateDir, dir string) ([]Status, error) {
	list, err := connection.Load(stateDir)
	if err != nil {
		return nil, err
	}
	var statuses []Status
	for _, entry := range list {
		c, err := findClient(entry.Client)
		if err != nil {
			return nil, err
		}
		made, err := changesOf(entry)
		if err != nil {
			return nil, err
		}
		s := made.Setup
		statuses = append(statuses, Status{
			Client: c.name, Project: s.Project, Faults: faults(c, s), Command: s.command(c),
			Obstacles: c.obstacles(s, cmp.Or(s.Project, dir)), Unseen: c.unseen(s),
		})
	}
	return append(statuses, lostStatuses(list, stateDir, dir)...), nil
}

// lostStatuses looks for lost connections in the user's settings, and in those of the project at dir.
func lostStatuses(list []connection.Connection, stateDir, dir string) (statuses []Status) {
	for _, name := range Clients() {
		for _, project := range []bool{false, true} {
			req := Request{Client: name, Project: project, Host: app.Options{StateDir: stateDir}}
			if project {
				req.Session.Workspace = dir
			}
			c, s, err := newSetup(req)
			if err != nil {
				continue // nothing can have been connected there
			}
			_, listed, _ := takeOut(slices.Clone(list), c, s) // the caller has decoded every entry
			if listed != nil || !isLost(c, s) {
				continue
			}
			fault := connection.Path(stateDir) + " does not list it, so an agent can change its settings"
			statuses = append(statuses, Status{Client: name, Project: s.Project, Faults: []string{fault}, Command: s.command(c)})
		}
	}
	return statuses
}

func faults(c *client, s setup) (found []string) {
	if _, err := exec.LookPath(s.Program); err != nil {
		found = append(found, "it starts "+s.Program+", which is gone")
	}
	if _, err := os.Stat(s.Config); err != nil {
		found = append(found, "its configuration "+s.Config+" is gone")
	} else if cfg, err := config.Load(s.Config); err == nil {
		agent, err := cfg.Agent(s.Agent)
		if err != nil {
			found = append(found, err.Error())
		} else if s.OwnShell != (agent.Runtime == config.RuntimeExternal) {
			found = append(found, fmt.Sprintf("the runtime of the agent %q has changed", agent.Name))
		}
	}

	files := &fileSet{}
	c.edit(s, files)
	if files.err != nil {
		return append(found, files.err.Error())
	}
	for _, f := range files.files {
		for _, edit := range f.wanted {
			if !f.document.Has(edit) {
				found = append(found, fmt.Sprintf("%s lacks errand's part of %s", f.path, edit.Path))
				break
			}
		}
	}
	return found
}

// command returns the one that makes this connection.
func (s setup) command(c *client) string {
	command := "errand connect " + c.name
	if s.ClientHome != "" {
		command = c.homeVariable + "=" + plaintext.ShellWord(s.ClientHome) + " " + command
	}
	words := s.flags()
	if s.Project != "" {
		words = append(words, "--scope", "project", "--workspace", s.Project)
	}
	for _, word := range words {
		command += " " + plaintext.ShellWord(word)
	}
	return command
}
