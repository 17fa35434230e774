package store

import (
	"strings"
	"testing"
)

func TestOthersUseTheStoreDuringASweep(t *testing.T) {
	dir := t.TempDir()
	sweeper, other := New(dir), New(dir)
	defer sweeper.Close()
	defer other.Close()
	update := func(s *Store, do func(*Tx) error) {
		t.Helper()
		if err := s.Update(t.Context(), do); err != nil {
			t.Fatal(err)
		}
	}
	stored, live := map[string]Content{}, map[string]bool{}
	keep := func(tx *Tx, text string) {
		stored[text] = put(tx, text)
		for hash := range stored[text].Chunks() {
			live[hash] = true
		}
	}
	isLive := func(hash string) bool { return live[hash] }
	for _, pack := range []string{"first", "second", "third"} {
		update(sweeper, func(tx *Tx) error {
			tx.newPack()
			keep(tx, pack)
			put(tx, "dead in "+pack)
			return nil
		})
	}

	// The other stores again what has just been swept, and later sweeps too.
	meanwhile := []func(*Tx) error{
		func(tx *Tx) error { keep(tx, "dead in first"); return nil },
		func(tx *Tx) error { return tx.Sweep(isLive, tx.Err) },
		func(tx *Tx) error { keep(tx, "new"); return nil },
	}
	pauses := 0
	update(sweeper, func(tx *Tx) error {
		return tx.Sweep(isLive, func() error {
			pauses++
			return tx.Yield(t.Context(), func() { update(other, meanwhile[pauses-1]) })
		})
	})
	if pauses != 3 {
		t.Errorf("it paused %d times for three packs", pauses)
	}

	update(other, func(tx *Tx) error {
		for want, content := range stored {
			var got strings.Builder
			if err := tx.Copy(&got, content); err != nil || got.String() != want {
				t.Errorf("%q reads as %q: %v", want, got.String(), err)
			}
		}
		waste := tx.ContentBytes()
		tx.EachChunk(func(_ string, size int64) { waste -= size })
		if waste != 0 {
			t.Errorf("%d dead bytes are left", waste)
		}
		return nil
	})
}

func put(tx *Tx, text string) Content {
	batch := tx.NewBatch()
	defer batch.Close()
	content, _ := batch.Put(strings.NewReader(text)) // reading a string cannot fail
	return content
}
