package doctor

import (
	"cmp"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/operate/connect"
)

// clients says which clients are connected, and what each can still do without errand.
func (e *examination) clients() {
	dir, _ := config.Abs(cmp.Or(e.Session.Workspace, ".")) // a folder that is gone has no settings
	statuses, err := connect.Statuses(e.Host.StateDir, dir)
	if err != nil {
		e.add(Problem, "clients", err.Error(), "Until then every call is refused.")
		return
	}
	if len(statuses) == 0 {
		e.add(Note, "clients", "none is connected, so a client's own tools do not pass through errand",
			"Run `errand connect "+strings.Join(connect.Clients(), "|")+"`.")
	}
	for _, status := range statuses {
		subject := "client " + status.Client
		scope := "for the user"
		if status.Project != "" {
			scope = "in " + status.Project
		}
		switch {
		case len(status.Faults) > 0:
			e.add(Problem, subject, "was connected "+scope+", but "+strings.Join(status.Faults, "; "),
				"Run `"+status.Command+"` again, or with --remove.")
		case len(status.Obstacles) > 0:
			e.add(Problem, subject, "is connected "+scope+", but does not run errand: "+strings.Join(status.Obstacles, "; "), "Take that setting out.")
		default:
			e.add(OK, subject, "connected "+scope+". Past errand, "+strings.Join(status.Unseen, "; ")+"; and its tools that no rule names are not judged", "")
		}
	}
}
