package supervisor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// spawnTree starts one child that stays in the group, one in a session of its
// own and one whose parent is gone, and lists them.
const spawnTree = "sleep 600 & echo $! >>pids; setsid sleep 600 & echo $! >>pids; (setsid sleep 600 & echo $! >>pids); "

// scene is a pool and a scratch folder.
type scene struct {
	*testing.T
	Pool
	dir string
}

func newScene(t *testing.T) *scene {
	t.Parallel()
	s := &scene{T: t, dir: t.TempDir()}
	t.Cleanup(s.Close)
	return s
}

func (s *scene) command(text string) *Command {
	return &Command{Path: "/bin/bash", Args: []string{"bash", "-c", text}, Env: []string{"PATH=" + os.Getenv("PATH")}, Dir: s.dir}
}

func (s *scene) runContext(ctx context.Context, text string) (Outcome, string) {
	s.Helper()
	var output strings.Builder
	outcome, err := s.Pool.Run(ctx, s.command(text), &output, io.Discard)
	if err != nil {
		s.Errorf("%s: %v", text, err)
	}
	return outcome, output.String()
}

func (s *scene) run(text string) (Outcome, string) { return s.runContext(s.Context(), text) }

// cancelWhenReady cancels a command once it has made the file "ready".
func (s *scene) cancelWhenReady(text string) (Outcome, string) {
	ctx, cancel := context.WithCancel(s.Context())
	go func() {
		defer cancel()
		pollUntil(time.Minute, func() bool { return unix.Access(filepath.Join(s.dir, "ready"), unix.F_OK) == nil })
	}()
	return s.runContext(ctx, text)
}

func (s *scene) pids() []int {
	data, _ := os.ReadFile(filepath.Join(s.dir, "pids"))
	return numbers(strings.Fields(string(data)))
}

// want also checks that every process listed in "pids" is gone, and reaped.
func (s *scene) want(got, want Outcome) {
	s.Helper()
	if got != want {
		s.Errorf("got %+v, want %+v", got, want)
	}
	for _, pid := range s.pids() {
		if _, there := readStat(pid); there {
			s.Errorf("process %d is left", pid)
		}
	}
}

func (s *scene) supervisor() int {
	_, output := s.run("echo $PPID")
	return numbers(strings.Fields(output))[0]
}

func TestLeftoversAreStopped(t *testing.T) {
	s := newScene(t)
	before := s.supervisor()
	outcome, output := s.run(spawnTree + "echo hi; exit 3")
	s.want(outcome, Outcome{Status: Exited, ExitCode: 3, Stopped: 3})
	if output != "hi\n" || s.supervisor() != before {
		t.Errorf("the output is %q, or the supervisor was not used again", output)
	}
}

func TestSuspendedLeftoverCanCleanUp(t *testing.T) {
	s := newScene(t)
	outcome, output := s.run(`bash -c 'trap "echo cleaned; exit" TERM; kill -STOP $$' & echo $! >pids
		until grep -q '^State:.T' /proc/$!/status; do :; done`)
	s.want(outcome, Outcome{Status: Exited, Stopped: 1})
	if output != "cleaned\n" {
		t.Errorf("the output is %q", output)
	}
}

func TestWhatIgnoresTermIsKilled(t *testing.T) {
	s := newScene(t)
	outcome, _ := s.cancelWhenReady("trap '' TERM; " + spawnTree + ": >ready; wait")
	s.want(outcome, Outcome{Status: Canceled, Signal: "SIGKILL", Stopped: 3})
}

func TestChildrenThatKeepForkingAreCaught(t *testing.T) {
	s := newScene(t)
	// Each starts the next in a new session and exits, until the folder is
	// removed. All hold the lock, so it is free only when none is left.
	outcome, _ := s.run(`exec 9>lock; flock 9; trap '' TERM
		echo '[ -e hop ] && setsid -f sh hop' >hop; sh hop
		hop() { [ -e hop ] && hop & }; hop`)
	if outcome.Status != Exited || outcome.Survivors != 0 {
		t.Errorf("got %+v", outcome)
	}
	outcome, _ = s.run("flock -n lock true")
	s.want(outcome, Outcome{Status: Exited})
}

func TestOrphansAreReapedWhileTheCommandRuns(t *testing.T) {
	s := newScene(t)
	outcome, _ := s.run("(true & echo $! >pids); while kill -0 $(<pids); do sleep 0.01; done")
	s.want(outcome, Outcome{Status: Exited})
}

func TestOneCommandsEndSparesAnother(t *testing.T) {
	s := newScene(t)
	var other sync.WaitGroup
	other.Go(func() {
		outcome, _ := s.run("(setsid sleep 600 & echo $! >kept); until [ -e over ]; do sleep 0.01; done; kill -0 $(<kept)")
		s.want(outcome, Outcome{Status: Exited, Stopped: 1})
	})
	s.run("until [ -s kept ]; do sleep 0.01; done; " + spawnTree)
	s.run(spawnTree + "kill -9 $PPID; wait")
	s.run(": >over")
	other.Wait()
}

