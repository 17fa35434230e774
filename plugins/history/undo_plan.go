package history

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/sdk"
)

// undoPlan is what an undo would do to the disk as it is now.
type undoPlan struct {
	h     *history
	force bool
	// onlyCopies is the answer of [findOnlyCopies].
	onlyCopies map[fileVersion]bool

	steps map[string]*undoStep // by path
	// moves are by the path that each leaves, and emptied remove the folders above those.
	moves   map[string]repositoryMove
	emptied map[string]*undoStep
	// settled are the changes that count as undone afterward.
	settled []change
	// result has all but the steps.
	result sdk.UndoResult
	// agent is that of the newest call.
	agent string
}

// undoStep takes a path from what it is now to what it was.
type undoStep struct {
	seen     changeset.Entry
	now, was state
	agent    string
}

// allSteps returns a step for each path that the plan changes.
func (p *undoPlan) allSteps() map[string]*undoStep {
	steps := p.repositorySteps()
	maps.Copy(steps, p.steps)
	return steps
}

// planUndo moves no repository for an agent, since no rule would judge the paths in it.
func (t *txn) planUndo(request sdk.UndoRequest, forAgent bool) (*undoPlan, error) {
	f, err := t.newFilter(request.Selection)
	if err != nil {
		return nil, err
	}
	selected, err := t.selectChanges(f)
	if err != nil {
		return nil, err
	}
	if id := request.Selection.CallID; len(selected) == 0 && isID(id) {
		return nil, sdk.Errorf(sdk.CodeNotFound, "the history has no changes of a call %.80q: it changed no file, or has been pruned", id)
	}
	if id := request.Selection.SessionID; len(selected) == 0 && isID(id) {
		return nil, sdk.Errorf(sdk.CodeNotFound, "the history has no changes of a session %.80q: it changed no file, or has been pruned", id)
	}

	p := &undoPlan{
		h: t.h, force: request.Force,
		steps: map[string]*undoStep{}, moves: map[string]repositoryMove{}, emptied: map[string]*undoStep{},
	}
	selected = stillInForce(selected)
	p.onlyCopies = findOnlyCopies(selected, request.Uncertain)
	changes := narrow(net(selected), newPathSet(request.Selection.Paths))
	p.nameCalls(changes)
	if len(changes) > 0 && t.partlyPruned(f) {
		p.notePruned()
	}
	if !request.Uncertain {
		changes = p.withoutUncertain(changes)
	}
	if !forAgent {
		changes = p.addRepositoryMoves(changes)
	}
	for _, n := range changes {
		if err := p.add(n); err != nil {
			return nil, fmt.Errorf("%s: %w", n.path, err)
		}
	}
	paths := slices.Sorted(maps.Keys(p.steps))
	for _, path := range slices.Backward(paths) {
		if err := p.checkContents(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, path := range paths {
		if err := p.checkParents(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return p, nil
}

// stillInForce leaves out what has been undone, unless the undo is selected too.
func stillInForce(changes []change) []change {
	calls := map[int64]bool{}
	for _, c := range changes {
		calls[c.call.seq] = true
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.undone && !calls[c.undoneBy] })
}

// narrow leaves the changes at or below some paths, and those of the folders
// that must come back for them.
func narrow(changes []*netChange, paths pathSet) []*netChange {
	if len(paths) == 0 {
		return changes
	}
	needed := pathSet{}
	for _, n := range changes {
		if paths.contains(n.path) && n.before.exists {
			needed.addParents(n.path)
		}
	}
	return slices.DeleteFunc(changes, func(n *netChange) bool {
		comesBack := needed[n.path] && n.before.isFolder() && !n.after.isFolder()
		return !paths.contains(n.path) && !comesBack
	})
}

func (p *undoPlan) nameCalls(changes []*netChange) {
	calls := map[int64]*pastCall{}
	for _, n := range changes {
		for _, part := range n.parts {
			calls[part.call.seq] = part.call
		}
	}
	for _, seq := range slices.Sorted(maps.Keys(calls)) {
		p.result.CallIDs = append(p.result.CallIDs, calls[seq].id)
		p.agent, p.result.Workspace = calls[seq].session.Agent, calls[seq].session.Workspace
	}
}

// notePruned keeps a state from between the calls from passing for the one before them.
func (p *undoPlan) notePruned() {
	const why = "the earliest of these calls have been pruned, so only the later ones can be undone"
	if p.force {
		p.skip(p.result.Workspace, why)
	} else {
		p.conflict(p.result.Workspace, why)
	}
}

// withoutUncertain treats each uncertain change as someone else's.
func (p *undoPlan) withoutUncertain(changes []*netChange) []*netChange {
	var left []*netChange
	for _, n := range changes {
		certain := slices.DeleteFunc(slices.Clone(n.parts), func(c change) bool { return c.uncertain })
		if len(certain) > 0 {
			left = append(left, net(certain)[0])
		} else if !n.isNothing() {
			p.skip(n.path, "someone else may have made this change")
		}
	}
	return left
}

func (p *undoPlan) skip(path, why string) {
	p.result.Skipped = append(p.result.Skipped, sdk.PathReason{Path: path, Reason: why})
}

func (p *undoPlan) conflict(path, why string) {
	p.result.Conflicts = append(p.result.Conflicts, sdk.PathReason{Path: path, Reason: why})
}

// add plans the undo of one path.
func (p *undoPlan) add(n *netChange) error {
	if n.isNothing() {
		p.settled = append(p.settled, n.parts...)
		return nil
	}
	if why := cmp.Or(n.note, n.before.notKept.String()); why != "" {
		p.skip(n.path, "not kept: "+why)
		return nil
	}
	step, err := p.look(n.path, n.after)
	if err != nil {
		return err
	}
	step.was, step.agent = n.before, n.parts[0].call.session.Agent
	untouched := step.now.same(n.after)
	// An undo can be undone, so it destroys nothing that cannot be kept.
	irreplaceable := step.now.notKept != kept && !step.now.isFolder()
	onlyCopy := p.onlyCopies[versionOf(n.after)]
	switch {
	case step.now.same(n.before):
		p.settled = append(p.settled, n.parts...)
		return nil
	case irreplaceable && (untouched || p.force):
		p.skip(n.path, "what is there now could not be brought back: "+step.now.notKept.String())
		return nil
	case onlyCopy && !n.before.exists:
		p.skip(n.path, whyOnlyCopy)
		return nil
	case onlyCopy && untouched && !p.force:
		p.conflict(n.path, whyOnlyCopy)
	case !untouched && !p.force:
		p.conflict(n.path, "it has changed since")
	case n.interleaved && !p.force:
		p.conflict(n.path, "it was also changed between the calls")
	}
	p.steps[n.path] = step
	p.settled = append(p.settled, n.parts...)
	return nil
}

// look returns a step that removes what is at path. Last is an earlier state of it.
func (p *undoPlan) look(path string, last state) (*undoStep, error) {
	seen, err := changeset.Look(path)
	if err != nil || !seen.Exists {
		return &undoStep{}, err
	}
	now, err := p.h.describe(path, seen.Mode, seen.Stamp).readAt(path, last, store.Hash)
	return &undoStep{seen: seen, now: now}, err
}

// checkContents deals with a folder that is to go, but holds something that is not.
func (p *undoPlan) checkContents(path string) error {
	step := p.steps[path]
	if !step.now.isFolder() || step.was.isFolder() {
		return nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return err
	}
	rest := slices.DeleteFunc(entries, func(entry os.DirEntry) bool { return p.steps[filepath.Join(path, entry.Name())] != nil })
	stays := func(entry os.DirEntry) bool {
		child := filepath.Join(path, entry.Name())
		_, moves := p.moves[child]
		return !moves && p.emptied[child] == nil
	}
	switch {
	case len(rest) == 0:
	case !step.was.exists && !slices.ContainsFunc(rest, stays):
		delete(p.steps, path)
		p.emptied[path] = step
	case !step.was.exists:
		delete(p.steps, path)
		p.skip(path, "the folder holds files that this undo does not cover")
	case !p.force:
		p.conflict(path, "it is now a folder that holds other files")
	default:
		return p.removeContents(path)
	}
	return nil
}

// removeContents adds a step for each thing below a folder that has none.
func (p *undoPlan) removeContents(dir string) error {
	p.result.Skipped = slices.DeleteFunc(p.result.Skipped, func(skipped sdk.PathReason) bool {
		return pathSet{dir: true}.contains(skipped.Path)
	})
	return p.h.walk(dir, nil, func(path string, _ state) error {
		if p.steps[path] != nil {
			return nil
		}
		step, err := p.look(path, state{})
		if err == nil && step.now.notKept != kept {
			p.conflict(path, "it is in the way, and could not be brought back: "+step.now.notKept.String())
		}
		p.steps[path] = step
		return err
	})
}

// checkParents finds a link or a file where a path that comes back needs a folder.
func (p *undoPlan) checkParents(path string) error {
	if step := p.steps[path]; step == nil || !step.was.exists || step.now.exists {
		return nil
	}
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.steps[dir] != nil {
			return nil
		}
		seen, err := changeset.Look(dir)
		if err != nil {
			return err
		}
		if seen.Exists && !seen.Mode.IsDir() {
			p.conflict(path, "a link or a file has taken the place of its folder")
		}
		if seen.Exists {
			return nil
		}
	}
	return nil
}
