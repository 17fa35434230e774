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

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// maxWalkEntries bounds all the walks of one call together. It counts entries
// and not time, so that a busy machine decides as an idle one does.
const maxWalkEntries = 500_000

// walkState is what the walks of one call share.
type walkState struct {
	entries int
	// found saves walking again when a command names one tree many times.
	found map[string]Judgment
}

// walk looks through a tree for a file that may not be touched without asking.
type walk struct {
	*evaluation
	effect sdk.Effect
	// restricting holds the read rules even for a write, which can move a file out of their reach.
	restricting []restrictions
	// watched are the patterns that could match something in the tree.
	watched []rootedGlob
	// excepted says that the rule which allows the tree leaves parts of it out.
	excepted bool
	visited  map[string]bool
	found    Judgment
	// leftToSandbox are denied files that need no question if the kernel hides them.
	leftToSandbox []file
}

// tree judges what a folder holds. It allows if nothing there needs a stricter answer than the folder.
func (ev *evaluation) tree(e sdk.Effect, root file, allowedBy *pathEntry) Judgment {
	w := walk{evaluation: ev, effect: e, visited: map[string]bool{}, found: Judgment{Decision: Allow}}
	w.restricting = []restrictions{ev.rulesFor(e.Kind).restrictions()}
	if e.Kind == sdk.KindWrite {
		w.restricting = append(w.restricting, ev.reads.restrictions())
	}
	if e.Listed {
		w.listed(root, allowedBy)
		w.reportReadable()
		return w.found
	}
	id := identity(e, e.Path)
	if found, ok := ev.walks.found[id]; ok {
		return found
	}
	w.enter(root, allowedBy)
	w.reportReadable()
	if ev.walks.found == nil {
		ev.walks.found = map[string]Judgment{}
	}
	ev.walks.found[id] = w.found
	return w.found
}

// listed judges the files that the plugin named, in place of a walk.
func (w *walk) listed(root file, allowedBy *pathEntry) {
	w.watchBelow(root, allowedBy)
	holdsState := w.roots.hasState && root.holds(w.roots.state, false)
	needles, selective := w.needles(root)
	selective = selective && !holdsState && !w.effect.FollowLinks
	folders := map[string]file{}
	for _, rel := range w.effect.Files {
		if !isBelow(rel) {
			w.found = invalid("the plugin listed " + quote(rel) + ", which is not a path below the folder")
			return
		}
		if selective && !containsAny(pattern.Fold(norm.NFC.String(rel)), needles) {
			continue
		}
		f := root.child(rel)
		if holdsState && f.within(w.roots.state) {
			w.found = Judgment{Decision: Deny, Basis: BasisProtected, Why: whyHoldsState}
			return
		}
		switch {
		case w.settled():
		case w.effect.FollowLinks && w.isLinked(folders, f):
			w.link(f)
		case len(w.watched) > 0:
			w.regularFile(f)
		}
	}
}

// maxNeedles is the most that are quicker to try than the index of patterns.
const maxNeedles = 32

// needles returns texts of which a path below root must contain one to match a
// watched pattern, and whether there are few enough to try on each path. That
// judges the files of a large search several times as fast (BenchmarkListedTree).
func (w *walk) needles(root file) (needles []string, selective bool) {
	for _, watched := range w.watched {
		needle := watched.glob.Needle()
		// The folder's own path may supply it, as it does the empty one.
		if len(needles) == maxNeedles || slices.ContainsFunc(root.names, func(name string) bool { return strings.Contains(name, needle) }) {
			return nil, false
		}
		needles = append(needles, needle)
	}
	return needles, true
}

func containsAny(text string, needles []string) bool {
	return slices.ContainsFunc(needles, func(needle string) bool { return strings.Contains(text, needle) })
}

// isBelow reports whether rel is a clean relative path. Unlike [fs.ValidPath], it takes any bytes.
func isBelow(rel string) bool {
	for name := range strings.SplitSeq(filepath.ToSlash(rel), "/") {
		if name == "" || name == "." || name == ".." {
			return false
		}
	}
	return true
}

// isLinked reports whether there may be a symbolic link on the way to f.
func (w *walk) isLinked(folders map[string]file, f file) bool {
	resolved, err := w.resolveIn(folders, f.Target)
	return err != nil || resolved.Target != f.Target
}

// enter walks the root, or a folder that a link leads to.
func (w *walk) enter(root file, allowedBy *pathEntry) {
	if w.visited[root.Target] {
		return
	}
	w.visited[root.Target] = true
	outerWatched, outerExcepted := w.watched, w.excepted
	w.watchBelow(root, allowedBy)
	w.folder(root)
	w.watched, w.excepted = outerWatched, outerExcepted
}

