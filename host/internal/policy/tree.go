package policy

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// walkLimit bounds all the walks of one call together.
type walkLimit struct {
	entries int
	time    time.Duration
}

var defaultWalkLimit = walkLimit{entries: 500_000, time: 2 * time.Second}

// walkState is what the walks of one call share.
type walkState struct {
	deadline time.Time
	entries  int
	// found keeps a command that names one tree many times from walking it as often.
	found map[string]Judgment
}

// walk looks through a tree for a file that is not to be touched unasked.
type walk struct {
	*hearing
	effect sdk.Effect
	// restricting holds the read rules even for a write, which can move a file out of their reach.
	restricting []restrictions
	// watched are the patterns that could object to something in the tree.
	watched []placed
	// excepted says that the rule which allows the tree leaves parts of it out.
	excepted bool
	visited  map[string]bool
	found    Judgment
}

// tree returns the judgment that a folder's contents call for, if they call for one.
func (h *hearing) tree(e sdk.Effect, root file, allowedBy *pathEntry) (Judgment, bool) {
	id := identity(e, e.Path)
	if found, ok := h.walks.found[id]; ok {
		return found, found.Decision != Allow
	}
	if h.walks.found == nil {
		h.walks.found, h.walks.deadline = map[string]Judgment{}, time.Now().Add(h.walkLimit.time)
	}
	w := walk{hearing: h, effect: e, visited: map[string]bool{}, found: Judgment{Decision: Allow}}
	w.restricting = []restrictions{h.rulesFor(e.Kind).restrictions()}
	if e.Kind == sdk.KindWrite {
		w.restricting = append(w.restricting, h.reads.restrictions())
	}
	w.enter(root, allowedBy)
	h.walks.found[id] = w.found
	return w.found, w.found.Decision != Allow
}

// enter walks the root, or a folder that a link leads to.
func (w *walk) enter(root file, allowedBy *pathEntry) {
	if w.visited[root.Target] {
		return
	}
	w.visited[root.Target] = true
	outerWatched, outerExcepted := w.watched, w.excepted
	w.watched, w.excepted = nil, false
	for _, restricting := range w.restricting {
		for _, index := range restricting {
			if index != nil {
				for _, entry := range index.all {
					w.watch(entry.placed, root)
				}
			}
		}
	}
	if allowedBy != nil && w.unruled(w.effect.Kind, root.Target).Decision != Allow {
		for _, except := range allowedBy.except {
			w.excepted = w.watch(except, root) || w.excepted
		}
	}
	w.folder(root)
	w.watched, w.excepted = outerWatched, outerExcepted
}

func (w *walk) watch(p placed, dir file) bool {
	concerned := slices.ContainsFunc(dir.names, p.couldMatchBelow)
	if concerned {
		w.watched = append(w.watched, p)
	}
	return concerned
}

// settled reports whether the rest of the walk could not change its answer.
// Only a link can lead to something worse than an ask.
func (w *walk) settled() bool {
	return w.found.Decision == Deny || w.found.Decision == Ask && !w.effect.FollowLinks && !w.excepted
}

func (w *walk) folder(dir file) {
	if !w.effect.FollowLinks && !slices.ContainsFunc(w.watched, func(p placed) bool { return slices.ContainsFunc(dir.names, p.couldMatchBelow) }) {
		return
	}
	entries, err := w.list(dir.Target)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return // the command will see no more than this
	}
	for _, entry := range entries {
		if w.settled() {
			return
		}
		if !w.effect.SkipHidden || !strings.HasPrefix(entry.Name(), ".") {
			w.entry(dir.child(entry.Name()), entry)
		}
	}
	if err != nil && (len(w.watched) > 0 || w.policy.OutsideWorkspace != Allow) {
		w.report(Judgment{Decision: Ask, Why: "it is too large, or too deep, to check for files that rules protect" + w.advice()})
	}
}

var errWalkLimit = errors.New("the walk is over its limit")

// list returns a folder's entries in order, so that the same file is reported each time.
func (w *walk) list(path string) ([]fs.DirEntry, error) {
	var entries []fs.DirEntry
	var dir *os.File
	for {
		if w.walks.entries > w.walkLimit.entries || time.Now().After(w.walks.deadline) || w.ctx.Err() != nil {
			return nil, errWalkLimit
		}
		if dir == nil {
			// The final separator keeps a pipe, put in the folder's place, from blocking the open.
			var err error
			if dir, err = os.Open(path + string(filepath.Separator)); err != nil {
				return nil, err
			}
			defer dir.Close()
		}
		batch, err := dir.ReadDir(4096)
		entries = append(entries, batch...)
		w.walks.entries += len(batch)
		if errors.Is(err, io.EOF) {
			slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
			return entries, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (f file) child(name string) file {
	const separator = string(filepath.Separator)
	child := file{fspath.Path{Target: strings.TrimSuffix(f.Target, separator) + separator + name}, make([]string, len(f.names))}
	folded := pattern.Fold(norm.NFC.String(name))
	for i, parent := range f.names {
		child.names[i] = parent + "/" + folded
	}
	return child
}

func (w *walk) entry(f file, entry fs.DirEntry) {
	switch {
	case entry.IsDir():
		w.folder(f)
	case w.restricted(f):
	case w.effect.FollowLinks && entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		w.link(f)
	case w.excepted && w.rulesFor(w.effect.Kind).allowance(f.Target, f.names, false) == nil:
		judgment := w.unruled(w.effect.Kind, f.Target)
		judgment.Why = "it holds " + quote(f.Target) + ", which no rule allows"
		w.report(judgment)
	}
}

// restricted reports a file that a deny or ask rule covers.
func (w *walk) restricted(f file) bool {
	for _, restricting := range w.restricting {
		if r := restricting.find(f.names); r != nil {
			verb := " denies"
			if r.decision == Ask {
				verb = " asks about"
			}
			why := "it holds " + quote(f.Target) + ", which rule " + strconv.Quote(r.Name) + verb + w.advice()
			w.report(Judgment{Decision: Ask, Rule: &r.Rule, Reason: r.reason, Why: why})
			return true
		}
	}
	return false
}

func (w *walk) link(link file) {
	target, err := w.resolve(link.Target, false)
	if err != nil {
		w.report(Judgment{Decision: Ask, Why: "it holds the link " + quote(link.Target) + ", and " + err.Error()})
		return
	}
	target.names = append(target.names, link.names...)
	judgment, allowedBy := w.file(w.effect, target, w.restricting[0])
	if judgment.Basis == BasisProtected || !w.restricted(target) {
		judgment.Why = "it holds a link to " + quote(target.Target) + ", and " + judgment.Why
		w.report(judgment)
	}
	if target.Dir && !w.settled() {
		w.enter(target, allowedBy)
	}
}

func (w *walk) report(judgment Judgment) {
	if judgment.Decision.stricterThan(w.found.Decision) {
		judgment.Basis = BasisTree
		w.found = judgment
	}
}

func (w *walk) advice() string {
	if w.effect.Kind == sdk.KindRead {
		return "; the search tool leaves such files out and needs no approval"
	}
	return "; name the files instead (the search and find_files tools leave such files out)"
}
