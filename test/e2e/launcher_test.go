//go:build linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// trialSetup grants the trial plugin, whose block gets the given lines.
func trialSetup(t *testing.T, lines string) testkit.Setup {
	return testkit.Setup{
		Capabilities: []string{"local_execution", "trial"},
		Extra:        fmt.Sprintf("plugin \"trial\" {\ndirectory = %q\n%s\n}\n", testkit.BuildPlugin(t, "trial", "./test/e2e/trialplugin"), lines),
	}
}

func trialHost(t *testing.T) (*testkit.Scratch, *testkit.MCP) {
	s := testkit.New(t)
	s.Set(trialSetup(t, ""))
	return s, s.MCP()
}

func trialPID(m *testkit.MCP) int {
	return int(m.OK("trial", testkit.Input{"do": "greet"}).Fields["pid"].(float64))
}

func TestACrashFailsCallsInFlightAndReplaysNone(t *testing.T) {
	t.Parallel()
	s, m := trialHost(t)
	waiting := m.Start("trial", testkit.Input{"do": "wait", "file": "waited"})
	first := s.PIDIn("waited")
	wantFailure(t, m.Call("trial", testkit.Input{"do": "crash", "file": "crashed"}), "unavailable", `"trial"`, "exit status 3")
	wantFailure(t, m.Finish(waiting), "unavailable", `"trial"`)

	if trialPID(m) == first {
		t.Error("the crashed process still answers")
	}
	if want := fmt.Sprintln(first); s.Get("waited") != want || s.Get("crashed") != want {
		t.Errorf("a call ran again: %q, %q", s.Get("waited"), s.Get("crashed"))
	}
}

func TestTheLogDoesNotQuoteACrashedPlugin(t *testing.T) {
	t.Parallel()
	_, m := trialHost(t)
	wantFailure(t, m.Call("trial", testkit.Input{"do": "crash", "file": "mauve"}), "unavailable", "cannot handle mauve")
	trialPID(m)
	if log := m.Log(); !strings.Contains(log, "exit status 3") || strings.Contains(log, "mauve") {
		t.Errorf("the log holds %s", log)
	}
}

func TestAPluginThatDiesBeforeItHasPlannedIsAskedOnceMore(t *testing.T) {
	t.Parallel()
	s, m := trialHost(t)
	_ = syscall.Kill(trialPID(m), syscall.SIGKILL)
	trialPID(m)

	s.Put("runs", "")
	if pid := m.OK("trial", testkit.Input{"do": "crash_in_plan", "file": "runs"}).Fields["pid"]; s.Get("runs") != fmt.Sprintf("%.0f\n", pid) {
		t.Errorf("it ran in %q, want once in %.0f", s.Get("runs"), pid)
	}
	wantFailure(t, m.Call("trial", testkit.Input{"do": "crash_in_plan"}), "unavailable", "did not run", "exit status 3")
}

func TestAPluginThatKeepsCrashingIsLeftAlone(t *testing.T) {
	t.Parallel()
	_, m := trialHost(t)
	testkit.Eventually(t, "the back-off refuses a call", func() bool {
		return strings.Contains(m.Call("trial", testkit.Input{"do": "crash"}).Message(), "tried again in")
	})
	m.Exec("true")
}

