//go:build linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func examplePlugin(t *testing.T, name string) string {
	if name == "toolbox" {
		return filepath.Join(testkit.Root(), "examples", "plugins", name)
	}
	return testkit.BuildPlugin(t, name, "./examples/plugins/"+name)
}

// installPlugin returns the folder of the copy.
func installPlugin(s *testkit.Scratch, dir string) string {
	var installed struct{ Directory string }
	_ = json.Unmarshal([]byte(s.OK("plugin", "install", dir, "--json")), &installed) // an empty folder fails the test
	return installed.Directory
}

func TestStandardAndExamplePluginsPassVerify(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	var passed []string
	for _, dir := range []string{
		testkit.BinDir(t), examplePlugin(t, "hello"), examplePlugin(t, "wordcount"), examplePlugin(t, "http-approver"), examplePlugin(t, "toolbox"),
	} {
		var reports []struct {
			Plugin string
			Passed bool
			Checks []struct{ Name, Status, Detail string }
		}
		s.JSON(&reports, "plugin", "verify", dir)
		for _, report := range reports {
			if !report.Passed || strings.Contains(fmt.Sprint(report.Checks), " warning ") {
				t.Errorf("%+v", report)
			}
			passed = append(passed, report.Plugin)
		}
	}
	if want := strings.Fields("approvals fileio history lsp ripgrep shell terminal hello wordcount http-approver toolbox"); !slices.Equal(passed, want) {
		t.Errorf("verified %v", passed)
	}
}

func TestExamplePluginsWorkOnceInstalled(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{
		Capabilities: []string{"local_execution", "hello"},
		Policy:       testkit.AllowAll + "deny \"secrets\" {\nread = [\"**/.env\"]\n}",
	})
	installPlugin(s, examplePlugin(t, "hello"))
	m := s.MCP()
	installPlugin(s, examplePlugin(t, "wordcount"))
	installPlugin(s, examplePlugin(t, "toolbox"))
	s.OK("agent", "update", "builder", "--add-builtin-tool", "wordcount")
	s.Put("notes", "one two three")
	if got := m.OK("hello", testkit.Input{"name": "Ada"}).Str("greeting"); got != "Hello, Ada!" {
		t.Errorf("hello gave %q", got)
	}
	if got := m.Exec("biggest 1").Str("stdout"); !strings.HasSuffix(got, "./notes\n") {
		t.Errorf("biggest gave %q", got)
	}
	if got := m.OK("count_words", testkit.Input{"path": "notes"}).Fields["words"]; got != 3.0 {
		t.Errorf("count_words gave %v", got)
	}

	// The plugin knows nothing of the rule.
	if err := os.Symlink(s.Put(".env", "KEY=1"), s.Path("innocent")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{".env", "innocent", s.Work + "/../work/.env"} {
		wantFailure(t, m.Call("count_words", testkit.Input{"path": path}), "denied", "secrets")
	}
}

func TestARunningHostRefusesAChangedPluginAndTakesAnUpgrade(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Capabilities: []string{"trial"}})
	source := testkit.BuildPlugin(t, "trial", "./test/e2e/trialplugin")
	first := installPlugin(s, source)
	s.OK("config", "set", "plugin.trial.settings", `{ greeting = "hi" }`)
	m := s.MCP()
	m.OK("trial", testkit.Input{"do": "greet"})

	s.Put(filepath.Join(first, "bin", "git"), "#!/bin/sh\n")
	wantFailure(t, m.Call("trial", testkit.Input{"do": "greet"}), "unavailable", "bin/git was added")

	installPlugin(s, source)
	if got := m.OK("trial", testkit.Input{"do": "greet"}).Str("said"); got != "hi" {
		t.Errorf("after the upgrade, the setting gave %q", got)
	}
	if _, err := os.Stat(first); err == nil {
		t.Error("the old copy is still there")
	}
}

func TestInstallSaysWhatIsLeftToDoAndRefusesAClash(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for name, hints := range map[string][]string{
		"hello":         {"errand agent update builder --add-builtin-tool hello"},
		"http-approver": {`"url" is required`, "errand config set approvals.plugin http-approver"},
	} {
		said := s.OK("plugin", "install", examplePlugin(t, name))
		if slices.ContainsFunc(hints, func(hint string) bool { return !strings.Contains(said, hint) }) {
			t.Errorf("want %q in:\n%s", hints, said)
		}
	}
	twin := s.Put("twin/errand-plugin-twin", "#!/bin/sh\nexec "+examplePlugin(t, "hello")+"/errand-plugin-hello\n")
	before := s.Get(s.Config)
	if got := s.Run("plugin", "install", twin); got.Code != 1 || !strings.Contains(got.Stderr, `the plugin "hello" and the plugin "twin"`) || s.Get(s.Config) != before {
		t.Errorf("a second plugin with the same tool gave %+v", got)
	}
}

func TestAHostAttachesToAPluginThatIsRunByHand(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	plugin := exec.CommandContext(t.Context(), testkit.BuildPlugin(t, "trial", "./test/e2e/trialplugin")+"/errand-plugin-trial", "--debug")
	plugin.Env = append(s.Env, "TMPDIR="+s.Root)
	stdout, _ := plugin.StdoutPipe()
	if err := plugin.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	s.Set(testkit.Setup{Capabilities: []string{"trial"}, Extra: "plugin \"trial\" {\n" + line + "}"})

	s.OK("call", "trial", `{"do": "greet"}`)
	m := s.MCP()
	if pid := trialPID(m); pid != plugin.Process.Pid {
		t.Errorf("the second host reached the process %d", pid)
	}
	if report := s.OK("doctor"); !strings.Contains(report, "attached for debugging") {
		t.Errorf("doctor says:\n%s", report)
	}
	_ = plugin.Process.Signal(os.Interrupt)
	if err := plugin.Wait(); err != nil {
		t.Error(err)
	}
	testkit.Eventually(t, "a call says how to attach again", func() bool {
		return strings.Contains(m.Call("trial", testkit.Input{"do": "greet"}).Message(), "--debug")
	})
}
