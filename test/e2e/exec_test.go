//go:build linux

package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestExecIsLiveAndCtrlCStopsTheCommand(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	cmd := s.Command("exec", "trap 'echo yes >cleaned' EXIT; setsid sleep 600 & echo $! >pid; echo ready; wait")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if line, _ := bufio.NewReader(stdout).ReadString('\n'); line != "ready\n" {
		t.Errorf("got %q", line)
	}
	_ = cmd.Process.Signal(os.Interrupt)
	_ = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code != 130 || testkit.Alive(s.PIDIn("pid")) || s.Get("cleaned") != "yes\n" {
		t.Errorf("the exit code is %d, and cleaned holds %q", code, s.Get("cleaned"))
	}
}

func TestExecStopsWhenNobodyReads(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	cmd := s.Command("exec", "yes")
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = stdout.Read(make([]byte, 1))
	_ = stdout.Close()
	_ = cmd.Wait()
	var rows []gateRow
	s.JSON(&rows, "records", "list")
	if cmd.ProcessState.ExitCode() != 141 || rows[0].State != "finished" {
		t.Errorf("it ended with %s, and left %+v", cmd.ProcessState, rows)
	}
}

func TestASignalEndsExecThoughItsReaderHasStalled(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	// This is more than a pipe holds, and less than is on its way before the command is held up.
	cmd := s.Command("exec", "head -c 300000 /dev/zero; echo $$ >pid; exec sleep 600")
	if _, err := cmd.StdoutPipe(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	command := s.PIDIn("pid")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	testkit.AwaitEnd(t, command, cmd.Process.Pid)
	_ = cmd.Wait()
	var rows []gateRow
	s.JSON(&rows, "records", "list")
	if cmd.ProcessState.ExitCode() != 143 || rows[0].State != "finished" {
		t.Errorf("it ended with %s, and left %+v", cmd.ProcessState, rows)
	}
}

func TestTheHostsTuningDoesNotReachCommands(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for _, extra := range []string{"", "sandbox {\nenabled = true\n}"} {
		s.Set(testkit.Setup{Extra: extra})
		if got := s.OK("exec", `cat /proc/self/timerslack_ns; echo "$GOMAXPROCS"`); got != "50000\n\n" {
			t.Errorf("with %q, got %q", extra, got)
		}
	}
}

func TestUnderNohupOnlyTheHangUpIsIgnored(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	errand := s.Command("exec", "grep SigIgn /proc/self/status >ignored; echo $$ >pid; until [ -e go ]; do sleep 0.02; done; echo $$ >later; sleep 600")
	cmd := exec.CommandContext(t.Context(), "nohup", append([]string{errand.Path}, errand.Args[1:]...)...)
	cmd.Env, cmd.Dir = errand.Env, errand.Dir
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	s.PIDIn("pid")
	_ = cmd.Process.Signal(syscall.SIGHUP)
	s.Put("go", "")
	s.PIDIn("later")
	_ = cmd.Process.Signal(syscall.SIGTERM)
	_ = cmd.Wait()
	if code, ignored := cmd.ProcessState.ExitCode(), s.Get("ignored"); code != 143 || strings.ContainsAny(ignored[len(ignored)-2:], "13579bdf") {
		t.Errorf("the exit code is %d, and the command had %q", code, ignored)
	}
}

func TestCtrlCEndsAWaitForStdin(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	for _, args := range [][]string{{"call", "read_file", "-"}, {"config", "validate", "-"}, {"config", "apply", "-"}} {
		cmd := s.Command(args...)
		stdin, _ := cmd.StdinPipe()
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		_, _ = stdin.Write(make([]byte, 1<<19)) // more than a pipe holds, so errand is reading
		_ = cmd.Process.Signal(os.Interrupt)
		testkit.AwaitEnd(t, cmd.Process.Pid)
		_ = cmd.Wait()
		if cmd.ProcessState.ExitCode() != 130 {
			t.Errorf("%q ended with %s", args, cmd.ProcessState)
		}
	}
}
