package confine

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/errand/errand/internal/inotify"
)

func TestAChangeIsSeenWithOrWithoutAWatch(t *testing.T) {
	for name, limit := range map[string]int{"watched": 1, "polled": 0} {
		dir, w := t.TempDir(), newWatcher()
		defer w.close()
		w.limit = min(w.limit, limit)
		w.add(dir)
		file := filepath.Join(dir, ".env")
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if changed := w.take(); !withinAny(file, changed) {
			t.Errorf("%s: the changes are %q", name, changed)
		}
		if changed := w.take(); len(changed) > 0 {
			t.Errorf("%s: %q changed twice", name, changed)
		}
	}
}

func TestAfterTooManyChangesEverythingHasChanged(t *testing.T) {
	w := newWatcher()
	defer w.close()
	w.watched[1] = "/folder"
	for i := range maxPending + 1 {
		w.note(inotify.Event{Watch: 1, Name: string(rune('0' + i))})
	}
	if changed := w.take(); !slices.Equal(changed, []string{"/"}) {
		t.Errorf("%d paths have changed", len(changed))
	}
}
