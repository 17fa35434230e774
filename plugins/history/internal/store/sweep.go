package store

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// ContentBytes returns the size of the packs.
func (t *Tx) ContentBytes() (size int64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closePack()
	t.get([]any{&size}, `SELECT coalesce(sum(size), 0) FROM packs`)
	return size
}

// EachChunk calls visit, which must not use t, with the stored size of each chunk.
func (t *Tx) EachChunk(visit func(hash string, size int64)) {
	var hash string
	var size int64
	t.Each([]any{&hash, &size}, func() { visit(hash, size) }, `SELECT hash, length FROM chunks`)
}

type storedChunk struct {
	hash string
	location
}

// Sweep removes from the disk every chunk that is not live, and whatever has been
// deleted from the database. It commits as it goes, and is not for goroutines
// that share t. It calls pause, which may yield, before it rewrites each pack.
// By then the dead chunks are forgotten, so others store them anew.
func (t *Tx) Sweep(live func(hash string) bool, pause func() error) error {
	t.closePack()
	liveBytes := map[int64]int64{}
	var dead []string
	var c storedChunk
	t.each([]any{&c.hash, &c.pack, &c.length}, func() {
		if live(c.hash) {
			liveBytes[c.pack] += c.length
		} else {
			dead = append(dead, c.hash)
		}
	}, `SELECT hash, pack, length FROM chunks`)
	for _, hash := range dead {
		t.exec(`DELETE FROM chunks WHERE hash = ?`, []byte(hash))
	}

	// Packs with nothing live go first, which makes room for rewriting the others.
	var wasteful []int64
	for id, size := range t.packSizes() {
		if liveBytes[id] == 0 {
			t.exec(`DELETE FROM packs WHERE id = ?`, id)
		} else if size > liveBytes[id] {
			wasteful = append(wasteful, id)
		}
	}
	if err := t.commitAndRemovePacks(); err != nil {
		return err
	}
	// The newest goes first, so that no other's chunks are added to it and moved twice.
	slices.Sort(wasteful)
	for _, id := range slices.Backward(wasteful) {
		if err := pause(); err != nil {
			return err
		}
		if err := t.rewritePack(id); err != nil {
			return err
		}
	}
	return t.shrink()
}

// rewritePack moves the chunks out of a pack, and removes it. It looks them up
// anew, since others may have added to the pack or rewritten it during a pause.
func (t *Tx) rewritePack(id int64) error {
	t.closePack()
	var chunks []storedChunk
	var c storedChunk
	t.each([]any{&c.hash, &c.pack, &c.start, &c.length}, func() { chunks = append(chunks, c) },
		`SELECT hash, pack, start, length FROM chunks WHERE pack = ?`, id)
	if !t.get([]any{new(int)}, `SELECT 1 FROM packs WHERE id > ? LIMIT 1`, id) {
		t.newPack()
	}
	t.moveChunks(chunks)
	t.exec(`DELETE FROM packs WHERE id = ?`, id)
	return t.commitAndRemovePacks()
}

// moveChunks copies chunks to the newest pack, and waits for the disk.
func (t *Tx) moveChunks(chunks []storedChunk) {
	slices.SortFunc(chunks, func(a, b storedChunk) int { return cmp.Compare(a.start, b.start) })
	written := map[int64]bool{}
	var sealed []byte
	for _, c := range chunks {
		var err error
		sealed, err = t.store.readChunk(c.location, sealed)
		if t.fail(err) != nil {
			return
		}
		t.appendChunk(moveChunk, []byte(c.hash), sealed)
		if t.err != nil {
			return
		}
		written[t.pack.id] = true
	}
	t.closePack()
	for id := range written {
		_ = t.fail(syncFile(t.store.packPath(id)))
	}
}

func syncFile(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}

// commitAndRemovePacks commits, and removes the packs that have no row. The
// checkpoint comes between, so that no power cut brings back a row without its pack.
func (t *Tx) commitAndRemovePacks() error {
	if err := t.checkpoint(); err != nil {
		return err
	}
	known := t.packSizes()
	dir := filepath.Join(t.store.dir, packFolder)
	entries, err := os.ReadDir(dir)
	if t.fail(err) != nil {
		return t.err
	}
	for _, entry := range entries {
		id, err := strconv.ParseInt(entry.Name(), 10, 64)
		if _, ok := known[id]; err == nil && !ok {
			_ = t.fail(os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return t.err
}

// checkpoint commits, and empties the write-ahead log into the database.
func (t *Tx) checkpoint() error {
	if err := t.commit(); err != nil {
		return err
	}
	t.get([]any{new(int), new(int), new(int)}, `PRAGMA wal_checkpoint(TRUNCATE)`)
	return t.begin()
}

// shrink gives the database's free pages back to the file system.
func (t *Tx) shrink() error {
	t.each(nil, func() {}, `PRAGMA incremental_vacuum`)
	return t.checkpoint()
}
