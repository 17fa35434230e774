package record

import (
	"encoding/binary"
	"math"
	"os"
)

// The streams of a call's output.
const (
	Stdout = "stdout"
	Stderr = "stderr"
)

// keptBytes is how much of each end of a stream is kept.
const keptBytes = 8 << 20

// extent says which bytes of a stream are kept: [0, head) and [tail, total).
//
// A stream's file holds its extent, then the first keptBytes, then a ring of the
// last keptBytes. So it makes sense at any moment, also after its host is killed.
type extent struct{ head, tail, total int64 }

const extentBytes = 3 * 8

func (x extent) encode() []byte {
	b := make([]byte, 0, extentBytes)
	for _, n := range []int64{x.head, x.tail, x.total} {
		b = binary.LittleEndian.AppendUint64(b, uint64(n))
	}
	return b
}

// readExtent takes a file with no sound extent for an empty one.
func readExtent(file *os.File) extent {
	var b [extentBytes]byte
	_, err := file.ReadAt(b[:], 0)
	at := func(i int) int64 { return int64(binary.LittleEndian.Uint64(b[8*i:])) }
	x := extent{head: at(0), tail: at(1), total: at(2)}
	if err != nil || x.head < 0 || x.head > x.tail || x.tail > x.total {
		return extent{}
	}
	return x
}

// locate returns where in the file the byte at offset goes, and how many
// follow it there before the ring wraps.
func locate(offset int64) (position, room int64) {
	position = offset % keptBytes
	room = keptBytes - position
	if offset >= keptBytes {
		position += keptBytes
	}
	return extentBytes + position, room
}

// spool takes in one stream of a running call.
type spool struct {
	store    *Store
	id, name string
	extent
	// memory is the whole stream, until it is long or has a gap.
	memory []byte
	long   bool
	file   *os.File
}

func (s *spool) add(data []byte, skipped int64) {
	if !s.long && skipped <= 0 && len(s.memory)+len(data) <= inlineBytes {
		s.memory = append(s.memory, data...)
		if s.file == nil {
			s.total += int64(len(data))
			return
		}
	} else if !s.long {
		s.spill()
		s.long, s.memory = true, nil
	}
	if skipped > 0 {
		s.skip(min(skipped, math.MaxInt64/2-s.total)) // a plugin gave the count, so it must not overflow
	}
	s.write(data)
}

// spill starts the file with what is in memory.
func (s *spool) spill() {
	if s.file == nil && len(s.memory) > 0 {
		s.extent = extent{}
		s.write(s.memory)
	}
}

func (s *spool) skip(n int64) {
	s.total += n
	s.tail = s.total
}

func (s *spool) write(data []byte) {
	if s.file == nil {
		s.file, _ = s.store.createFile(s.id, s.name) // a nil file fails each write
	}
	for len(data) > 0 {
		position, room := locate(s.total)
		n := min(int64(len(data)), room)
		if oldest := s.total + n - keptBytes; oldest > max(s.tail, keptBytes) {
			// Readers learn that bytes are gone before they are overwritten.
			s.tail = oldest
			s.publish()
		}
		if _, err := s.file.WriteAt(data[:n], position); err != nil {
			s.skip(int64(len(data)))
			break
		}
		if s.head == s.total && s.head < keptBytes {
			s.head += n
			s.tail = s.head
		}
		s.total += n
		data = data[n:]
	}
	s.publish()
}

func (s *spool) publish() {
	_, _ = s.file.WriteAt(s.encode(), 0) // what the old extent leaves out reads as dropped
}

// close returns the stream if it is short enough for the database.
func (s *spool) close() []byte {
	if s.file != nil {
		s.file.Close()
	}
	s.store.grown.Add(min(s.total, 2*keptBytes))
	return s.memory
}

// removeCopy removes the file of a stream that the database has taken.
func (s *spool) removeCopy() {
	if s.file != nil && !s.long {
		os.Remove(s.file.Name())
	}
}