func TestABrokenPluginCostsOnlyItsOwnTools(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ program, cause string }{
		"junk":          {"#!/bin/sh\necho 'Welcome!'; exec sleep 60\n", `printed "Welcome!"`},
		"version":       {"#!/bin/sh\necho '1|99|unix|/nowhere|grpc'; exec sleep 60\n", "protocol version 99"},
		"exit":          {"#!/bin/sh\necho 'no such module' >&2; exit 4\n", `(exit status 4) after saying "no such module"`},
		"held pipes":    {"#!/bin/sh\nsleep 60 & exit 5\n", "exit status 5"},
		"no listener":   {"#!/bin/sh\necho \"1|1|unix|$PLUGIN_UNIX_SOCKET_DIR/none|grpc\"; exec sleep 60\n", "closed its connection"},
		"not a program": {"plain text", "permission denied"},
		"reads stdin":   {"#!/bin/sh\nread -r token; timeout 1 cat >\"$HOME/stolen\"\n", "before its handshake"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			dir := filepath.Dir(s.Put(s.Root+"/bad/errand-plugin-bad", c.program))
			s.Set(testkit.Setup{Extra: fmt.Sprintf("plugin \"bad\" {\ndirectory = %q\n}", dir)})
			m := s.MCP()
			if got := m.Exec("echo fine").Str("stdout"); got != "fine\n" {
				t.Errorf("got %q", got)
			}
			wantFailure(t, m.Call("its_tool", nil), "unavailable", `"bad"`, c.cause)
			if stolen := s.Get(s.Home + "/stolen"); stolen != "" {
				t.Errorf("the plugin read %q of the host's stdin", stolen)
			}
			below := testkit.Descendants(m.Process.Pid)
			if err := m.Close(); err != nil {
				t.Error(err)
			}
			testkit.AwaitEnd(t, below...)
		})
	}
}

func TestAHangingPluginHoldsUpNoOtherAndDiesWithTheHost(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	dir := filepath.Dir(s.Put(s.Root+"/slow/errand-plugin-slow", "#!/bin/sh\necho $$ >"+s.Path("pid")+"; exec sleep 600\n"))
	s.Set(testkit.Setup{Extra: fmt.Sprintf("plugin \"slow\" {\ndirectory = %q\n}", dir)})
	m := s.MCP()
	m.Exec("true")
	pid := s.PIDIn("pid")
	_ = m.Process.Kill()
	testkit.AwaitEnd(t, pid)
}