func TestCommandThatTurnsOnItsSupervisor(t *testing.T) {
	for signal, want := range map[string]Outcome{
		"KILL": {Status: Signaled, Signal: "SIGKILL", Lost: true},
		"TERM": {Status: Signaled, Signal: "SIGTERM"},
	} {
		t.Run(signal, func(t *testing.T) {
			s := newScene(t)
			outcome, output := s.run(spawnTree + "echo $$ >>pids; echo before; kill -" + signal + " $PPID; wait")
			outcome.Stopped = 0 // the backstop is shared, so another test's may have got there first
			s.want(outcome, want)
			if output != "before\n" {
				t.Errorf("the output is %q", output)
			}
			s.supervisor()
		})
	}
	t.Run("STOP", func(t *testing.T) {
		s := newScene(t)
		outcome, _ := s.run(spawnTree + "kill -STOP $PPID")
		s.want(outcome, Outcome{Status: Exited, Stopped: 3})
	})
	t.Run("its own group", func(t *testing.T) {
		s := newScene(t)
		outcome, _ := s.run("kill -9 0")
		s.want(outcome, Outcome{Status: Signaled, Signal: "SIGKILL"})
	})
}

func TestIdleSupervisorThatWasKilledIsReplaced(t *testing.T) {
	s := newScene(t)
	for range 5 {
		if err := unix.Kill(s.supervisor(), unix.SIGKILL); err != nil {
			t.Fatal(err)
		}
		s.run("printf x >>runs")
	}
	if _, output := s.run("cat runs"); output != "xxxxx" {
		t.Errorf("five commands ran as %q", output)
	}
}

type stuckWriter struct{ until func() bool }

func (w stuckWriter) Write(p []byte) (int, error) {
	pollUntil(time.Minute, w.until)
	return len(p), nil
}

func TestTimeoutHoldsWhileNobodyTakesTheOutput(t *testing.T) {
	s := newScene(t)
	cmd := s.command("echo $$ >pids; exec yes")
	cmd.Timeout = 100 * time.Millisecond
	outcome, err := s.Pool.Run(t.Context(), cmd, stuckWriter{func() bool {
		_, there := readStat(s.pids()[0])
		return !there
	}}, io.Discard)
	if err != nil || outcome.Status != TimedOut {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestFailureToStart(t *testing.T) {
	s := newScene(t)
	cmd := s.command("true")
	cmd.Path = filepath.Join(s.dir, "missing")
	if _, err := s.Pool.Run(t.Context(), cmd, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), cmd.Path) {
		t.Errorf("got %v", err)
	}
	s.supervisor()
	s.Close()
	if _, err := s.Pool.Run(t.Context(), s.command("true"), io.Discard, io.Discard); !errors.Is(err, ErrClosed) {
		t.Errorf("a closed pool gave %v", err)
	}
}

func TestIdleSupervisorsAreBounded(t *testing.T) {
	s := newScene(t)
	const commands = maxIdle + 3
	var all sync.WaitGroup
	for range commands {
		all.Go(func() {
			s.run(fmt.Sprintf("echo $PPID >>pids; until (($(wc -l <pids) == %d)); do sleep 0.05; done", commands))
		})
	}
	all.Wait()
	left := func(want int) {
		t.Helper()
		count := func() int {
			return len(slices.DeleteFunc(s.pids(), func(pid int) bool { _, there := readStat(pid); return !there }))
		}
		if !pollUntil(time.Minute, func() bool { return count() == want }) {
			t.Errorf("%d supervisors are left, not %d", count(), want)
		}
	}
	left(maxIdle)
	s.mu.Lock()
	s.trimTimer.Reset(0)
	s.mu.Unlock()
	left(1)
	s.Close()
	left(0)
}

// It runs alone, since other tests open descriptors.
func TestNoDescriptorLeaks(t *testing.T) {
	s := &scene{T: t, dir: t.TempDir()}
	defer s.Close()
	count := func() int {
		return len(numberedEntries(fmt.Sprint("/proc/", s.supervisor(), "/fd"))) + len(numberedEntries("/proc/self/fd"))
	}
	s.run("sleep 600 &") // sets up the runtime's poller
	before := count()
	for range 5 {
		s.run("echo a; sleep 600 &")
		s.cancelWhenReady(": >ready; sleep 600")
	}
	s.run("sleep 600 &")
	if after := count(); after > before {
		t.Errorf("%d descriptors became %d", before, after)
	}
}

func TestBothWaysToListChildrenAgree(t *testing.T) {
	child := exec.Command("sleep", "600")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = child.Process.Kill(), child.Wait() }()
	for _, childrenOf := range []func(int) []int{childLister(), scanProcessTable()} {
		if got := childrenOf(os.Getpid()); !slices.Equal(got, []int{child.Process.Pid}) {
			t.Errorf("the children are %v, not %d", got, child.Process.Pid)
		}
	}
}
