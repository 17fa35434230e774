//go:build unix

package changeset

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
)

const (
	scriptBefore = `echo a >a; echo gone >gone; echo x >run; echo f >becomes-dir; ln -s a link
		mkdir -p becomes-file/sub; echo 1 >becomes-file/sub/one`
	scriptAfter = `echo A >a; echo x >run; chmod 750 run; mkdir becomes-dir; echo in >becomes-dir/in; ln -s run link
		echo file >becomes-file; mkdir -p new/deep; echo n >new/deep/n; chmod 555 new`
)

func scratch(t *testing.T, script string) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { run(t, dir, "chmod -R u+w .") })
	run(t, dir, script)
	return dir
}

func run(t *testing.T, dir, script string) {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

func tree(dir string) map[string]string {
	found := map[string]string{}
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, _ error) error {
		content, err := os.Readlink(path)
		if err != nil {
			data, _ := os.ReadFile(path)
			content = string(data)
		}
		found[path[len(dir):]] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	})
	return found
}

func wantTree(t *testing.T, dir, script string) {
	t.Helper()
	if got, want := tree(dir), tree(scratch(t, script)); !maps.Equal(got, want) {
		t.Errorf("the tree is\n%q, want\n%q", got, want)
	}
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func newSet(t *testing.T, dir string, steps ...Step) Set {
	t.Helper()
	for i := range steps {
		steps[i].Path = filepath.Join(dir, steps[i].Path)
		seen, err := Look(steps[i].Path)
		if err != nil {
			t.Fatal(err)
		}
		steps[i].Seen = seen
	}
	return Set{Steps: steps, LockDir: t.TempDir()}
}

// everyKind takes a tree from scriptBefore to scriptAfter.
func everyKind(t *testing.T, dir string) Set {
	return newSet(t, dir,
		Step{Path: "a", Action: WriteFile, Content: text("A\n")},
		Step{Path: "gone", Action: Remove},
		Step{Path: "run", Action: SetMode, Mode: new(fs.FileMode(0o750))},
		Step{Path: "becomes-dir", Action: Remove},
		Step{Path: "becomes-dir/in", Action: WriteFile, Content: text("in\n")},
		Step{Path: "link", Action: MakeLink, Target: "run"},
		Step{Path: "becomes-file", Action: WriteFile, Content: text("file\n")},
		Step{Path: "becomes-file/sub", Action: Remove},
		Step{Path: "becomes-file/sub/one", Action: Remove},
		Step{Path: "new", Action: MakeFolder, Mode: new(fs.FileMode(0o555))},
		Step{Path: "new/deep/n", Action: WriteFile, Content: text("n\n")},
	)
}

func TestEveryKindOfStep(t *testing.T) {
	dir := scratch(t, scriptBefore)
	if err := everyKind(t, dir).Apply(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantTree(t, dir, scriptAfter)
}

func TestAChangeBySomeoneElseTakesEverythingBack(t *testing.T) {
	for _, theirs := range []string{"ln -sf gone link", "echo mine >becomes-file/sub/mine", "mkdir new"} {
		dir := scratch(t, scriptBefore)
		set := everyKind(t, dir)
		set.Steps[0].Content = func(io.Writer) error {
			run(t, dir, theirs)
			return nil
		}
		if err := set.Apply(t.Context()); !errors.Is(err, rewrite.ErrChanged) {
			t.Errorf("%s: got %v", theirs, err)
		}
		wantTree(t, dir, scriptBefore+"\n"+theirs)
	}
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	dir := scratch(t, scriptBefore)
	set := everyKind(t, dir)
	set.Steps[len(set.Steps)-1].Content = func(io.Writer) error { return io.ErrShortWrite }
	if err := set.Apply(t.Context()); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got %v", err)
	}
	wantTree(t, dir, scriptBefore)
}

func TestACancellationAfterTheFirstSwapTakesNothingBack(t *testing.T) {
	dir := scratch(t, "mkdir a b")
	set := newSet(t, dir, Step{Path: "a/f", Action: WriteFile, Content: text("1\n")}, Step{Path: "b/f", Action: WriteFile, Content: text("2\n")})
	unlock, err := rewrite.LockFolder(t.Context(), filepath.Join(dir, "b"), set.LockDir)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	applied := make(chan error, 1)
	go func() { applied <- set.Apply(ctx) }()
	testkit.Eventually(t, "the first swap", func() bool { return tree(dir)["/a/f"] != "" })
	cancel()
	unlock()
	if err := <-applied; err != nil {
		t.Error(err)
	}
	wantTree(t, dir, "mkdir a b; echo 1 >a/f; echo 2 >b/f")
}

func TestNoLinkIsFollowed(t *testing.T) {
	const script = "mkdir -p outside/sub; ln -s outside link"
	dir := scratch(t, script)
	err := newSet(t, dir, Step{Path: "link/sub/f", Action: WriteFile, Content: text("x")}).Apply(t.Context())
	if !errors.Is(err, folder.ErrLink) {
		t.Errorf("got %v", err)
	}
	wantTree(t, dir, script)
}

func TestRecoverAfterAKillAtEachSwap(t *testing.T) {
	const swaps = 6
	for made := -1; made <= swaps; made++ {
		dir := scratch(t, scriptBefore)
		set := everyKind(t, dir)
		must := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		p, err := newPlan(set.Steps)
		must(err)
		j, err := openJournal(set.LockDir, p)
		must(err)
		must(p.stage(t.Context(), rewrite.Careful))
		want := scriptBefore
		if made >= 0 {
			want = scriptAfter
			must(j.commit())
			for _, s := range p.Swaps[:made] {
				must(inParent(s.Path, s.forward))
			}
		}
		// The first two swaps are also stopped halfway, each in its own way.
		switch made {
		case 0:
			must(os.Link(p.Swaps[0].Path, filepath.Join(dir, p.Swaps[0].Old)))
		case 1:
			must(os.Rename(p.Swaps[1].Path, filepath.Join(dir, p.Swaps[1].Old)))
		}

		halfway := tree(dir)
		Recover(t.Context(), set.LockDir)
		if !maps.Equal(tree(dir), halfway) {
			t.Errorf("after %d swaps: the set of a living process was touched", made)
		}
		must(j.lock.Close())
		Recover(t.Context(), set.LockDir)
		wantTree(t, dir, want)
		if left, _ := os.ReadDir(filepath.Dir(j.base)); len(left) > 0 {
			t.Errorf("after %d swaps: %v is left", made, left)
		}
	}
}
