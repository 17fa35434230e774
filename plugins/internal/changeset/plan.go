package changeset

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
)

// plan is a set of steps as swaps of names. Its exported fields are the journal.
type plan struct {
	ID    string
	Swaps []*swap
	Modes []modeChange // parents first
}

// swap replaces one name in a folder that stays.
type swap struct {
	Path string
	// New and Old are the temporary names of what comes and what goes. Either is
	// empty if there is no such thing.
	New, Old string
	// Expected is what must be at Path, under ".", and below it, by relative path.
	Expected map[string]Entry

	// creates are the steps that make New and what it holds, parents first.
	creates []Step
}

type modeChange struct {
	Path     string
	From, To fs.FileMode
}

func newPlan(given []Step) (*plan, error) {
	steps := map[string]Step{}
	for _, step := range given {
		if _, twice := steps[step.Path]; twice {
			return nil, failure(step.Path, errors.New("it is changed twice"))
		}
		if err := check(step); err != nil {
			return nil, failure(step.Path, err)
		}
		if step.Action == MakeFolder && step.Seen.Mode.IsDir() {
			step.Action = SetMode
		}
		steps[step.Path] = step
	}
	for _, step := range given {
		if err := addParents(steps, step); err != nil {
			return nil, failure(step.Path, err)
		}
	}

	p := &plan{ID: rand.Text()[:10]}
	swapOf := map[string]*swap{}
	// A path sorts after its parent.
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		step := steps[path]
		s := swapOf[filepath.Dir(path)]
		if step.Action == SetMode {
			if step.Mode != nil {
				p.Modes = append(p.Modes, modeChange{Path: path, From: step.Seen.Mode, To: *step.Mode})
			}
			continue
		}
		if s == nil && step.Action == Remove && !step.Seen.Exists {
			continue
		}
		if s == nil {
			s = p.addSwap(step)
		}
		swapOf[path] = s
		if step.Seen.Exists {
			s.Expected[s.relative(path)] = step.Seen
		}
		if step.Action != Remove {
			s.creates = append(s.creates, step)
		}
	}
	return p, nil
}

// check fails unless the path of a step is still as it was seen.
func check(step Step) error {
	now, err := Look(step.Path)
	if err != nil {
		return err
	}
	if now != step.Seen && (!now.Mode.IsDir() || !step.Seen.matches(now)) {
		return rewrite.ErrChanged
	}
	if step.Action == SetMode && !now.Exists {
		return fs.ErrNotExist
	}
	return nil
}

// addParents adds a step for each missing folder above the path of step.
func addParents(steps map[string]Step, step Step) error {
	if step.Action == Remove {
		return nil
	}
	path := filepath.Dir(step.Path)
	if parent, ok := steps[path]; ok {
		if parent.Action == MakeFolder || parent.Action == SetMode && parent.Seen.Mode.IsDir() {
			return nil
		}
		// A file that is removed makes way for a folder of the same name.
		if parent.Action != Remove || parent.Seen.Mode.IsDir() {
			return folder.ErrNotFolder
		}
		parent.Action, parent.Mode = MakeFolder, nil
		steps[path] = parent
		return addParents(steps, parent)
	}
	seen, err := Look(path)
	switch {
	case err != nil || seen.Mode.IsDir():
		return err
	case seen.Mode&fs.ModeSymlink != 0:
		return folder.ErrLink
	case seen.Exists:
		return folder.ErrNotFolder
	}
	steps[path] = Step{Path: path, Action: MakeFolder}
	return addParents(steps, steps[path])
}

func (p *plan) addSwap(step Step) *swap {
	s := &swap{Path: step.Path, Expected: map[string]Entry{}}
	// The name is short, however long the target's is.
	prefix := fmt.Sprintf(".errand-%s-%d", p.ID, len(p.Swaps))
	if step.Action != Remove {
		s.New = prefix + ".new"
	}
	if step.Seen.Exists {
		s.Old = prefix + ".old"
	}
	p.Swaps = append(p.Swaps, s)
	return s
}

// relative returns a path at or below that of the swap, relative to it.
func (s *swap) relative(path string) string {
	return filepath.Join(".", path[len(s.Path):])
}

// syncFolders makes the names in the folders of the swaps durable.
func (p *plan) syncFolders() {
	done := map[string]bool{}
	for _, s := range p.Swaps {
		parent := filepath.Dir(s.Path)
		if !done[parent] {
			done[parent] = true
			syncFolder(parent)
		}
	}
}

func syncFolder(path string) {
	if dir, err := folder.Open(path); err == nil {
		dir.Sync()
		dir.Close()
	}
}
