//go:build linux

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk/client"
)

// nobodysScratch is a machine of another user, to whom the test's own process
// hides its files, as sshd does.
type nobodysScratch struct {
	*testkit.Scratch
	t *testing.T
}

const nobody = 65534

func newNobodysScratch(t *testing.T) nobodysScratch {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can start a process of another user")
	}
	s := testkit.New(t)
	if err := errors.Join(os.Chown(s.Root, nobody, nobody), os.Chown(s.Work, nobody, nobody)); err != nil {
		t.Fatal(err)
	}
	return nobodysScratch{s, t}
}

// start leaves errand running, and returns the first line that it prints.
func (s nobodysScratch) start(args ...string) string {
	s.t.Helper()
	cmd := s.Command(args...)
	cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); errors.Is(err, fs.ErrPermission) {
		s.t.Skip("another user cannot reach the binaries")
	} else if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()
	})
	line, err := bufio.NewReader(stdout).ReadString('\n')
	if err != nil {
		s.t.Fatalf("errand %q: %v", args, err)
	}
	return strings.TrimSpace(line)
}

func TestAZombieUnderAHostDoesNotLockOutAnOperatorOverSSH(t *testing.T) {
	t.Parallel()
	s := newNobodysScratch(t)
	link := s.start("serve")
	// A program that its user cannot read hides its files too, on every kernel.
	if out, err := exec.Command("install", "-m", "111", "/bin/bash", s.Path("hidden")).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	s.start("exec", `echo $$ >parent; ./hidden -c 'echo $$ >child; echo started; until [ -e go ]; do sleep 0.01; done' & exec sleep 600`)
	visit := func() (status int, body string) {
		jar, _ := cookiejar.New(nil)
		response, err := (&http.Client{Jar: jar, Transport: &http.Transport{DisableKeepAlives: true}}).Get(link)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		text, _ := io.ReadAll(response.Body)
		return response.StatusCode, string(text)
	}
	child, parent := s.PIDIn("child"), s.PIDIn("parent")
	if status, body := visit(); status != http.StatusForbidden || !strings.Contains(body, fmt.Sprint("process ", child)) {
		t.Errorf("while the connection could be the command's: %d %s", status, body)
	}

	testkit.Eventually(t, "the parent reaps no more", func() bool { return s.Get(fmt.Sprintf("/proc/%d/comm", parent)) == "sleep\n" })
	s.Put("go", "")
	testkit.AwaitEnd(t, child)
	if status, body := visit(); status != http.StatusOK {
		t.Errorf("once it is a zombie: %d %s", status, body)
	}
}

func TestASandboxedCommandCannotSignInToTheConsole(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: "sandbox {\nenabled = true\nnetwork = true\n}"})
	link, err := url.Parse(s.Serve().URL)
	if err != nil {
		t.Fatal(err)
	}
	s.Put("script", fmt.Sprintf("#!/bin/bash\nexec 3<>/dev/tcp/127.0.0.1/%s\nprintf 'GET %s HTTP/1.0\\r\\nHost: 127.0.0.1\\r\\n\\r\\n' >&3\ncat <&3\n",
		link.Port(), link.RequestURI()))
	result := s.MCP().Exec("./script")
	if out := result.Str("stdout"); !strings.Contains(out, "403 Forbidden") || !strings.Contains(out, "a command that errand is running") ||
		!strings.Contains(result.Str("sandbox"), "Landlock") {
		t.Errorf("in the sandbox %q, the command got %s", result.Str("sandbox"), result.Text())
	}
}

// TestClientsSayNothingToAnotherUsersSocket runs its own binary as that user.
func TestClientsSayNothingToAnotherUsersSocket(t *testing.T) {
	if socket := os.Getenv("LISTEN_ON"); socket != "" {
		reportWhatIsHeard(t, socket)
		return
	}
	s := newNobodysScratch(t)
	socket := filepath.Join(s.Root, "taken.sock")
	cmd := exec.Command("/proc/self/exe", "-test.run=^TestClientsSayNothingToAnotherUsersSocket$")
	cmd.Dir, cmd.Env = "/", []string{"LISTEN_ON=" + socket}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	heard := bufio.NewScanner(stdout)
	heard.Scan() // it listens

	if _, err := client.Dial(t.Context(), socket); err == nil || !strings.Contains(err.Error(), "another user") {
		t.Errorf("Dial: %v", err)
	}
	heard.Scan()
	if heard.Text() != "0 bytes" {
		t.Errorf("the other user heard %s", heard.Text())
	}
	for _, command := range []string{"console", "serve"} {
		if outcome := s.Run(command, "--socket", socket); outcome.Code != 1 || !strings.Contains(outcome.Stderr, "another user") {
			t.Errorf("errand %s: %+v", command, outcome)
		}
	}
}

func reportWhatIsHeard(t *testing.T, socket string) {
	listener, err := net.Listen("unix", socket)
	for fmt.Println("listening"); err == nil; {
		var conn net.Conn
		conn, err = listener.Accept()
		if err == nil {
			n, _ := conn.Read(make([]byte, 1024))
			conn.Close()
			fmt.Println(n, "bytes")
		}
	}
	t.Fatal(err)
}

func TestTheSocketSaysWhenItCannotTellWhoConnects(t *testing.T) {
	t.Parallel()
	r := newGRPCRuntime(t, testkit.Setup{})
	hosts := filepath.Join(r.State, "hosts")
	r.check(os.Rename(hosts, hosts+".away"))
	r.Put(hosts, "not a folder")
	if _, err := client.Dial(r.ctx, r.server.Socket); err == nil || !strings.Contains(err.Error(), "cannot tell") || !strings.Contains(err.Error(), hosts) {
		t.Errorf("Dial: %v", err)
	}
}
