package history

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

const (
	// backgroundCertainty is for how long after its start or its input the changes
	// in a workspace are taken to be those of a program in the background. A server
	// runs for hours, while the user edits too.
	backgroundCertainty = 30 * time.Second
	// clientCallLifetime is how long a client has to carry out a call.
	clientCallLifetime = time.Hour
	// orphanLifetime is how long a call stays open after its owner is found dead,
	// if its host is dead too. The call's programs take a while to stop.
	orphanLifetime = 30 * time.Second
)

// call is an open call: one that has begun and not ended.
type call struct {
	seq     int64
	id      string
	session sdk.Session
	started time.Time
	// fileClock is the start by the clock that files get their times from.
	fileClock int64

	owner, clientCallID string
	hostLock            string
	background, running bool
	scope

	// abandoned says that no process answers for it any more.
	abandoned bool
	// orphaned, unless zero, is when its owner or its host was found dead.
	orphaned time.Time
	// certainUntil, unless zero, is when it may have stopped changing things.
	certainUntil time.Time
}

// scope is what a call could change.
type scope struct {
	// unseen takes in the workspace, but for its skipped folders.
	unseen bool
	// paths are single paths, and trees include all below them.
	paths, trees pathSet
	// parents are the folders above both, which a write makes if they are missing.
	parents pathSet
}

type pathSet map[string]bool

// encode returns the stored form.
func (s pathSet) encode() []byte {
	data := []byte{}
	for path := range s {
		data = append(append(data, path...), 0)
	}
	return data
}

// Scan implements [database/sql.Scanner] for what encode gives.
func (s *pathSet) Scan(value any) error {
	data, _ := value.([]byte)
	*s = pathSet{}
	for path := range strings.SplitSeq(string(data), "\x00") {
		if path != "" {
			(*s)[path] = true
		}
	}
	return nil
}

func (s pathSet) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// contains reports whether path is in the set, or below a path in it.
func (s pathSet) contains(path string) bool {
	for !s[path] {
		parent := filepath.Dir(path)
		if parent == path || len(s) == 0 {
			return false
		}
		path = parent
	}
	return true
}

// addParents adds the folders above path, but for the root of the file system.
func (s pathSet) addParents(path string) {
	for dir := filepath.Dir(path); !s[dir] && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		s[dir] = true
	}
}

func (s *scope) findParents() {
	s.parents = pathSet{}
	for _, set := range []pathSet{s.paths, s.trees} {
		for path := range set {
			s.parents.addParents(path)
		}
	}
}

func (t *txn) loadOpenCalls() {
	t.open = nil
	var c call
	var started, orphaned int64
	t.Each([]any{
		&c.seq, &c.id, &c.session.ID, &c.session.Workspace, &started, &c.fileClock, &orphaned,
		&c.owner, &c.hostLock, &c.clientCallID, &c.background, &c.running, &c.unseen, &c.paths, &c.trees,
	}, func() {
		loaded := c
		loaded.started = time.Unix(0, started)
		if orphaned != 0 {
			loaded.orphaned = time.Unix(0, orphaned)
		}
		t.open = append(t.open, &loaded)
	}, `SELECT seq, id, session, workspace, started, file_clock, orphaned, owner, host_lock, client_call_id, background, running, unseen, paths, trees
		FROM open_calls CROSS JOIN calls ON seq = call ORDER BY call`)
	for _, c := range t.open {
		c.findParents()
		t.h.assess(c)
	}
}

// assess finds out whether a call is abandoned, and until when it surely ran.
func (h *history) assess(c *call) {
	if c.clientCallID != "" {
		c.abandoned = time.Since(c.started) > clientCallLifetime
		return
	}
	if c.background {
		c.doubtFrom(c.started.Add(backgroundCertainty))
	}
	if !c.orphaned.IsZero() {
		c.doubtFrom(c.orphaned)
	}
	c.abandoned = h.owner.abandoned(c.owner, c.id)
	if !c.abandoned {
		return
	}
	died := h.owner.lastSeen(c.owner)
	if died.Before(c.started) {
		died = c.started
	}
	c.doubtFrom(died.Add(heartbeatSlack))
}

// hostLives reports whether the call's host is running, and so will ask for its end.
func (c *call) hostLives() bool { return c.hostLock != "" && isLocked(c.hostLock) }

