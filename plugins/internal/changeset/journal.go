package changeset

import (
	"context"
	"encoding/gob"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
)

// A journal is a plan in a file, whose ending says how far it has got. Its lock
// is held for as long as the process that works on it lives.
const (
	journalFolder = "changesets"
	staging       = ".staging"
	committed     = ".committed"
	lockEnding    = ".lock"
)

type journal struct {
	*plan
	base string // the path without an ending
	lock *flock.Flock
}

func openJournal(lockDir string, p *plan) (*journal, error) {
	dir := filepath.Join(lockDir, journalFolder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	j := &journal{plan: p, base: filepath.Join(dir, p.ID)}
	j.lock = flock.New(j.base + lockEnding)
	if err := j.lock.Lock(); err != nil {
		return nil, err
	}
	if err := j.write(); err != nil {
		j.remove()
		j.unlock()
		return nil, err
	}
	return j, nil
}

func (j *journal) write() error {
	file, err := os.OpenFile(j.base+staging, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := gob.NewEncoder(file).Encode(j.plan); err != nil {
		return err
	}
	return file.Sync()
}

// commit is the point after which a killed process's changes are finished.
func (j *journal) commit() error {
	if err := os.Rename(j.base+staging, j.base+committed); err != nil {
		return err
	}
	syncFolder(filepath.Dir(j.base))
	return nil
}

// abort ends a journal none of whose swaps stand.
func (j *journal) abort() {
	_ = os.Rename(j.base+committed, j.base+staging) // fails if it was never committed
	j.removeTemporaries()
	for _, change := range slices.Backward(j.Modes) {
		_ = chmod(change.Path, change.From) // fails where changing it did
	}
	j.remove()
}

// finish ends a journal whose swaps are made.
func (j *journal) finish() {
	j.syncFolders()
	j.removeTemporaries()
	for _, change := range slices.Backward(j.Modes) {
		_ = chmod(change.Path, change.To) // staging has shown that it can be done
	}
	j.remove()
}

func (j *journal) remove() {
	_ = os.Remove(j.base + staging)
	_ = os.Remove(j.base + committed)
}

func (j *journal) unlock() {
	_ = j.lock.Close()
	_ = os.Remove(j.lock.Path())
}

// Recover finishes or takes back the sets with this [Set.LockDir] whose process
// was killed. A path that someone has changed since is left as they made it.
func Recover(ctx context.Context, lockDir string) {
	dir := filepath.Join(lockDir, journalFolder)
	entries, _ := os.ReadDir(dir) // there is no folder before the first set
	for _, entry := range entries {
		ending := filepath.Ext(entry.Name())
		if ending == staging || ending == committed {
			recoverJournal(ctx, lockDir, filepath.Join(dir, strings.TrimSuffix(entry.Name(), ending)))
		}
	}
}

func recoverJournal(ctx context.Context, lockDir, base string) {
	j := &journal{plan: &plan{}, base: base, lock: flock.New(base + lockEnding)}
	if free, _ := j.lock.TryLock(); !free {
		return
	}
	defer j.unlock()

	err := j.read(committed)
	if errors.Is(err, fs.ErrNotExist) {
		// A journal that cannot be read was cut short before anything was staged.
		_ = j.read(staging)
		j.abort()
		return
	}
	for _, s := range j.Swaps {
		_ = s.locked(context.WithoutCancel(ctx), lockDir, s.resume) // fails for a path that has changed since
	}
	j.finish()
}

func (j *journal) read(ending string) error {
	file, err := os.Open(j.base + ending)
	if err != nil {
		return err
	}
	defer file.Close()
	return gob.NewDecoder(file).Decode(j.plan)
}
