package record

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Hosts agree on when to prune through a stamp file. Its first line has the
// limits and the hour of the last pruning. After that, each host appends a byte
// for every growthUnit that it has added to the record.
const (
	growthUnit = 64 << 10
	// slack is the share of MaxBytes, as a divisor, that Maintain keeps free for
	// what is written before it is next due.
	slack = 16
)

func (s *Store) stampPath() string { return filepath.Join(s.dir, "record.stamp") }

func stampLine(limits Limits) []byte {
	return fmt.Appendf(nil, "%d %d %s\n", limits.RetainDays, limits.MaxBytes, time.Now().UTC().Format("2006-01-02T15"))
}

// Maintain prunes if that is due and no other host is pruning: once an hour, when
// the limits change, and when the record has grown by a sixteenth of MaxBytes.
// Otherwise it costs the reading of a small file. Call it in the background, at
// the start and then every minute or so; between those calls the store repeats
// it by itself after writes.
func (s *Store) Maintain(ctx context.Context, limits Limits) error {
	s.limits.Store(new(limits))
	s.flushWriter(idleLogPages)
	s.reportGrowth()
	if !s.due(limits) {
		return nil
	}
	lock := flock.New(filepath.Join(s.dir, "record.lock"), flock.SetPermissions(0o600))
	if mine, err := lock.TryLock(); !mine {
		return err
	}
	defer lock.Close()
	if !s.due(limits) {
		return nil
	}
	line := stampLine(limits)
	limits.MaxBytes -= limits.MaxBytes / slack
	if _, err := s.Prune(ctx, limits); err != nil {
		return err
	}
	return os.WriteFile(s.stampPath(), line, 0o600)
}

func (s *Store) due(limits Limits) bool {
	stamp, _ := os.ReadFile(s.stampPath()) // without one it is due
	growth, same := bytes.CutPrefix(stamp, stampLine(limits))
	return !same || limits.MaxBytes > 0 && int64(len(growth))*growthUnit > limits.MaxBytes/slack
}

// reportGrowth tells the other hosts how much this one has written.
func (s *Store) reportGrowth() {
	grown := s.grown.Swap(0)
	s.grown.Add(grown % growthUnit)
	if grown < growthUnit {
		return
	}
	// If this fails, the next hour's pruning makes up for it.
	if stamp, err := os.OpenFile(s.stampPath(), os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = stamp.Write(bytes.Repeat([]byte{'.'}, int(grown/growthUnit)))
		stamp.Close()
	}
}
