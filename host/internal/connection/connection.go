// Package connection keeps the list of the clients that `errand connect` has
// connected. Hosts read it to protect the clients' settings.
package connection

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/errand/errand/host/internal/atomicfile"
	"github.com/errand/errand/internal/filestamp"
)

// Connection is one client, connected for the user or for one project.
type Connection struct {
	Client string `json:"client"`
	// Project is the project's folder. It is empty for the user's own settings.
	Project string `json:"project,omitempty"`
	// Protected are the files that hold the connection.
	Protected []string `json:"protected"`
	// Overrides are the files, relative to any workspace or a folder above it, whose
	// settings the client puts above those.
	Overrides []string `json:"overrides"`
	// Changes is what package connect needs to check the connection and to remove it.
	Changes json.RawMessage `json:"changes"`
}

// Path returns the list's file.
func Path(stateDir string) string { return filepath.Join(stateDir, "connections.json") }

// Stamp changes when the list does.
func Stamp(stateDir string) filestamp.Stamp {
	info, err := os.Stat(Path(stateDir))
	if err != nil {
		return filestamp.Stamp{}
	}
	return filestamp.Of(info)
}

// Load reads the list.
func Load(stateDir string) ([]Connection, error) {
	var list []Connection
	content, err := os.ReadFile(Path(stateDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(content, &list)
	}
	if err != nil {
		return nil, fmt.Errorf("the list of connected clients cannot be read: %w; delete %s and run `errand connect` again", err, Path(stateDir))
	}
	return list, nil
}

// Save replaces the list. The caller holds the [atomicfile.Lock] of its file.
func Save(stateDir string, list []Connection) error {
	content, err := json.MarshalIndent(list, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Replace(Path(stateDir), append(content, '\n'), func() error { return nil })
}
