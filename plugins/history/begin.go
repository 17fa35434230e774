package history

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// Begin implements [sdk.History].
func (h *history) Begin(ctx context.Context, request sdk.HistoryCall) error {
	request.Session.Workspace = resolve(request.Session.Workspace)
	s, large := h.newScope(request)
	var w *workspace
	if s.unseen {
		w = h.workspaceFor(request.Session)
		w.mu.Lock()
		defer w.mu.Unlock()
	}
	err := h.update(ctx, func(t *txn) error {
		c, err := t.begin(request, s, w)
		if err != nil {
			return err
		}
		for path, why := range large {
			root := c.session.Workspace
			if !t.follows(root, path) || t.isSkipped(root, path) {
				t.note(c, path, why)
			}
		}
		return nil
	})
	if err == nil {
		return nil
	}
	h.owner.remove(request.ID)
	w.distrust()
	if len(request.Writes) == 0 && ctx.Err() == nil && h.beginUnfollowed(ctx, request, err) == nil {
		return nil
	}
	return err
}

// beginUnfollowed opens a call that will run although its workspace could not be
// kept, so that listings say so too. A full disk often has room for that much.
func (h *history) beginUnfollowed(ctx context.Context, request sdk.HistoryCall, cause error) error {
	err := h.update(ctx, func(t *txn) error {
		c, err := t.begin(request, scope{}, nil)
		if err == nil {
			t.note(c, c.session.Workspace, cause.Error())
		}
		return err
	})
	if err != nil {
		h.owner.remove(request.ID)
	}
	return err
}

// newScope returns what a call could change. A tree that is too large to keep
// whole is left to the workspace if it can be, and is returned with the reason.
func (h *history) newScope(request sdk.HistoryCall) (s scope, large map[string]string) {
	s = scope{unseen: request.Unseen, paths: pathSet{}, trees: pathSet{}}
	large = map[string]string{}
	root := request.Session.Workspace
	declaredTrees := pathSet{}
	for _, write := range request.Writes {
		path := filepath.Clean(write.Path)
		if isVirtual(path) {
			continue
		}
		if !write.Tree {
			s.paths[path] = true
			continue
		}
		declaredTrees[path] = true
		err := h.checkTreeSize(path)
		if err == nil {
			s.trees[path] = true
			continue
		}
		large[path] = err.Error()
		s.unseen = s.unseen || fspath.Within(path, root) || fspath.Within(root, path)
	}
	// The plan of a copy or a move names each new file too. Undo must not take
	// a repository apart file by file.
	maps.DeleteFunc(s.paths, func(path string, _ bool) bool { return inRepositoryData(path, declaredTrees) })
	s.findParents()
	return s, large
}

// inRepositoryData reports whether path is below a folder such as .git that is in one of the trees.
func inRepositoryData(path string, trees pathSet) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.Contains(versionControlFolders, filepath.Base(dir)) && trees.contains(dir) {
			return true
		}
	}
	return false
}

// isVirtual reports whether a path is the kernel's, and holds nothing to keep.
func isVirtual(path string) bool {
	inside := func(dir string) bool { return fspath.Within(path, dir) }
	return slices.ContainsFunc([]string{"/dev", "/proc", "/sys"}, inside) && !inside("/dev/shm")
}

// begin keeps what is in the scope, and opens the call. W is set if the scope is unseen.
func (t *txn) begin(request sdk.HistoryCall, s scope, w *workspace) (*call, error) {
	c := &call{
		id: request.ID, session: request.Session, started: time.Now(), fileClock: fileClock(),
		hostLock: request.HostLock, clientCallID: request.ClientCallID, background: request.Background, scope: s,
	}
	if c.clientCallID == "" {
		c.owner = t.h.owner.id
		if err := t.h.owner.add(c.id, w); err != nil {
			return nil, err
		}
	}
	// The call is entered before it runs, so that what is kept for it is not pruned.
	t.Get([]any{&c.seq}, `INSERT INTO calls (id, session, agent, workspace, tool, started) VALUES (?, ?, ?, ?, ?, ?) RETURNING seq`,
		c.id, c.session.ID, c.session.Agent, c.session.Workspace, request.Tool, c.started.UnixNano())
	t.Exec(`INSERT INTO open_calls (call, owner, host_lock, client_call_id, background, running, file_clock, unseen, paths, trees)
		VALUES (?, ?, ?, ?, ?, 0, ?, ?, ?, ?)`,
		c.seq, c.owner, c.hostLock, c.clientCallID, c.background, c.fileClock, c.unseen, c.paths.encode(), c.trees.encode())

	if c.unseen {
		err := t.observeWorkspace(w, true)
		if large, ok := errors.AsType[*tooLargeError](err); ok {
			c.unseen = false
			t.note(c, w.root, large.Error())
		} else if err != nil {
			return nil, err
		}
	}
	if err := t.observePlanned(c.scope); err != nil {
		return nil, err
	}
	t.Exec(`UPDATE open_calls SET running = 1, unseen = ? WHERE call = ?`, c.unseen, c.seq)
	c.running = true
	return c, t.Err()
}
