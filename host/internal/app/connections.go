package app

import (
	"path/filepath"

	"github.com/errand/errand/host/internal/connection"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// protectConnections keeps a caller's tools from undoing what `errand connect` has done.
func protectConnections(caller *policy.Caller) error {
	connections, err := connection.Load(caller.StateDir)
	if err != nil {
		return &sdk.Error{Code: sdk.CodeUnavailable, Message: err.Error()}
	}
	for _, c := range connections {
		caller.Connections = append(caller.Connections, c.Protected...)
		for _, name := range c.Overrides {
			caller.ClientSettings = append(caller.ClientSettings, filepath.Join(caller.Workspace, name))
		}
	}
	return nil
}
