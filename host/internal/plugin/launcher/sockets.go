package launcher

import (
	"context"
	"os"
	"path/filepath"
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
	// A sweep takes an instant, unless its host is suspended.
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if shared, _ := lock.TryRLockContext(ctx, time.Millisecond); !shared {
		return "", func() {}
	}
	return dir, func() {
		defer lock.Close()
		_ = lock.Unlock() // if this fails, so does the next line
		if alone, _ := lock.TryLock(); alone {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				_ = os.RemoveAll(filepath.Join(dir, entry.Name())) // or the next start tries again
			}
		}
	}
}
