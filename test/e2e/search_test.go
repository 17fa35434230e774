//go:build unix

package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestSearchLeavesOutWhatRulesDenyOrAskAbout(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `
		deny "keys" { read = ["vault/**", "alias/hidden.txt"] }
		ask "drafts" { read = ["**/*.draft"] }`})
	for _, name := range []string{"vault/key", "plan.draft", "real/hidden.txt", "real/open.txt"} {
		s.Put(name, "needle\n")
	}
	if err := os.Symlink("real", s.Path("alias")); err != nil {
		t.Fatal(err)
	}
	m := s.MCP()
	for _, c := range []struct {
		input testkit.Input
		want  string
	}{
		{testkit.Input{"pattern": "needle", "mode": "files", "glob": "!hidden.txt", "limit": 1}, "[map[path:real/open.txt]]"},
		{testkit.Input{"pattern": "needle", "mode": "files", "path": "alias", "limit": 1}, "[map[path:alias/open.txt]]"},
	} {
		if got := m.OK("search", c.input).Fields; fmt.Sprint(got["matches"]) != c.want || got["truncated"] != false {
			t.Errorf("%v gave %v, want %s", c.input, got, c.want)
		}
	}
}

func TestWithoutRgOnlySearchesAreUnavailable(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: `plugin "ripgrep" { settings = { path = "~/absent/rg" } }`})
	s.Put("a", "needle\n")
	m := s.MCP()
	for _, tool := range []string{"search", "find_files"} {
		if result := m.Call(tool, testkit.Input{"pattern": "a"}); result.Code() != "unavailable" || !strings.Contains(result.Message(), "install") {
			t.Errorf("%s gave %v", tool, result.Fields)
		}
	}
	m.OK("read_file", testkit.Input{"file_path": "a"})

	s.Set(testkit.Setup{})
	if got := m.OK("search", testkit.Input{"pattern": "needle"}).Text(); !strings.Contains(got, "a\n1:needle") {
		t.Errorf("with rg back, the search gave %q", got)
	}
}

func TestRgEndsWhenTheHostIsKilled(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	slow := s.Put(s.Home+"/rg", "#!/bin/sh\nsleep 600 &\necho $! >"+s.Path("pid")+"\nwait\n")
	s.Set(testkit.Setup{Extra: fmt.Sprintf(`plugin "ripgrep" { settings = { path = %q, timeout_seconds = 600 } }`, slow)})
	m := s.MCP()
	m.Start("search", testkit.Input{"pattern": "a"})
	pid := s.PIDIn("pid")
	if err := m.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.AwaitEnd(t, pid)
}
