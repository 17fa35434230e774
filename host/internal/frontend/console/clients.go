package console

import (
	"net/http"
	"os"
	"slices"

	"github.com/errand/errand/host/internal/operate/connect"
)

type clientsView struct {
	Connected []connectionView `json:"connected"`
	// Others are the clients that `errand connect` knows, and has not connected.
	Others []string `json:"others"`
}

// connectionView is a [connect.Status] with names for JSON.
type connectionView struct {
	Client    string   `json:"client"`
	Project   string   `json:"project,omitempty"`
	Faults    []string `json:"faults,omitempty"`
	Command   string   `json:"command"`
	Obstacles []string `json:"obstacles,omitempty"`
	Unseen    []string `json:"unseen,omitempty"`
}

func (s *Server) clients(*http.Request) (any, error) {
	dir, _ := os.Getwd() // a folder that is gone has no settings
	statuses, err := connect.Statuses(s.host.StateDir(), dir)
	if err != nil {
		return nil, err
	}
	isConnected := func(name string) bool {
		return slices.ContainsFunc(statuses, func(status connect.Status) bool { return status.Client == name })
	}
	return clientsView{
		Connected: each(statuses, func(status connect.Status) connectionView { return connectionView(status) }),
		Others:    slices.DeleteFunc(connect.Clients(), isConnected),
	}, nil
}
