package history

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/sdk"
)

// repositoryMove takes a folder such as .git back to where it was. History has no
// copy of it, and without it the files that come back would be no repository.
type repositoryMove struct {
	// from is the change that brought the folder, and to the one that took it away.
	from, to *netChange
}

// repositoryID returns a stamp that only this folder has, wherever it is moved. It
// is zero if the system cannot tell. A new folder often gets a removed one's inode.
func repositoryID(path string, inode uint64) filestamp.Stamp {
	b, known := birthOf(path)
	if !known {
		return filestamp.Stamp{}
	}
	return filestamp.Stamp{Inode: inode, Changed: b.time}
}

// addRepositoryMoves plans the moves that can be taken back, and returns the other changes.
func (p *undoPlan) addRepositoryMoves(changes []*netChange) []*netChange {
	gone := map[filestamp.Stamp]*netChange{}
	for _, n := range changes {
		if n.before.notKept == versionControl && n.before.stamp.Inode != 0 && !n.after.exists {
			gone[n.before.stamp] = n
		}
	}
	moved := map[*netChange]bool{}
	for _, from := range changes {
		to := gone[from.after.stamp]
		if to != nil && !from.before.exists && p.isAsLeft(from) && p.isAsLeft(to) {
			p.moves[from.path] = repositoryMove{from, to}
			moved[from], moved[to] = true, true
		}
	}
	return slices.DeleteFunc(changes, func(n *netChange) bool { return moved[n] })
}

// isAsLeft reports whether a path still has the very folder that a change left there, or nothing.
func (p *undoPlan) isAsLeft(n *netChange) bool {
	step, err := p.look(n.path, state{})
	return err == nil && step.now.exists == n.after.exists && step.now.stamp == n.after.stamp
}

// repositorySteps returns the moves as steps, for listing. They are not for a changeset.
func (p *undoPlan) repositorySteps() map[string]*undoStep {
	steps := maps.Clone(p.emptied)
	for _, m := range p.moves {
		for _, n := range []*netChange{m.from, m.to} {
			steps[n.path] = &undoStep{now: n.after, was: n.before, agent: n.parts[0].call.session.Agent}
		}
	}
	return steps
}

// moveRepositories comes after the other steps, which bring back the folders above.
// If it fails or is killed, each repository is whole in one place or the other.
func (t *txn) moveRepositories(p *undoPlan, callSeq int64) error {
	for _, m := range p.moves {
		if err := moveFolder(m.from.path, m.to.path); err != nil {
			return sdk.Errorf(sdk.CodeUnavailable, "the files were put back, but %s could not be moved to %s: %v",
				m.from.path, filepath.Dir(m.to.path), err)
		}
		t.markUndone(slices.Concat(m.from.parts, m.to.parts), callSeq)
	}
	for _, path := range slices.Backward(slices.Sorted(maps.Keys(p.emptied))) {
		if isFolder(path) {
			_ = os.Remove(path) // it stays if someone has just put a file in it
		}
	}
	return t.Err()
}
