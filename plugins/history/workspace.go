package history

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/internal/ignore"
	"github.com/errand/errand/plugins/internal/watch"
	"github.com/errand/errand/sdk"
)

// tooLargeFor is how long a workspace that was too large is not measured again.
const tooLargeFor = 10 * time.Minute

// workspace is what this process knows of a workspace, to avoid scanning it again.
type workspace struct {
	root string
	// sessions are those that use it, and belong to history.mu.
	sessions map[string]bool

	// mu is held from taking the watcher's changes until they are stored, so that
	// no call begins or ends between.
	mu sync.Mutex
	// watcher is nil in a workspace that is scanned once.
	watcher *watch.Watcher
	// generation is the store's at the last full scan, or 0 if one is due.
	generation int64
	// rootID tells whether the root is still the folder that is watched.
	rootID uint64
	// rulesChanged says that the next call must see which folders are ignored now.
	rulesChanged bool
	// exclude is the stamp of .git/info/exclude, which is not watched.
	exclude filestamp.Stamp
}

func (h *history) workspaceFor(session sdk.Session) *workspace {
	h.mu.Lock()
	defer h.mu.Unlock()
	w := h.workspaces[session.Workspace]
	if w == nil {
		w = &workspace{root: session.Workspace, sessions: map[string]bool{}, watcher: watch.New()}
		h.workspaces[w.root] = w
	}
	w.sessions[session.ID] = true
	return w
}

// watched returns the workspace at root, or nil if this process does not watch it.
func (h *history) watched(root string) *workspace {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.workspaces[root]
}

// endSession stops watching the workspaces that no other session uses.
func (h *history) endSession(_ context.Context, id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for root, w := range h.workspaces {
		delete(w.sessions, id)
		if len(w.sessions) == 0 {
			delete(h.workspaces, root)
			go w.watcher.Close() // the kernel takes many milliseconds over it
		}
	}
}

// distrust is for when changes were taken from the watcher and not stored.
func (w *workspace) distrust() {
	if w != nil {
		w.generation = 0
	}
}

// observeWorkspace observes whatever may have changed in a workspace. Only before
// a call do changed rules take effect, so that a call cannot hide what it does
// by ignoring a folder, nor seem to create what was in one that it stops ignoring.
func (t *txn) observeWorkspace(w *workspace, beforeCall bool) error {
	if why := t.knownTooLarge(w.root); why != "" {
		return &tooLargeError{why}
	}
	var generation int64
	t.Get([]any{&generation}, `INSERT INTO workspaces (root, generation, used) VALUES (?, ?, ?)
		ON CONFLICT DO UPDATE SET used = excluded.used, too_large = '' RETURNING generation`,
		w.root, newGeneration(), time.Now().UnixNano())

	err := t.scanWorkspace(w, generation, beforeCall)
	if large, ok := errors.AsType[*tooLargeError](err); ok {
		t.Exec(`UPDATE workspaces SET too_large = ?, max_bytes = ?, generation = ? WHERE root = ?`,
			large.why, t.h.limits.Load().MaxBytes, newGeneration(), w.root)
	}
	return err
}

func newGeneration() int64 { return rand.Int64() | 1 }

// knownTooLarge returns why a workspace was lately found too large to follow, if it was.
func (t *txn) knownTooLarge(root string) (why string) {
	t.Get([]any{&why}, `SELECT too_large FROM workspaces WHERE root = ? AND max_bytes = ? AND used > ?`,
		root, t.h.limits.Load().MaxBytes, time.Now().Add(-tooLargeFor).UnixNano())
	return why
}

func (t *txn) scanWorkspace(w *workspace, generation int64, beforeCall bool) error {
	if w.root == filepath.Dir(w.root) {
		return &tooLargeError{"the workspace is the whole file system"}
	}
	changes := watch.Changes{Lost: true}
	if w.watcher != nil {
		changes = w.watcher.Changes()
	}
	for path := range changes.Paths {
		if filepath.Base(path) == ignore.GitFile {
			w.rulesChanged = true
		}
	}
	if exclude := stampOf(filepath.Join(w.root, ".git", "info", "exclude")); exclude != w.exclude {
		w.exclude, w.rulesChanged = exclude, true
	}
	rootID := stampOf(w.root).Inode
	full := changes.Lost || w.generation != generation || rootID != w.rootID || beforeCall && w.rulesChanged
	w.generation, w.rootID = 0, rootID

	s := &scan{txn: t, workspace: w, rules: ignore.Git(w.root), applyRules: beforeCall, resumed: pathSet{}}
	if !full {
		if err := s.run(t.jobsFor(w.root, changes.Paths)); err != nil {
			return err
		}
		full = s.newLink.Load()
	}
	if full {
		if err := s.runAll(); err != nil {
			return err
		}
		// After a call, the rules may have changed among the events that were lost.
		w.rulesChanged = !beforeCall
		t.releaseMemory()
	}

	for path := range s.resumed {
		t.setSkipped(w.root, path, false)
	}
	if len(s.resumed) > 0 {
		generation = newGeneration() // other processes do not watch those folders yet
		t.Exec(`UPDATE workspaces SET generation = ? WHERE root = ?`, generation, w.root)
	}
	w.generation = generation
	return t.Err()
}

// stampOf returns the zero stamp for a path that is not there.
func stampOf(path string) filestamp.Stamp {
	info, err := os.Lstat(path)
	if err != nil {
		return filestamp.Stamp{}
	}
	return filestamp.Of(info)
}

// jobsFor returns the jobs that observe the changed paths of a workspace, each once.
func (t *txn) jobsFor(root string, changed pathSet) []job {
	var paths []string
	for path := range changed {
		if !changed.contains(filepath.Dir(path)) && t.follows(root, path) {
			paths = append(paths, path)
		}
	}
	return groupByFolder(paths)
}
