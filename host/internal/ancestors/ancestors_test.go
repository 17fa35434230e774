//go:build unix

package ancestors

import (
	"strings"
	"testing"
)

func TestUpTo(t *testing.T) {
	for top, want := range map[string]string{"/a/b": "/a/b", "/a": "/a/b /a", "/": "/a/b /a /", "/other": "/a/b"} {
		if got := strings.Join(UpTo("/a/b", top), " "); got != want {
			t.Errorf("up to %s: got %q, want %q", top, got, want)
		}
	}
}