// watchBelow sets watched and excepted for a folder.
func (w *walk) watchBelow(root file, allowedBy *pathEntry) {
	w.watched, w.excepted = nil, false
	for _, restricting := range w.restricting {
		for _, index := range restricting {
			if index == nil {
				continue
			}
			for _, entry := range index.all {
				if root.mayHoldMatch(entry.rootedGlob) {
					w.watched = append(w.watched, entry.rootedGlob)
				}
			}
		}
	}
	if allowedBy == nil || w.withoutRule(w.effect.Kind, root.Target).Decision == Allow {
		return
	}
	for _, except := range allowedBy.except {
		if root.mayHoldMatch(except) {
			w.watched = append(w.watched, except)
			w.excepted = true
		}
	}
}

func (f file) mayHoldMatch(glob rootedGlob) bool {
	return slices.ContainsFunc(f.names, glob.couldMatchBelow)
}

// settled reports whether the rest of the walk could not change its answer.
// Only a link or an exception can lead to something worse than an ask.
func (w *walk) settled() bool {
	return w.found.Decision == Deny || w.found.Decision == Ask && !w.effect.FollowLinks && !w.excepted
}

func (w *walk) folder(dir file) {
	if !w.effect.FollowLinks && !slices.ContainsFunc(w.watched, dir.mayHoldMatch) {
		return
	}
	entries, err := w.readDir(dir.Target)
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

// readDir returns a folder's entries in order, so that the same file is reported each time.
func (w *walk) readDir(path string) ([]fs.DirEntry, error) {
	if w.mustStop() {
		return nil, errWalkLimit
	}
	// The final separator keeps a pipe, put in the folder's place, from blocking the open.
	dir, err := os.Open(path + string(filepath.Separator))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	var entries []fs.DirEntry
	for !w.mustStop() {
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
	return nil, errWalkLimit
}

func (w *walk) mustStop() bool { return w.walks.entries > w.walkLimit || w.ctx.Err() != nil }

// child returns the file at a relative path, with forward slashes, below f.
func (f file) child(rel string) file {
	const separator = string(filepath.Separator)
	target := strings.TrimSuffix(f.Target, separator) + separator + filepath.FromSlash(rel)
	child := file{fspath.Path{Target: target}, make([]string, len(f.names))}
	folded := pattern.Fold(norm.NFC.String(rel))
	for i, parent := range f.names {
		child.names[i] = parent + "/" + folded
	}
	return child
}

func (w *walk) entry(f file, entry fs.DirEntry) {
	switch {
	case entry.IsDir():
		w.folder(f)
	case w.effect.FollowLinks && entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		w.link(f)
	default:
		w.regularFile(f)
	}
}

func (w *walk) regularFile(f file) {
	if r := w.restriction(f); r != nil {
		if w.sandboxMayHide(r) {
			w.leftToSandbox = append(w.leftToSandbox, f)
		} else {
			w.restricted(f)
		}
		return
	}
	if w.excepted && w.rulesFor(w.effect.Kind).allowance(f.Target, f.names, false) == nil {
		judgment := w.withoutRule(w.effect.Kind, f.Target)
		judgment.Why = "it holds " + quote(f.Target) + ", which no rule allows"
		w.report(judgment)
	}
}

// restriction returns the deny or ask rule that covers a file, or nil.
func (w *walk) restriction(f file) *rule {
	for _, restricting := range w.restricting {
		if r := restricting.find(f.names); r != nil {
			return r
		}
	}
	return nil
}

// restricted reports a file that a deny or ask rule covers, and says whether it did.
func (w *walk) restricted(f file) bool {
	r := w.restriction(f)
	if r == nil {
		return false
	}
	verb := " denies"
	if r.decision == Ask {
		verb = " asks about"
	}
	why := "it holds " + quote(f.Target) + ", which rule " + strconv.Quote(r.Name) + verb + w.advice()
	w.report(Judgment{Decision: Ask, Rule: &r.Rule, Reason: r.reason, Why: why})
	return true
}

func (w *walk) link(link file) {
	if w.restricted(link) {
		return
	}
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

// report keeps a judgment if it is the strictest so far.
func (w *walk) report(judgment Judgment) {
	if judgment.Decision.stricterThan(w.found.Decision) {
		judgment.Basis = BasisTree
		w.found = judgment
	}
}

func (w *walk) advice() string {
	if w.effect.Kind == sdk.KindRead {
		return "; name the files instead, or in a search leave such files out, as with grep --exclude"
	}
	return "; name the files instead"
}
