package rewrite

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/errand/errand/plugins/internal/folder"
)

func openToAppend(t *testing.T, path string) *os.File {
	t.Helper()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	return file
}

func TestAWriteAfterTheLastComparisonIsNotLost(t *testing.T) {
	for _, c := range []struct {
		want    string
		err     error
		outside func(path string) error
	}{
		{"new+more", nil, func(path string) error {
			file := openToAppend(t, path)
			_, err := file.WriteString("+more")
			return errors.Join(err, file.Close())
		}},
		{"own", ErrChanged, func(path string) error { return os.WriteFile(path, []byte("own"), 0o644) }},
		{"old, renamed", ErrChanged, func(path string) error {
			return errors.Join(os.WriteFile(path+"~", []byte("old, renamed"), 0o644), os.Rename(path+"~", path))
		}},
	} {
		path := scratch(t)
		old, err := Peek(path)
		must(t, err)
		dir, err := folder.Open(filepath.Dir(path))
		must(t, err)
		temp, err := newTemporary(dir, "f", 0o644)
		must(t, err)
		_, err = temp.file.WriteString("new")
		must(t, err, temp.ensureNamed(), c.outside(path))
		if err := temp.replaceTarget(old, false); !errors.Is(err, c.err) {
			t.Errorf("for %q got %v, want %v", c.want, err, c.err)
		}
		temp.discard()
		dir.Close()
		alone(t, path, c.want)
	}
}

func TestAFileThatIsOpenForWritingNeedsAChoice(t *testing.T) {
	path := scratch(t)
	log := openToAppend(t, path)
	defer log.Close()
	err := write(t, path, Careful, "new")
	if _, ok := errors.AsType[*LossError](err); !ok {
		t.Errorf("got %v", err)
	}
	must(t, write(t, path, InPlace, "n"))
	_, err = log.WriteString("+more")
	must(t, err)
	alone(t, path, "n+more")
	must(t, write(t, path, Replace, "new"))
	alone(t, path, "new")
}

func TestShrinkingKeepsAnAppend(t *testing.T) {
	path := scratch(t)
	must(t, os.WriteFile(path, []byte("new---+more"), 0o644))
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	must(t, shrink(file, 6, 3), file.Close())
	alone(t, path, "new+more")
}
