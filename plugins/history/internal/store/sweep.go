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
// that share t.
func (t *Tx) Sweep(live func(hash string) bool) error {
	t.closePack()
	byPack := map[int64][]storedChunk{}
	var dead []string
	var c storedChunk
	t.each([]any{&c.hash, &c.pack, &c.start, &c.length}, func() {
		if live(c.hash) {
			byPack[c.pack] = append(byPack[c.pack], c)
		} else {
			dead = append(dead, c.hash)
		}
	}, `SELECT hash, pack, start, length FROM chunks`)
	for _, hash := range dead {
		t.exec(`DELETE FROM chunks WHERE hash = ?`, []byte(hash))
	}

	// Packs with nothing live go first, which makes room for rewriting the others.
	var wasteful []int64
	for id, size := range t.packSizes() {
		for _, c := range byPack[id] {
			size -= c.length
		}
		if len(byPack[id]) == 0 {
			t.exec(`DELETE FROM packs WHERE id = ?`, id)
		} else if size > 0 {
			wasteful = append(wasteful, id)
		}
	}
	if err := t.commitAndRemovePacks(); err != nil {
		return err
	}
	if len(wasteful) > 0 {
		t.newPack() // the newest may be among them
	}
	for _, id := range wasteful {
		t.moveChunks(byPack[id])
		t.exec(`DELETE FROM packs WHERE id = ?`, id)
		if err := t.commitAndRemovePacks(); err != nil {
			return err
		}
	}
	return t.shrink()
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
