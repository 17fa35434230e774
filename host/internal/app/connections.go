package app

import (
	"path/filepath"

	"github.com/errand/errand/host/internal/ancestors"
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
	// A client that is started in a subfolder also takes settings from the folders
	// above. The first project file is at the top of the outermost repository.
	folders := ancestors.UpTo(caller.Workspace, filepath.Dir(caller.ProjectFiles[0]))
	for _, c := range connections {
		caller.Connections = append(caller.Connections, c.Protected...)
		for _, folder := range folders {
			for _, name := range c.Overrides {
				caller.ClientSettings = append(caller.ClientSettings, filepath.Join(folder, name))
			}
		}
	}
	return nil
}
