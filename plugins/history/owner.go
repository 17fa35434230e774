package history

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	heartbeat = 500 * time.Millisecond
	// heartbeatSlack is how long after its last heartbeat a process may have lived.
	heartbeatSlack = 3 * heartbeat
	ownerEnding    = ".owner"
)

// owner is this process's claim on its open calls. It is a locked file, which
// the system unlocks however the process dies. While a call is open the file is
// touched, so that its time tells others when that was.
type owner struct {
	dir, id string
	lock    *flock.Flock

	mu    sync.Mutex
	calls map[string]*workspace // the open calls; nil for one that follows none
	timer *time.Timer
}

func newOwner(dir string) *owner {
	o := &owner{dir: dir, id: rand.Text(), calls: map[string]*workspace{}}
	o.lock = flock.New(o.path(o.id))
	o.timer = time.AfterFunc(heartbeat, o.beat)
	return o
}

func (o *owner) path(id string) string { return filepath.Join(o.dir, id+ownerEnding) }

// add claims a call. The caller has the store's turn, so no one is clearing away
// the files of dead owners.
func (o *owner) add(callID string, w *workspace) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, err := os.Stat(o.lock.Path()); err != nil {
		_ = o.lock.Close() // in case the history's folder has been removed
	}
	if err := o.lock.Lock(); err != nil {
		return err
	}
	if len(o.calls) == 0 {
		o.timer.Reset(heartbeat)
	}
	o.calls[callID] = w
	return nil
}

// remove gives up a call. If it is still open, the next transaction ends it.
func (o *owner) remove(callID string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	delete(o.calls, callID)
}

func (o *owner) workspaceOf(callID string) *workspace {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.calls[callID]
}

func (o *owner) callIDs() []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Collect(maps.Keys(o.calls))
}

func (o *owner) beat() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.calls) > 0 {
		now := time.Now()
		_ = os.Chtimes(o.lock.Path(), now, now) // without it, more changes are uncertain after a crash
		o.timer.Reset(heartbeat)
	}
}

// abandoned reports whether nobody will end a call of the owner with that ID.
func (o *owner) abandoned(ownerID, callID string) bool {
	if ownerID != o.id {
		return o.isDead(ownerID)
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	_, open := o.calls[callID]
	return !open
}

func (o *owner) isDead(ownerID string) bool { return !isLocked(o.path(ownerID)) }

func isLocked(path string) bool {
	probe := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer probe.Close()
	free, err := probe.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist) // one that cannot be examined counts as locked
}

// lastSeen returns the last heartbeat of an owner, or the zero time.
func (o *owner) lastSeen(ownerID string) time.Time {
	info, err := os.Stat(o.path(ownerID))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// clearDead removes the files of dead owners, whose calls must have been ended.
func (o *owner) clearDead() {
	entries, _ := os.ReadDir(o.dir) // an empty file that is left does no harm
	for _, entry := range entries {
		name := entry.Name()
		if filepath.Ext(name) != ownerEnding {
			continue
		}
		if id := name[:len(name)-len(ownerEnding)]; id != o.id && o.isDead(id) {
			_ = os.Remove(o.path(id))
		}
	}
}

func (o *owner) close() {
	o.timer.Stop()
	_ = o.lock.Close()
	_ = os.Remove(o.lock.Path())
}
