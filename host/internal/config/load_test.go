package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEmptyFileIsNotTheDefaults(t *testing.T) {
	_, path := scratch(t)
	for _, src := range []string{"", " \n\t\n", "\ufeff\r\n", "\xff\xfe"} {
		must(t, os.WriteFile(path, []byte(src), 0o600))
		if _, err := Follow(path, nil); err == nil || !strings.Contains(err.Error(), "is empty") {
			t.Errorf("a host on %q: %v", src, err)
		}
	}
	equal(t, "with only a comment", mustParse(t, path, "# none").Agents[0].Implicit, true)
	_, err := Load(os.DevNull)
	must(t, err)
}

func TestALinkToNowhereIsNotTheDefaults(t *testing.T) {
	home, _ := scratch(t)
	broken, working := filepath.Join(home, "broken"), filepath.Join(home, "working")
	must(t, os.Symlink(filepath.Join(home, "unmounted"), broken))
	must(t, os.Symlink(t.TempDir(), working))
	for _, path := range []string{broken, filepath.Join(broken, "errand", "config.hcl")} {
		if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "the link "+broken) {
			t.Errorf("Load(%s): %v", path, err)
		}
	}
	_, err := Load(filepath.Join(working, "errand", "config.hcl"))
	must(t, err)
}
