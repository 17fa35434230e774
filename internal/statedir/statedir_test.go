//go:build unix

package statedir

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPath(t *testing.T) {
	cwd, _ := os.Getwd()
	t.Setenv("HOME", "/home/a")
	for _, c := range []struct{ own, xdg, want string }{
		{"/s", "/x", "/s"},
		{"", "/x", "/x/errand"},
		{"", "relative", "/home/a/.local/state/errand"},
		{"~/s", "", "/home/a/s"},
		{"s", "", filepath.Join(cwd, "s")},
	} {
		t.Setenv("ERRAND_STATE_DIR", c.own)
		t.Setenv("XDG_STATE_HOME", c.xdg)
		if got, err := Path(); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
