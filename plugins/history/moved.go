package history

// A file that a call moves in from a place which is not kept looks like a new one.
// Undo cannot put it back there, so to remove it would destroy the only copy.

const whyOnlyCopy = "it was moved here from a place to which this undo cannot put it back"

// birth says when a file was made, in Unix nanoseconds, and how many names it has.
type birth struct {
	time  int64
	links uint32
}

// move names a file that a call may have moved.
type move struct {
	call  int64
	inode uint64
}

// noteDeparture is for a kept file that has left its path. Wherever it turns up,
// undo can do without it.
func (t *txn) noteDeparture(c *call, before state) {
	m := move{c.seq, before.stamp.Inode}
	t.departed[m] = true
	if seq, ok := t.arrived[m]; ok {
		t.Exec(`UPDATE changes SET moved_in = 0 WHERE seq = ?`, seq)
	}
}

// noteArrival marks the change that was just entered as moved in, if the file at
// path is older than the call and has no other name. A scan may find the two ends
// of a move in either order.
func (t *txn) noteArrival(c *call, path string, after state) {
	m := move{c.seq, after.stamp.Inode}
	if t.departed[m] {
		return
	}
	b, known := birthOf(path)
	if !known || b.time >= t.earliestStart(c, path) || b.links > 1 {
		return
	}
	var seq int64
	t.Get([]any{&seq}, `UPDATE changes SET moved_in = 1 WHERE seq = last_insert_rowid() RETURNING seq`)
	t.arrived[m] = seq
}

// earliestStart returns when c began, or an earlier call that may have written
// path instead. That one's temporary file can be older than c. A terminal does not
// count, since it may have run for hours.
func (t *txn) earliestStart(c *call, path string) int64 {
	earliest := c.fileClock
	for _, other := range t.open {
		if !other.background && t.rank(other, path, false) > 0 {
			earliest = min(earliest, other.fileClock)
		}
	}
	return earliest
}

// fileVersion stays the same when a file is moved. The time tells the file from
// a later one that has got its inode.
type fileVersion struct {
	inode    uint64
	modified int64
}

func versionOf(s state) fileVersion { return fileVersion{s.stamp.Inode, s.stamp.Modified} }

// findOnlyCopies returns the files that were moved from a place to which an undo
// of the changes does not put them back, and what later changes made of them.
func findOnlyCopies(changes []change, undoUncertain bool) map[fileVersion]bool {
	// A move during a scan has its ends found in two turns, and passes for a move in.
	// So does a file that one call puts aside and another brings back. Either may have
	// been written on the way, so they are known by inode alone.
	wasHere := map[uint64]bool{}
	for _, n := range net(changes) {
		if n.before.hasContent() {
			wasHere[n.before.stamp.Inode] = true
		}
	}

	only := map[fileVersion]bool{}
	add := func(s state) {
		if s.hasContent() && s.stamp.Inode != 0 {
			only[versionOf(s)] = true
		}
	}
	for _, c := range changes {
		if c.movedIn && !wasHere[c.after.stamp.Inode] || only[versionOf(c.before)] {
			add(c.after)
		}
		if c.uncertain && !undoUncertain && !c.after.exists {
			add(c.before)
		}
		wasHere[c.after.stamp.Inode] = true
	}
	return only
}