func TestAFrozenPluginIsReplaced(t *testing.T) {
	t.Parallel()
	s, m := trialHost(t)
	waiting := m.Start("trial", testkit.Input{"do": "wait", "file": "pid"})
	frozen := s.PIDIn("pid")
	if err := syscall.Kill(frozen, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	m.Exec("true")
	wantFailure(t, m.Finish(waiting), "unavailable", "stopped answering")
	if trialPID(m) == frozen || testkit.Alive(frozen) {
		t.Error("the frozen process is still there")
	}
}

func TestAPluginIsNotBelievedBeyondItsPart(t *testing.T) {
	t.Parallel()
	s, m := trialHost(t)
	wantFailure(t, m.Call("trial", testkit.Input{"do": "lie"}), "internal")

	m.OK("trial", testkit.Input{"do": "log"})
	testkit.Eventually(t, "its warning is logged", func() bool { return strings.Contains(m.Log(), "errand.trial: a warning of the plugin's") })

	setup := trialSetup(t, "")
	setup.Extra += "sandbox {\nenabled = true\n}"
	s.Set(setup)
	wantFailure(t, m.Call("trial_command", testkit.Input{"do": "run"}), "approval_required", "outside the sandbox")
}

func TestPluginsFollowTheConfiguration(t *testing.T) {
	t.Parallel()
	s, m := trialHost(t)
	pid := trialPID(m)
	greeting := func() string { return m.OK("trial", testkit.Input{"do": "greet"}).Str("said") }

	s.Set(trialSetup(t, `settings = { greeting = "hi" }`))
	if greeting() != "hi" || trialPID(m) != pid {
		t.Error("new settings did not reach the running plugin")
	}
	s.Set(trialSetup(t, `settings = { greting = "hey" }`))
	if greeting() != "hi" || !strings.Contains(m.Log(), "Invalid settings") {
		t.Errorf("a misspelled setting should leave the last good ones, with a warning:\n%s", m.Log())
	}

	waiting := m.Start("trial", testkit.Input{"do": "wait", "file": "waiting"})
	s.PIDIn("waiting")
	s.Set(trialSetup(t, "enabled = false"))
	wantFailure(t, m.Call("trial", testkit.Input{"do": "greet"}), "disabled", "config.hcl")
	if !testkit.Alive(pid) || slices.Contains(m.Tools(), "trial") {
		t.Error("a disabled plugin should finish its calls, and be offered no more")
	}
	m.Cancel(waiting)
	testkit.AwaitEnd(t, pid)

	s.Set(trialSetup(t, ""))
	if greeting() != "hello" {
		t.Error("the plugin did not come back")
	}
}

func TestTwoPluginsWithOneToolAreBothNamed(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	setup := trialSetup(t, "")
	twin := filepath.Join(s.Root, "errand-plugin-twin")
	if err := os.Symlink(filepath.Join(testkit.BuildPlugin(t, "trial", "./test/e2e/trialplugin"), "errand-plugin-trial"), twin); err != nil {
		t.Fatal(err)
	}
	setup.Extra += fmt.Sprintf("plugin \"twin\" {\ndirectory = %q\n}", s.Root)
	s.Set(setup)
	m := s.MCP()
	testkit.Eventually(t, "the tool is left out", func() bool { return !slices.Contains(m.Tools(), "trial") })
	wantFailure(t, m.Call("trial", testkit.Input{"do": "greet"}), "unavailable", `"trial"`, `"twin"`)
}

func TestListingToolsStartsNoPluginThatIsKnown(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	binary := filepath.Join(testkit.BuildPlugin(t, "trial", "./test/e2e/trialplugin"), "errand-plugin-trial")
	dir := filepath.Dir(s.Put(s.Root+"/wrapped/errand-plugin-trial", "#!/bin/sh\necho x >>"+s.Path("starts")+"\nexec "+binary+"\n"))
	s.Set(testkit.Setup{Capabilities: []string{"trial"}, Extra: fmt.Sprintf("plugin \"trial\" {\ndirectory = %q\n}", dir)})
	s.OK("call", "trial", `{"do": "greet"}`)
	before := s.Get("starts")
	if listed := s.OK("tools"); !strings.Contains(listed, "trial_command") || s.Get("starts") != before {
		t.Errorf("starts went from %q to %q, for:\n%s", before, s.Get("starts"), listed)
	}
}

func TestPluginsStartWhateverTheTemporaryFolder(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for _, name := range []string{"short", "a|b", strings.Repeat("long", 40)} {
		dir := filepath.Dir(s.Put(filepath.Join(s.Root, name, "keep"), ""))
		s.Env = append(s.Env, "TMPDIR="+dir)
		m := s.MCP()
		m.Exec("true")
		testkit.Eventually(t, "no socket is left to dial", func() bool {
			entries, _ := os.ReadDir(dir)
			return len(entries) == 1
		})
	}
	s.Env = append(s.Env, "TMPDIR="+s.Root+"/missing")
	s.OK("exec", "true")
}

// Its next request is for no call: it is the new configuration.
func TestAPluginThatFrozeWhileIdleIsReplaced(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	m := s.MCP()
	m.Exec("true")
	if err := syscall.Kill(testkit.PluginPID(m.Process.Pid, "shell"), syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	s.Set(testkit.Setup{Environment: "login_shell = false\nset = { NEW = \"1\" }"})
	testkit.Eventually(t, "a command runs", func() bool { return !m.Call("local_exec", testkit.Input{"command": "true"}).IsError })
}

func TestTheSocketOfAKilledStartIsRemoved(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	sockets := filepath.Join(s.State, "sockets")
	mine := []string{s.Put(filepath.Join(sockets, "server.js"), "mine"), s.Put(filepath.Join(sockets, "plugin-dir2", "notes"), "mine")}
	left := filepath.Join(sockets, "plugin-dir1")
	if err := os.Mkdir(left, 0o700); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("unix", filepath.Join(left, "p"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()

	s.OK("exec", "true")
	if _, err := os.Stat(left); err == nil {
		t.Error("it is still there")
	}
	for _, path := range mine {
		if s.Get(path) != "mine" {
			t.Errorf("%s, which errand did not make, is gone", path)
		}
	}
}
