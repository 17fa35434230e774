//go:build unix

package ripgrep

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

// script puts a shell script in the home folder. A child writes it, since a
// file that this process had open during another test's fork could not be run.
func (s scene) script(name, body string) string {
	s.t.Helper()
	path := filepath.Join(s.Home, name)
	write := exec.Command("sh", "-c", `mkdir -p "${0%/*}" && cat >"$0" && chmod +x "$0"`, path)
	write.Stdin = strings.NewReader("#!/bin/sh\n" + body + "\n")
	s.must(write.Run())
	return path
}

// useScript has the plugin run a script as its rg.
func (s scene) useScript(body string, timeoutSeconds int) {
	s.t.Helper()
	s.script("rg", body)
	s.Settings = settings{Path: "~/rg", TimeoutSeconds: timeoutSeconds}
	s.must(s.Configure())
}

// pid waits for a script to write a process's ID into a file in the home folder.
func (s scene) pid(name string) (pid int) {
	s.t.Helper()
	testkit.Eventually(s.t, "the script to start", func() bool {
		data, _ := os.ReadFile(filepath.Join(s.Home, name))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(data)))
		return pid > 0
	})
	return pid
}

// lingering is an rg whose search never ends.
const lingering = `sleep 600 & echo $! >~/pid; rg "$@"; wait`

func TestRgIsStoppedAtTheLimit(t *testing.T) {
	s := newScene(t, needles("a", "b", "c"))
	s.useScript(lingering, 600)
	if out := s.search(input{"pattern": "needle", "limit": 2}); len(out.Matches) != 2 || !out.Truncated || len(out.Warnings) != 0 {
		t.Errorf("got %+v", out)
	}
	testkit.AwaitEnd(t, s.pid("pid"))
}

func TestCancellationEndsRg(t *testing.T) {
	s := newScene(t, needles("a"))
	s.useScript(lingering, 600)
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan *sdk.Error)
	go func() { done <- s.CallContext(ctx, "search", input{"pattern": "needle"}).Err }()
	pid := s.pid("pid")
	cancel()
	if <-done == nil {
		t.Error("a canceled search gave a result")
	}
	testkit.AwaitEnd(t, pid)
}

func TestTimeOutKeepsWhatWasFound(t *testing.T) {
	s := newScene(t, needles("a"))
	// On a busy machine, time may run out before the first line.
	for seconds := 1; ; seconds *= 3 {
		s.useScript(lingering, seconds)
		out := s.search(input{"pattern": "needle"})
		if !out.Truncated || len(out.Warnings) != 1 || !strings.Contains(out.Warnings[0], "stopped after") || seconds > 60 {
			t.Fatalf("got %+v", out)
		}
		if len(out.Matches) == 1 {
			break
		}
	}
	testkit.AwaitEnd(t, s.pid("pid"))
}

// A test cannot make a process that survives SIGKILL, so this one is never sent it.
func TestAnRgThatDoesNotDieIsLeftBehind(t *testing.T) {
	testkit.SkipIfShort(t, "it waits out a real time limit")
	t.Parallel()
	stuck := &process{cmd: exec.Command("sleep", "600"), forget: func() bool { return true }}
	if err := stuck.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = stuck.cmd.Process.Kill() })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, exit := stuck.wait(ctx); !exit.crashed() {
		t.Errorf("it counts as having ended with %v", exit)
	}
}

func TestRgEndsWithThePlugin(t *testing.T) {
	signals := []syscall.Signal{syscall.SIGTERM}
	if runtime.GOOS == "linux" {
		signals = append(signals, syscall.SIGKILL)
	}
	for _, signal := range signals {
		t.Run(signal.String(), func(t *testing.T) {
			s := newScene(t, nil)
			s.useScript(`echo $PPID >~/plugin; echo $$ >~/pid; exec sleep 600`, 600)
			done := make(chan sdk.Code)
			go func() { done <- s.Call("search", input{"pattern": "a"}).Code() }()
			pid := s.pid("pid")
			s.must(syscall.Kill(s.pid("plugin"), signal))
			testkit.AwaitEnd(t, pid)
			if <-done == "" {
				t.Error("the search gave a result")
			}
		})
	}
}

func TestBrokenRgIsNeverAnEmptyResult(t *testing.T) {
	s := newScene(t, nil)
	const works = `[ "$1" = --version ] && exec rg --version; `
	for _, c := range []struct {
		script string
		code   sdk.Code
		says   string
	}{
		{`[ "$1" = --version ] && exec echo ripgrep 11.0.2; echo unknown flag >&2; exit 2`, sdk.CodeUnavailable, "11.0.2, which is too old"},
		{`echo no version is set >&2; exit 1`, sdk.CodeUnavailable, installCommand()},
		{`exit 127`, sdk.CodeUnavailable, installCommand()},
		{works + `kill -KILL $$`, sdk.CodeInternal, "killed"},
		{works + `echo hello`, sdk.CodeInternal, "not in the form"},
	} {
		s.useScript(c.script, 600)
		s.wantError("search", input{"pattern": "a"}, c.code, c.says)
	}
	s.useScript(`echo a newer version is out >&2; exec rg "$@"`, 600)
	s.wantLines(input{"pattern": "a"})
}

func TestMissingRgIsLookedForAgain(t *testing.T) {
	s := newScene(t, needles("a"))
	s.Settings = settings{Path: "~/rg"}
	s.must(s.Configure())
	s.wantError("search", input{"pattern": "a"}, sdk.CodeUnavailable, installCommand())
	s.wantError("find_files", input{"pattern": "a"}, sdk.CodeUnavailable, installCommand())
	if found := s.Diagnose(); len(found) != 1 || !strings.Contains(found[0].Fix, installCommand()) {
		t.Errorf("diagnosis: %+v", found)
	}

	path := s.script("rg", `exec rg "$@"`)
	s.wantFiles("*", nil, "a")
	if found := s.Diagnose(); len(found) != 1 || found[0].Fix != "" || !strings.HasPrefix(found[0].Detail, path+", version ") {
		t.Errorf("diagnosis: %+v", found)
	}

	s.Settings = settings{Path: "bin/rg"}
	if err := s.Configure(); err == nil || !strings.Contains(err.Error(), "absolute") {
		t.Errorf("a relative path gave %v", err)
	}
}

func TestRgIsFoundOnPathAndThenInInstallFolders(t *testing.T) {
	s := newScene(t, nil)
	const body = "echo ripgrep 99.0.0"
	found := func(path string) string {
		s.Environment.Host = []string{"PATH=" + path}
		s.must(s.Configure())
		program, _, _ := strings.Cut(s.Diagnose()[0].Detail, ", version ")
		return program
	}
	onPath := s.script("tools/rg", body)
	s.script(".cargo/bin/rg", body)
	if got := found("/nowhere:" + filepath.Dir(onPath)); got != onPath {
		t.Errorf("found %s, want %s", got, onPath)
	}

	// The plugin starts in some folder, from which this entry leads to the script.
	relative := strings.Repeat("../", 30) + filepath.Dir(onPath)
	folders := installFolders(&sdk.Config{Home: s.Home})
	if got := found(relative); !slices.Contains(folders, filepath.Dir(got)) {
		t.Errorf("found %s, want it in one of %q", got, folders)
	}
}
