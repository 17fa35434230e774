//go:build linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection/grpc_reflection_v1"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/testkit"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk/client"
)

// commandsBelow lists the processes below a host that are not errand's own.
func commandsBelow(host int) (programs []string) {
	for _, pid := range testkit.Descendants(host) {
		if exe, err := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid)); err == nil && !strings.HasPrefix(filepath.Base(exe), "errand") {
			programs = append(programs, exe)
		}
	}
	return programs
}

func TestServeStopsCleanlyWhateverItsClientsDo(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{})
	silent, err := net.Dial("unix", r.server.Socket)
	r.check(err)
	defer silent.Close()
	r.rawExec(client.Input{"command": "head -c 9000000 /dev/zero; trap '' TERM; " + lingering("unread")})
	_, err = r.client.Host().WatchApprovals(r.ctx, &errandv1.WatchApprovalsRequest{})
	r.check(err)
	wait := r.start(r.ctx, r.session, lingering("read"))
	r.PIDIn("unread")
	r.PIDIn("read")
	processes := testkit.Descendants(r.server.Process.Pid)

	if outcome := r.server.Stop(); outcome.Code != 0 {
		t.Fatalf("%+v", outcome)
	}
	if command, err := wait(); err != nil || command.Status != "canceled" {
		t.Errorf("the client that reads got %+v, %v", command, err)
	}
	testkit.AwaitEnd(t, processes...)
	if _, err := os.Lstat(r.server.Socket); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the socket is left: %v", err)
	}
	if rows := r.rows(); len(rows) != 2 || rows[0].State != "finished" || rows[1].State != "finished" {
		t.Errorf("the rows are %+v", rows)
	}
}

func TestServeReplacesOnlyAStaleSocket(t *testing.T) {
	for name, state := range map[string]string{"short path": "state", "long path": strings.Repeat("deep/", 40)} {
		t.Run(name, func(t *testing.T) {
			s := testkit.New(t)
			state := filepath.Join(s.Root, state)
			s.Env = append(s.Env, "ERRAND_STATE_DIR="+state)
			first := s.Serve()
			if info, err := os.Lstat(first.Socket); err != nil || info.Mode() != os.ModeSocket|0o600 || filepath.Dir(first.Socket) != state {
				t.Fatalf("the socket %s is %v, %v", first.Socket, info, err)
			}
			if second := s.Run("serve"); second.Code != 1 || !strings.Contains(second.Stderr, "already listening") {
				t.Errorf("a second server: %+v", second)
			}
			s.OK("console", "--no-browser")

			_ = first.Process.Kill() // Stop tells
			if outcome := first.Stop(); outcome.Code != -1 || s.Run("console").Code != 1 {
				t.Fatalf("the killed server: %+v", outcome)
			}
			s.Serve()
			t.Setenv("ERRAND_STATE_DIR", state)
			c, err := client.Dial(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			c.Close()
		})
	}
}

// TestServeRefusesStrangers runs its own binary as each of them.
func TestServeRefusesStrangers(t *testing.T) {
	if socket := os.Getenv("KNOCK_ON"); socket != "" {
		knock(t, socket)
		return
	}
	r := newGRPCRuntime(t, testkit.Setup{})
	self, err := os.Executable()
	r.check(err)
	const only = "-test.run=^TestServeRefusesStrangers$"
	refused := func(who, output, reason string) {
		t.Helper()
		if strings.Count(output, "PermissionDenied") != 3 || !strings.Contains(output, reason) {
			t.Errorf("%s got:\n%s", who, output)
		}
	}
	line := fmt.Sprintf("KNOCK_ON='%s' '%s' '%s'", r.server.Socket, self, only)
	own, err := r.session.Exec(r.ctx, line)
	r.check(err)
	refused("the server's command", own.Stdout, "a command that errand is running")
	refused("another host's command", r.OK("exec", line), "a command that errand is running")

	t.Run("another user", func(t *testing.T) {
		if os.Geteuid() != 0 {
			t.Skip("only root can start a process of another user")
		}
		// The modes are opened, so that the peer check alone is left to refuse.
		socket := r.Serve("--console", "off", "--socket", filepath.Join(r.Root, "open.sock")).Socket
		if err := errors.Join(os.Chmod(r.Root, 0o711), os.Chmod(socket, 0o666)); err != nil {
			t.Fatal(err)
		}
		cmd := exec.Command("/proc/self/exe", only)
		cmd.Dir, cmd.Env = "/", []string{"KNOCK_ON=" + socket}
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		output, err := cmd.CombinedOutput()
		refused("another user", fmt.Sprint(string(output), err), "another user")
	})
}

// knock prints what each service answers.
func knock(t *testing.T, socket string) {
	conn, err := grpc.NewClient("unix://"+socket, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	_, hostErr := errandv1.NewHostClient(conn).SignIn(t.Context(), &errandv1.SignInRequest{})
	_, healthErr := grpc_health_v1.NewHealthClient(conn).Check(t.Context(), &grpc_health_v1.HealthCheckRequest{})
	stream, reflectionErr := grpc_reflection_v1.NewServerReflectionClient(conn).ServerReflectionInfo(t.Context())
	if reflectionErr == nil {
		_ = stream.CloseSend() // Recv tells
		_, reflectionErr = stream.Recv()
	}
	for _, err := range []error{hostErr, healthErr, reflectionErr} {
		fmt.Println(status.Code(err), status.Convert(err).Message())
	}
}

func TestServeAndConsoleGiveLinksThatSignIn(t *testing.T) {
	s := testkit.New(t)
	s.Env = append(s.Env, "BROWSER="+s.Put("browser", "#!/bin/sh\necho \"$1\" >'"+s.Path("opened")+"'\n"))
	off := s.Serve("--console", "off")
	if outcome := s.Run("console"); outcome.Code != 1 || !strings.Contains(outcome.Stderr, "the web console is off") {
		t.Errorf("with the console off: %+v", outcome)
	}

	var log strings.Builder
	serve := s.Command("serve", "--socket", "elsewhere.sock", "--log-level", "debug")
	serve.Stderr = &log
	stdout, _ := serve.StdoutPipe()
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	defer serve.Process.Kill() //nolint:errcheck // it has ended, unless the test failed
	first, _ := bufio.NewReader(stdout).ReadString('\n')
	printed := s.OK("console", "--no-browser")
	if s.Get("opened") != "" || s.Run("console", "--socket", off.Socket).Code != 1 {
		t.Error("a flag was ignored")
	}
	opened := s.OK("console")
	testkit.Eventually(t, "the browser gets the link", func() bool { return s.Get("opened") == opened })

	links := strings.Fields(first + printed + opened)
	for _, link := range links {
		jar, _ := cookiejar.New(nil)
		response, err := (&http.Client{Jar: jar}).Get(link)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Errorf("%s: %s", link, response.Status)
		}
	}
	if err := errors.Join(serve.Process.Signal(syscall.SIGTERM), serve.Wait()); err != nil || len(links) != 3 {
		t.Fatalf("%v, with the links %q and the log %s", err, links, &log)
	}
	for _, link := range links {
		token := link[strings.LastIndexAny(link, "=#")+1:]
		if stored, _ := exec.Command("grep", "-rlF", "-e", token, s.State, s.Home).Output(); len(stored) > 0 || strings.Contains(log.String(), token) {
			t.Errorf("a token is in the files %q or the log %s", stored, &log)
		}
	}
}
