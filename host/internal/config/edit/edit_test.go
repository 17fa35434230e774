package edit

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/errand/errand/host/internal/config"
)

var switchOn = Set("execution.enabled", "true")

func TestMissingFileIsCreated(t *testing.T) {
	f := File{Path: filepath.Join(t.TempDir(), "new", "config.hcl"), StateDir: t.TempDir(), Expect: config.NoFile}
	draft, err := f.Commit(t.Context(), switchOn)
	must(t, err)
	if got := contents(t, f); got != "execution {\n  enabled = true\n}\n" || !draft.Created {
		t.Errorf("created is %v, and the file holds %q", draft.Created, got)
	}
}

func TestDraftWritesNothing(t *testing.T) {
	const src = "execution { enabled = false }\n"
	f := newFile(t, src)
	draft, err := f.Draft(t.Context(), switchOn)
	must(t, err)
	if !draft.Config.Execution.Enabled || !strings.Contains(draft.Diff(), "-"+src+"+execution { enabled = true }\n") || contents(t, f) != src {
		t.Errorf("the diff is\n%s\nand the file holds %q", draft.Diff(), contents(t, f))
	}
}

func TestChangesAtOnceLoseNothing(t *testing.T) {
	const writers = 12
	f := newFile(t, "")
	var wg sync.WaitGroup
	for i := range writers {
		wg.Go(func() {
			if _, err := f.Commit(t.Context(), CreateAgent(fmt.Sprint("agent", i), Agent{})); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	c, err := config.Load(f.Path)
	must(t, err)
	if len(c.Agents) != writers {
		t.Errorf("%d of %d agents are left", len(c.Agents), writers)
	}
}

func TestSaveFromAnEditorMeanwhileIsKept(t *testing.T) {
	f := newFile(t, "# before\n")
	f.Check = func(context.Context, *config.Config) error {
		return os.WriteFile(f.Path, []byte("# from the editor\n"), 0o600)
	}
	_, err := f.Commit(t.Context(), switchOn)
	must(t, err)
	if got := contents(t, f); got != "# from the editor\n\nexecution {\n  enabled = true\n}\n" {
		t.Errorf("the file holds %q", got)
	}
	if stray, _ := filepath.Glob(filepath.Join(filepath.Dir(f.Path), ".errand*")); stray != nil {
		t.Errorf("left behind: %v", stray)
	}
}

func TestExpectedVersion(t *testing.T) {
	f := newFile(t, "# before\n")
	c, err := config.Load(f.Path)
	must(t, err)
	f.Expect = c.Version
	draft, err := f.Commit(t.Context(), switchOn)
	must(t, err)
	if _, err := f.Commit(t.Context(), CreateAgent("a", Agent{})); !errors.Is(err, ErrChanged) {
		t.Errorf("a stale edit gave %v", err)
	}
	f.Expect = draft.Config.Version
	_, err = f.Commit(t.Context(), CreateAgent("a", Agent{}))
	must(t, err)
}

func TestCheckCanRefuse(t *testing.T) {
	f, refusal := newFile(t, "# before\n"), errors.New("no")
	f.Check = func(context.Context, *config.Config) error { return refusal }
	if _, err := f.Commit(t.Context(), switchOn); !errors.Is(err, refusal) || contents(t, f) != "# before\n" {
		t.Errorf("got %v, and the file holds %q", err, contents(t, f))
	}
}
