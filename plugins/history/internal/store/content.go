package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

	"github.com/minio/minlz"
)

// chunkSize bounds the memory that a file of any size takes. It also lets the
// versions of a growing file share their beginning.
const chunkSize = 256 << 10

// Content names the bytes of a file: it is the SHA-256 of each of its chunks, in order.
type Content string

// Chunks yields the hash of each chunk.
func (c Content) Chunks() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := string(c); len(rest) >= sha256.Size && yield(rest[:sha256.Size]); {
			rest = rest[sha256.Size:]
		}
	}
}

// ErrLost means that the store no longer has some content.
var ErrLost = errors.New("its content is missing from the history, or damaged")

type buffers struct{ plain, compressed, sealed []byte }

var bufferPool = sync.Pool{New: func() any { return &buffers{plain: make([]byte, chunkSize)} }}

// Hash returns the name of what r holds, and stores nothing.
func Hash(r io.Reader) (Content, error) {
	return split(r, func(_, _ []byte, _ *buffers) {})
}

func split(r io.Reader, visit func(hash, chunk []byte, b *buffers)) (Content, error) {
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	var hashes []byte
	for {
		n, err := io.ReadFull(r, b.plain)
		if n > 0 {
			hash := sha256.Sum256(b.plain[:n])
			hashes = append(hashes, hash[:]...)
			visit(hash[:], b.plain[:n], b)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return Content(hashes), nil
		}
		if err != nil {
			return "", err
		}
	}
}

// Copy writes stored content to w.
func (t *Tx) Copy(w io.Writer, content Content) error {
	b := bufferPool.Get().(*buffers)
	defer bufferPool.Put(b)
	for hash := range content.Chunks() {
		chunk, err := t.load([]byte(hash), b)
		if err != nil {
			return err
		}
		if _, err := w.Write(chunk); err != nil {
			return err
		}
	}
	return nil
}

func (t *Tx) load(hash []byte, b *buffers) ([]byte, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closePack() // the chunk may still be in its buffer
	var at location
	if !t.get([]any{&at.pack, &at.start, &at.length}, `SELECT pack, start, length FROM chunks WHERE hash = ?`, hash) {
		return nil, errors.Join(t.err, ErrLost)
	}
	var err error
	b.sealed, err = t.store.readChunk(at, b.sealed)
	if err != nil {
		return nil, fmt.Errorf("%w (%s)", ErrLost, err.Error()) // not to be taken for an error of the user's file
	}
	b.compressed, err = t.store.cipher.Open(b.compressed[:0], nil, b.sealed, hash)
	if err != nil {
		return nil, ErrLost
	}
	return minlz.Decode(b.plain, b.compressed)
}

// loadKey returns the cipher of the packs. Compression leaves a password in a
// file readable, and encryption keeps it from whatever searches or indexes the
// state folder. It also detects damage. It is no defense against someone who
// reads the database too, where the key is.
func (s *Store) loadKey(ctx context.Context) (cipher.AEAD, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // never fails
	if _, err := s.conn.ExecContext(ctx, `INSERT OR IGNORE INTO store (id, key, pruned_at) VALUES (1, ?, ?)`, key, time.Now().UnixNano()); err != nil {
		return nil, err
	}
	if err := s.conn.QueryRowContext(ctx, `SELECT key FROM store`).Scan(&key); err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