// isOverdue reports whether the time has come to orphan a call, or to end it unasked.
func (t *txn) isOverdue(c *call) bool {
	if c.orphaned.IsZero() {
		return c.abandoned
	}
	// An owner that lives gave the call up when its end failed, and no host asks again.
	endFailed := c.owner == t.h.owner.id
	return c.abandoned && time.Since(c.orphaned) > orphanLifetime && (endFailed || !c.hostLives())
}

// doubtFrom makes the call's changes uncertain from that time on, if not earlier.
func (c *call) doubtFrom(when time.Time) {
	if c.certainUntil.IsZero() || when.Before(c.certainUntil) {
		c.certainUntil = when
	}
}

// record gives a change to the call that most likely made it, if any could have.
func (t *txn) record(path string, before, after state) {
	chosen := t.likeliest(path, !before.exists && after.isFolder())
	if chosen == nil {
		return
	}
	replaced := before.stamp.Inode != after.stamp.Inode
	if replaced && before.hasContent() {
		t.noteDeparture(chosen, before)
	}
	if before.same(after) {
		return
	}
	if before.isFolder() != after.isFolder() && !chosen.trees.contains(path) && t.isSkipped(chosen.session.Workspace, path) {
		if before.isFolder() && before.notKept == kept {
			before.notKept = ignoredFolder
		}
		if after.isFolder() && after.notKept == kept && !chosen.paths[path] && !chosen.parents[path] {
			after.notKept = ignoredFolder
		}
	}
	t.Exec(`INSERT INTO changes (call, path, folder, before, after, uncertain) VALUES (?, ?, ?, ?, ?, ?)`,
		chosen.seq, path, isFolderChange(before, after), before.encode(), after.encode(), chosen.mayNotHaveChanged(path, before, after))
	if replaced && after.hasContent() {
		t.noteArrival(chosen, path, after)
	}
}

// likeliest returns the call that most likely changed path, or nil if none can have.
func (t *txn) likeliest(path string, newFolder bool) *call {
	var chosen *call
	best := 0
	for _, c := range t.open {
		// Among equals it goes to the one that began last.
		if rank := t.rank(c, path, newFolder); rank > 0 && rank >= best {
			chosen, best = c, rank
		}
	}
	return chosen
}

func isFolderChange(before, after state) bool {
	return (before.isFolder() || !before.exists) && (after.isFolder() || !after.exists)
}

// rank says how likely it is that c changed path. It is 0 if c cannot have.
func (t *txn) rank(c *call, path string, newFolder bool) int {
	const possible, ending, planned, active = 1, 2, 4, 8
	if !c.running {
		return 0
	}
	rank := possible
	if c.paths[path] || c.trees.contains(path) || newFolder && c.parents[path] {
		rank += planned
	} else if !c.unseen || !t.follows(c.session.Workspace, path) {
		return 0
	}
	switch {
	case c.background:
	case c.id == t.ending:
		rank += active + ending
	case !c.abandoned && c.clientCallID == "": // a client may never carry out its call
		rank += active
	}
	return rank
}

// mayNotHaveChanged reports whether someone else may have made the change of path.
func (c *call) mayNotHaveChanged(path string, before, after state) bool {
	if c.clientCallID != "" {
		return true // until the client reports the call's end
	}
	if c.certainUntil.IsZero() || time.Now().Before(c.certainUntil) {
		return false
	}
	changed := stampOf(path).Changed
	inPlace := before.exists && after.exists && before.stamp.Inode == after.stamp.Inode
	if !inPlace {
		changed = c.lastChangeOnTheWayTo(path)
	}
	return changed == 0 || changed > c.certainUntil.UnixNano()
}

// lastChangeOnTheWayTo returns the latest time at which path can have come or gone.
// A removal leaves its time on the folder above, and moving a folder leaves none
// on what is in it.
func (c *call) lastChangeOnTheWayTo(path string) int64 {
	root := c.session.Workspace
	var latest int64
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		covered := path != root && fspath.Within(path, root) || c.trees.contains(path)
		if latest != 0 && !covered {
			break
		}
		latest = max(latest, stampOf(path).Changed)
	}
	return latest
}

// note says that what c does at or below path is not followed.
func (t *txn) note(c *call, path, why string) {
	t.Exec(`INSERT INTO changes (call, path, folder, note) VALUES (?, ?, 1, ?)`, c.seq, path, why)
}
