package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk/plugintest"
)

func TestThePluginSweepsWhenItStarts(t *testing.T) {
	state := t.TempDir()
	note := filepath.Join(state, "locks", "writing", strings.Repeat("0", 32))
	if err := os.MkdirAll(filepath.Dir(note), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(note, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	plugintest.Start(t, plugintest.Options{StateDir: state})
	testkit.Eventually(t, "the note is swept", func() bool {
		_, err := os.Stat(note)
		return os.IsNotExist(err)
	})
}
