package launcher

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

// claimSocketDir returns the folder for the socket of a plugin that is starting,
// or "" if there is none. Hosts share its lock, and whoever leaves it last
// removes what a host left there by being killed during a start.
func claimSocketDir(stateDir string) (dir string, release func()) {
	dir = filepath.Join(stateDir, "sockets")
	lock := flock.New(dir+".lock", flock.SetPermissions(0o600))
	if os.MkdirAll(dir, 0o700) != nil {
		return "", func() {}
	}
	// The lock is exclusive only during removeSockets, which is brief unless its
	// host is suspended.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if shared, _ := lock.TryRLockContext(ctx, time.Millisecond); !shared {
		return "", func() {}
	}
	return dir, func() {
		defer lock.Close()
		_ = lock.Unlock() // if this fails, so does the next line
		if alone, _ := lock.TryLock(); alone {
			removeSockets(dir)
		}
	}
}

// socketFolder matches the folder that go-plugin makes for each socket.
var socketFolder = regexp.MustCompile(`^plugin-dir\d+$`)

// removeSockets removes plugins' sockets and their folders, and nothing else that
// dir may hold. If that fails, the next start tries again.
func removeSockets(dir string) {
	folders, _ := os.ReadDir(dir)
	for _, folder := range folders {
		if !folder.IsDir() || !socketFolder.MatchString(folder.Name()) {
			continue
		}
		path := filepath.Join(dir, folder.Name())
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type() == fs.ModeSocket {
				_ = os.Remove(filepath.Join(path, entry.Name()))
			}
		}
		_ = os.Remove(path) // fails unless it is empty
	}
}
