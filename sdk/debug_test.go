//go:build unix

package sdk_test

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// debugged runs the probe plugin by hand, and returns its `attach` value.
func debugged(t *testing.T) (*exec.Cmd, string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "--debug")
	cmd.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = time.Minute
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	target, err := strconv.Unquote(strings.TrimSpace(strings.TrimPrefix(line, "attach = ")))
	if err != nil {
		t.Fatalf("it printed %q", line)
	}
	return cmd, target
}

func attach(t *testing.T, target string, timeout time.Duration) *pluginconn.Conn {
	t.Helper()
	conn, err := pluginconn.Attach(t.Context(), target, timeout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestAnAttachedPluginMayPauseAndOutlivesItsHosts(t *testing.T) {
	const timeout = 20 * time.Millisecond
	cmd, target := debugged(t)
	for range 2 {
		conn := attach(t, target, timeout)
		pause := func() {
			_ = cmd.Process.Signal(syscall.SIGSTOP)
			time.AfterFunc(5*timeout, func() { _ = cmd.Process.Signal(syscall.SIGCONT) })
		}
		pause()
		if err := conn.Configure(t.Context(), &pluginv1.ConfigureRequest{}); err != nil {
			t.Fatal(err)
		}
		pause()
		planned, err := conn.Plan(t.Context(), &pluginv1.PlanRequest{Tool: "probe", Input: []byte(`{"do": "greet"}`)})
		if err != nil {
			t.Fatal(err)
		}
		pause()
		if result, err := planned.Run(t.Context(), pluginconn.RunOptions{}); err != nil || !strings.Contains(result.GetText(), "hello") {
			t.Fatalf("got %v, %v", result, err)
		}
		conn.Close()
	}
}

func TestAttachingTakesTheTokenAndNoticesTheEnd(t *testing.T) {
	cmd, target := debugged(t)
	if _, err := attach(t, target+"x", 0).Describe(t.Context()); err == nil || !strings.Contains(err.Error(), "token") {
		t.Errorf("a wrong token gave %v", err)
	}
	conn := attach(t, target, 0)
	if _, err := conn.Describe(t.Context()); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Process.Signal(os.Interrupt)
	<-conn.Done()
	if err := cmd.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	for target, want := range map[string]string{target: "--debug", "socket": "NETWORK|ADDRESS|TOKEN", "udp|127.0.0.1:0|token": "neither"} {
		if _, err := pluginconn.Attach(t.Context(), target, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", target, err)
		}
	}
}
