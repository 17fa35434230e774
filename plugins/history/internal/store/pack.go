package store

import (
	"bufio"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
)

// A pack is a file of chunks, one after another. A file for each chunk would
// take several times as long for the thousands of small files in a workspace.
// Only the newest pack grows, and pruning rewrites those that hold dead chunks.
const (
	packFolder = "packs"
	packSize   = 32 << 20
)

type location struct{ pack, start, length int64 }

func (s *Store) packPath(id int64) string {
	return filepath.Join(s.dir, packFolder, strconv.FormatInt(id, 10))
}

func (s *Store) readChunk(at location, buffer []byte) ([]byte, error) {
	file, err := os.Open(s.packPath(at.pack))
	if err != nil {
		return buffer, err
	}
	defer file.Close()
	buffer = slices.Grow(buffer[:0], int(at.length))[:at.length]
	_, err = file.ReadAt(buffer, at.start)
	return buffer, err
}

type packWriter struct {
	id     int64
	file   *os.File
	buffer *bufio.Writer
	// committed is its size before this transaction, and size includes the buffer.
	committed, size int64
}

var writerPool = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, 256<<10) }}

// The statements that appendChunk takes.
const (
	insertChunk = `INSERT OR IGNORE INTO chunks (hash, pack, start, length) VALUES (?, ?, ?, ?)`
	moveChunk   = `REPLACE INTO chunks (hash, pack, start, length) VALUES (?, ?, ?, ?)`
)

// appendChunk adds a chunk to the newest pack, unless the statement changes no
// row. The caller holds t.mu.
func (t *Tx) appendChunk(statement string, hash, sealed []byte) {
	if t.pack != nil && t.pack.size >= packSize {
		t.closePack()
	}
	if t.pack == nil {
		t.openPack()
	}
	if t.err != nil {
		return
	}
	if t.exec(statement, hash, t.pack.id, t.pack.size, len(sealed)) == 0 {
		return
	}
	_, err := t.pack.buffer.Write(sealed)
	_ = t.fail(err)
	t.pack.size += int64(len(sealed))
}

func (t *Tx) openPack() {
	var id, size int64
	if !t.get([]any{&id, &size}, `SELECT id, size FROM packs ORDER BY id DESC LIMIT 1`) || size >= packSize {
		id, size = t.newPack(), 0
	}
	if t.err != nil {
		return
	}
	file, err := os.OpenFile(t.store.packPath(id), os.O_WRONLY|os.O_CREATE, 0o600)
	if t.fail(err) != nil {
		return
	}
	// Whatever lies past the recorded size is from a transaction that never committed.
	_, err = file.Seek(size, 0)
	_ = t.fail(err)
	buffer := writerPool.Get().(*bufio.Writer)
	buffer.Reset(file)
	t.pack = &packWriter{id: id, file: file, buffer: buffer, committed: size, size: size}
}

func (t *Tx) newPack() (id int64) {
	t.get([]any{&id}, `INSERT INTO packs DEFAULT VALUES RETURNING id`)
	return id
}

func (t *Tx) closePack() {
	p := t.pack
	if p == nil || t.err != nil || t.fail(p.buffer.Flush()) != nil {
		return
	}
	t.pack = nil
	writerPool.Put(p.buffer)
	_ = t.fail(p.file.Close())
	if p.size != p.committed {
		t.exec(`UPDATE packs SET size = ? WHERE id = ?`, p.size, p.id)
	}
}

// abandon gives back the room that a failed transaction took.
func (p *packWriter) abandon() {
	_ = p.file.Truncate(p.committed) // or else the next one writes over it
	p.file.Close()
}

// dropLostChunks forgets what a power cut took from the end of a pack, and has
// every file read again, so that those which still exist are stored anew.
func (t *Tx) dropLostChunks() {
	for id, size := range t.packSizes() {
		var onDisk int64
		info, err := os.Stat(t.store.packPath(id))
		if err == nil {
			onDisk = info.Size()
		} else if !errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if onDisk < size {
			t.exec(`DELETE FROM chunks WHERE pack = ? AND start + length > ?`, id, onDisk)
			t.exec(`UPDATE packs SET size = ? WHERE id = ?`, onDisk, id)
			t.exec(`UPDATE files SET reread = 1`)
			t.exec(`UPDATE workspaces SET generation = ?`, rand.Int64())
		}
	}
}

func (t *Tx) packSizes() map[int64]int64 {
	sizes := map[int64]int64{}
	var id, size int64
	t.each([]any{&id, &size}, func() { sizes[id] = size }, `SELECT id, size FROM packs`)
	return sizes
}
