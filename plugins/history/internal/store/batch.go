package store

import (
	"io"
	"sync"

	"github.com/minio/minlz"
)

// smallChunk is the size up to which compressing a chunk is quicker than looking it up.
const smallChunk = 32 << 10

// Batch stores content for one goroutine. It hands its chunks to the transaction
// many at a time, so that goroutines which read files side by side seldom wait
// for each other.
type Batch struct {
	tx *Tx
	// sealed holds the waiting chunks, one after another.
	sealed  []byte
	waiting []waitingChunk
}

type waitingChunk struct {
	hash       []byte
	start, end int
}

// A batch is flushed once it holds chunkSize, so the chunk that fills it needs as much again.
var batchPool = sync.Pool{New: func() any { return &Batch{sealed: make([]byte, 0, 2*chunkSize)} }}

// NewBatch returns a batch, which must be closed before the transaction commits.
func (t *Tx) NewBatch() *Batch {
	b := batchPool.Get().(*Batch)
	b.tx = t
	return b
}

// Put stores what r holds. Its error is that of r; see [Tx.Err] for the store's.
func (b *Batch) Put(r io.Reader) (Content, error) { return split(r, b.add) }

func (b *Batch) add(hash, chunk []byte, scratch *buffers) {
	if len(chunk) > smallChunk && b.tx.Get([]any{new(int64)}, `SELECT pack FROM chunks WHERE hash = ?`, hash) {
		return
	}
	// The next level makes source code a sixth smaller, and takes two thirds longer.
	scratch.compressed, _ = minlz.Encode(scratch.compressed, chunk, minlz.LevelSuperFast) // only a block over 8 MiB fails
	start := len(b.sealed)
	b.sealed = b.tx.store.cipher.Seal(b.sealed, nil, scratch.compressed, hash)
	b.waiting = append(b.waiting, waitingChunk{hash: hash, start: start, end: len(b.sealed)})
	if len(b.sealed) >= chunkSize {
		b.flush()
	}
}

func (b *Batch) flush() {
	if len(b.waiting) == 0 {
		return
	}
	b.tx.mu.Lock()
	defer b.tx.mu.Unlock()
	for _, chunk := range b.waiting {
		b.tx.appendChunk(insertChunk, chunk.hash, b.sealed[chunk.start:chunk.end])
	}
	b.sealed, b.waiting = b.sealed[:0], b.waiting[:0]
}

// Close stores the chunks that still wait. The batch cannot be used again.
func (b *Batch) Close() {
	b.flush()
	b.tx = nil
	batchPool.Put(b)
}
