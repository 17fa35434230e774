package state

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// clientsFolder holds a file for each client process and agent, with the ID of
// its session. By that, the hooks that a client starts find the session of the
// MCP server that it has started.
const clientsFolder = "clients"

// hookDepth is how far a hook can be below its client: under a shell, and a
// wrapper such as timeout(1).
const hookDepth = 3

func clientFile(dir string, client process, agent string) string {
	return filepath.Join(dir, clientsFolder, fmt.Sprintf("%s%.8x", client.idPrefix(), sha256.Sum256([]byte(agent))))
}

// AnnounceSession notes that the parent of this process has that session with
// the agent. The note outlives this process, but not the parent.
func AnnounceSession(dir, agent, sessionID string) error {
	parent, err := inspect(os.Getppid())
	if err != nil {
		return err
	}
	folder := filepath.Join(dir, clientsFolder)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	forgetEndedClients(folder)
	return os.WriteFile(clientFile(dir, parent, agent), []byte(sessionID), 0o600)
}

func forgetEndedClients(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		var pid int
		var started, agent uint64
		if _, err := fmt.Sscanf(entry.Name(), "%d-%x-%x", &pid, &started, &agent); err != nil {
			continue // not one of errand's
		}
		client, err := inspect(pid)
		if errors.Is(err, fs.ErrNotExist) || err == nil && client.started != started {
			_ = os.Remove(filepath.Join(folder, entry.Name())) // or another host has
		}
	}
}

// AnnouncedSession returns the session that the client above this process has
// with the agent, or "".
func AnnouncedSession(dir, agent string) string {
	pid := os.Getppid()
	for range hookDepth {
		ancestor, err := inspect(pid)
		if err != nil {
			break
		}
		if id, err := os.ReadFile(clientFile(dir, ancestor, agent)); err == nil {
			return strings.TrimSpace(string(id))
		}
		pid = ancestor.parent
	}
	return ""
}
