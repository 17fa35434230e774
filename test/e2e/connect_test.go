//go:build linux

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func loseConnections(t *testing.T, s *testkit.Scratch) {
	t.Helper()
	if err := os.Remove(filepath.Join(s.State, "connections.json")); err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func TestAConnectionThatTheListHasLostIsFoundAndRemoved(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ client, scope, file, own string }{
		{"claude-code", "user", "home/.claude/settings.json", `{"permissions": {"deny": ["WebSearch"]}}`},
		{"claude-code", "project", "home/.claude.json", `{"theme": "dark"}`},
		{"codex", "user", "home/.codex/config.toml", "model = 'mine'\n"},
		{"gemini", "project", "work/.gemini/settings.json", `{"theme": "dark"}`},
	} {
		t.Run(c.client+" "+c.scope, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			path := s.Put(filepath.Join(s.Root, c.file), c.own)
			connect := []string{"connect", c.client, "--scope", c.scope, "--workspace", s.Work}
			s.OK(connect...)
			loseConnections(t, s)
			wantText(t, s.Run("doctor", "--workspace", s.Work).Stdout, "errand connect "+c.client, "does not list it")

			wantText(t, s.OK(connect...), "Connected")
			wantText(t, s.Run("doctor", "--workspace", s.Work).Stdout, "Past errand")
			wantText(t, s.OK(append(connect, "--remove")...), "Put back")
			if got := s.Get(path); got != c.own {
				t.Errorf("the settings are %q, want %q", got, c.own)
			}
		})
	}
}

func TestRemovingWithoutTheListNamesWhatMayBeTheUsersOwn(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(filepath.Join(s.Home, ".claude/settings.json"), `{"permissions": {"deny": ["Monitor"]}}`)
	s.OK("connect", "claude-code")
	if said := s.OK("connect", "claude-code", "--remove"); strings.Contains(said, "Put back") {
		t.Errorf("with the list, nothing is in doubt: %s", said)
	}

	s.OK("connect", "claude-code")
	loseConnections(t, s)
	wantText(t, s.OK("connect", "claude-code", "--remove"), `"Monitor" in permissions.deny`)
}
