package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

const tasksProject = `policy {
  allow "tasks" { run = ["./tasks *"] }
  deny "no lint" { run = ["make lint"] }
}
environment {
  set   = { STAGE = "from the project" }
  unset = ["LANG"]
}
`

func expectText(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func layerExample(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "examples/policies/layers", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestARunningHostFollowsAProjectAndItsTrust(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "deny"`})
	s.Put("tasks", "#!/bin/sh\necho \"$STAGE,$LANG\"")
	m := s.MCP()
	tasks := func() testkit.Result { return m.Call("local_exec", testkit.Input{"command": "./tasks"}) }
	expectDenied := func(when string) {
		t.Helper()
		if result := tasks(); result.Code() != "denied" {
			t.Errorf("%s: %s", when, result.Text())
		}
	}
	expectDenied("with no file")
	path := s.Put(".errand.hcl", tasksProject)
	expectDenied("before trust")
	expectText(t, "the check", s.Run("policy", "check", "make lint").Stdout, path+":3")
	expectText(t, "doctor", s.Run("doctor").Stdout, "the rest is not trusted")

	expectText(t, "trust", s.OK("trust"), `   2 |   allow "tasks"`)
	if result := tasks(); result.Str("stdout") != "from the project,\n" {
		t.Errorf("after trust: %s", result.Text())
	}
	expectText(t, "the settings", s.OK("config", "show", "--json"), `"layer": "project"`, "from the project")
	s.Put(path, tasksProject+"\n")
	expectDenied("after a change")
	s.OK("trust")
	s.OK("trust", "--revoke")
	expectDenied("after revoking")

	s.Put(path, "policy {\n  hunter2 = 1\n}\n")
	message := m.Call("read_file", testkit.Input{"file_path": "tasks"}).Message()
	expectText(t, "the refusal", message, path+":2")
	if strings.Contains(message, "hunter2") {
		t.Errorf("the refusal shows the file's text: %s", message)
	}
	expectText(t, "validation", s.Run("config", "validate").Stderr, path+":2:3", "hunter2")
}

func TestNoToolWritesOrTrustsAProjectFile(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	expectDenied := func(commands ...string) {
		t.Helper()
		for _, command := range commands {
			if result := m.Call("local_exec", testkit.Input{"command": command}); result.Code() != "denied" {
				t.Errorf("%s: %s", command, result.Text())
			}
		}
	}
	s.Put("draft", tasksProject)
	expectDenied("cp draft .errand.hcl", "mkdir a; echo > a/.errand.hcl", "ln -s draft .errand.hcl", "mv draft .errand.hcl")
	s.Put(".errand.hcl", tasksProject)
	expectDenied("rm .errand.hcl", "mv ../work ../moved", "errand trust", "direnv allow")

	s.Put("script", "#!/bin/sh\n"+filepath.Join(testkit.BinDir(t), "errand")+" trust")
	expectText(t, "trust from a script", m.Exec("./script").Text(), "refusing to trust")
}

func TestARepositorysFileHoldsInItsSubfolders(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	s.Put(".errand.hcl", layerExample(t, ".errand.hcl"))
	s.Put(".git/HEAD", "")
	// A repository inside the first does not shed its rules.
	s.Put("fixtures/.git/HEAD", "")
	sub := s.Path("fixtures")
	expectText(t, "the check", s.Run("--workspace", sub, "policy", "check", "cat production/users.csv").Stdout, `rule "customer data" denies it`)
	s.OK("--workspace", sub, "trust")
	expectText(t, "the tests", s.OK("--workspace", sub, "policy", "test"), "2 passed, 0 failed")
}

func TestTrustShowsAFileSafely(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(".errand.hcl", tasksProject+"# \x1b[2J \u202e\n")
	if shown := s.OK("trust"); strings.ContainsAny(shown, "\x1b\u202e") {
		t.Errorf("trust printed %q", shown)
	}
}
