package record

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/errand/errand/internal/plaintext"
)

// ErrRange is wrapped by the error for a stream or a range that cannot exist.
var ErrRange = errors.New("no such range")

// Chunk is a range of a call's raw output.
type Chunk struct {
	// Agent made the call, and State is how far it has got.
	Agent string
	State State
	// Data is as the command printed it, and may not be text.
	Data []byte
	// Offset is where Data starts in the stream.
	Offset int64
	// Dropped counts the bytes from the offset asked for up to Offset that the
	// record did not keep.
	Dropped int64
	// Next is where to go on. The stream ends there if it is Total, unless the
	// call is running.
	Next int64
	// Total counts all that was printed, dropped bytes included.
	Total int64
}

// ReadOutput returns up to limit bytes of [Stdout] or [Stderr], by the offsets
// that they had when printed. From an offset that was dropped it goes on at the
// next that was kept; a chunk never spans the gap.
//
// A chunk ends between UTF-8 characters, and is longer than limit only if its
// one character is. It starts exactly at offset, so chunks read by Next add up
// to the raw bytes.
func (s *Store) ReadOutput(ctx context.Context, id, stream string, offset, limit int64) (chunk Chunk, err error) {
	if stream != Stdout && stream != Stderr {
		return Chunk{}, fmt.Errorf("%w: the stream is %q, and must be stdout or stderr", ErrRange, plaintext.Clip(stream, nameBytes))
	} else if offset < 0 || limit <= 0 {
		return Chunk{}, fmt.Errorf("%w: the offset must be 0 or more, and the limit 1 or more", ErrRange)
	}
	defer explain(&err, "read the output")
	limit = min(limit, 2*keptBytes)

	chunk, inline, err := s.findOutput(ctx, id, stream)
	if err != nil {
		return Chunk{}, err
	}
	var file *os.File
	if int64(len(inline)) < chunk.Total || chunk.State == Running || chunk.State == Interrupted {
		file, err = os.Open(s.filePath(id, stream))
		if err == nil {
			defer file.Close()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return Chunk{}, err
		}
	}
	// A little more is read, to see whether the last character goes on.
	if file != nil {
		if err := chunk.readFile(file, offset, limit+utf8.UTFMax); err != nil {
			return Chunk{}, err
		}
	} else {
		size := int64(len(inline))
		if chunk.seek(extent{size, size, size}, offset) > 0 {
			chunk.Data = inline[offset:]
		}
	}
	chunk.cut(int(limit))
	chunk.Next = chunk.Offset + int64(len(chunk.Data))
	return chunk, nil
}

func (s *Store) findOutput(ctx context.Context, id, stream string) (chunk Chunk, inline []byte, err error) {
	dead, err := s.deadHosts(ctx)
	if err != nil {
		return chunk, nil, err
	}
	key, _ := firstKey(id)
	var code int
	var host string
	err = s.db.QueryRowContext(ctx, "SELECT agent, state, host, "+stream+"_bytes, "+stream+fromCalls+byID, key, key+keysPerID, id).
		Scan(&chunk.Agent, &code, &host, &chunk.Total, &inline)
	if errors.Is(err, sql.ErrNoRows) {
		err = notFound(id)
	}
	chunk.State = stateOf(code, host, dead)
	return chunk, inline, err
}

// seek moves to the first kept byte at or after offset, and returns how many
// are kept in a row from there.
func (c *Chunk) seek(x extent, offset int64) (kept int64) {
	c.Total = max(c.Total, x.total)
	offset = min(offset, c.Total)
	switch {
	case offset >= x.total:
		c.Offset = c.Total
	case x.head == x.tail || offset >= x.tail:
		c.Offset, kept = offset, x.total-offset
	case offset < x.head:
		c.Offset, kept = offset, x.head-offset
	default:
		c.Offset, kept = x.tail, x.total-x.tail
	}
	c.Dropped = c.Offset - offset
	return kept
}

func (c *Chunk) readFile(file *os.File, offset, limit int64) error {
	c.Data = make([]byte, min(c.seek(readExtent(file), offset), limit))
	for done := int64(0); done < int64(len(c.Data)); {
		position, room := locate(c.Offset + done)
		n, err := file.ReadAt(c.Data[done:min(done+room, int64(len(c.Data)))], position)
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("%s has been cut short", file.Name())
		} else if err != nil {
			return err
		}
		done += int64(n)
	}
	// A running call's ring may have come round meanwhile.
	if x := readExtent(file); c.Offset >= x.head && c.Offset < x.tail {
		lost := min(x.tail-c.Offset, int64(len(c.Data)))
		c.Data, c.Offset, c.Dropped = c.Data[lost:], c.Offset+lost, c.Dropped+lost
	}
	return nil
}

// cut shortens Data to the characters that fit in limit bytes, and at least one.
func (c *Chunk) cut(limit int) {
	end := min(limit, len(c.Data))
	for start := end - 1; start >= max(end-utf8.UTFMax+1, 0); start-- {
		if !utf8.RuneStart(c.Data[start]) {
			continue
		}
		last := c.Data[start:]
		_, size := utf8.DecodeRune(last)
		switch {
		case c.State == Running && !utf8.FullRune(last) && c.Offset+int64(len(c.Data)) == c.Total:
			end = start // the rest of it is still to come
		case start+size > end && start == 0:
			end = size
		case start+size > end:
			end = start
		}
		break
	}
	c.Data = c.Data[:end]
}
