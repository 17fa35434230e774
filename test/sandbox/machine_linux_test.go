package sandbox

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/testkit"
)

// denyRules are those of the starter.
const denyRules = "presets = [\"credentials\"]\n"

// machine is a scratch machine on which one user runs errand.
type machine struct {
	testing.TB
	*testkit.Scratch
	// user starts a process as that user.
	user *syscall.SysProcAttr
	// noNamespaces makes the kernel refuse user namespaces to errand.
	noNamespaces bool
	host         *testkit.MCP
}

var fillOnce sync.Once

func newMachine(t testing.TB, user *syscall.SysProcAttr) *machine {
	t.Helper()
	testkit.SkipIfShort(t, "it runs the built binaries")
	if err := namespace.Available(); err != nil {
		t.Skip("this machine cannot test the full sandbox:", err)
	}
	fillOnce.Do(func() {
		if err := fillBinDir(t); err != nil {
			t.Fatal(err)
		}
	})
	// The starter makes all of /tmp writable.
	m := &machine{TB: t, Scratch: testkit.NewIn(t, "/var/tmp"), user: user}
	t.Cleanup(func() { namespace.RemoveTemp(m.Root) })
	m.Put(m.Home+"/.gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n")
	m.Put(m.Root+"/tmp/.keep", "")
	m.Env = append(m.Env, "PATH="+binDir+":/usr/bin:/bin:"+os.Getenv("PATH"), "TMPDIR="+m.Root+"/tmp", "R="+m.Root)
	if user.Credential != nil {
		if output, err := exec.Command("chown", "-R", fmt.Sprintf("%d:%d", user.Credential.Uid, user.Credential.Gid), m.Root).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	return m
}

// asRoot is real root for root, and the root of a user namespace for anyone else.
func asRoot() *syscall.SysProcAttr {
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Setsid: true}
	}
	return inUserNamespace()
}

func inUserNamespace() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Setsid: true, Cloneflags: syscall.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
}

func asOrdinaryUser() *syscall.SysProcAttr {
	const nobody = 65534
	if os.Geteuid() == 0 {
		return &syscall.SysProcAttr{Setsid: true, Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return &syscall.SysProcAttr{Setsid: true}
}

func asEachUser(t *testing.T, test func(*machine)) {
	t.Parallel()
	for name, user := range map[string]*syscall.SysProcAttr{"root": asRoot(), "user": asOrdinaryUser()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newMachine(t, user))
		})
	}
}

func asOneUser(t *testing.T) *machine {
	t.Parallel()
	return newMachine(t, asOrdinaryUser())
}

// configure writes a configuration with the starter's denials, more rules, and the body of the sandbox block.
func (m *machine) configure(rules, sandbox string) {
	m.Set(testkit.Setup{
		Policy:       "sandboxed = \"allow\"\n" + denyRules + rules,
		Capabilities: []string{"local_execution", "file_read", "file_write", "terminal"},
		Extra:        "sandbox {\nenabled = true\n" + sandbox + "\n}",
	})
}

// start configures errand and starts a session.
func (m *machine) start(rules, sandbox string) {
	m.configure(rules, sandbox)
	m.startSession()
}

// startWithStarter starts a session under the configuration that `config init` writes.
func (m *machine) startWithStarter() {
	m.outside(`rm "$ERRAND_CONFIG"; errand config init; errand config set execution.enabled true; errand config set environment.login_shell false`)
	m.startSession()
}

func (m *machine) startSession() {
	m.host = m.StartMCP(m.errand("mcp"))
	m.host.Initialize("2025-11-25", testkit.Input{})
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = m.Work, m.Env, m.user
	return cmd
}

func (m *machine) errand(args ...string) *exec.Cmd {
	args = append([]string{filepath.Join(binDir, "errand")}, args...)
	if m.noNamespaces {
		// The limit is that of the user namespace which the test has made for errand.
		args = append([]string{"/bin/sh", "-c", `echo 0 >/proc/sys/user/max_user_namespaces && exec "$@"`, "sh"}, args...)
	}
	return m.command(args[0], args[1:]...)
}

// cli runs errand, and returns all that it printed and whether it succeeded.
func (m *machine) cli(args ...string) (string, bool) {
	output, err := m.errand(args...).CombinedOutput()
	return string(output), err == nil
}

// outside runs a script as the user would, without errand.
func (m *machine) outside(script string) string {
	m.Helper()
	output, err := m.command("/bin/bash", "-ec", script).CombinedOutput()
	if err != nil {
		m.Fatalf("outside the sandbox, %s: %v: %s", script, err, output)
	}
	return string(output)
}

// opaque returns a command that runs a script which the policy cannot see into.
func opaque(script string) string {
	return `script='set -e; ` + strings.ReplaceAll(script, `'`, `'\''`) + `'; printf %s "$script" >"$TMPDIR/script"; bash "$TMPDIR/script"`
}

func (m *machine) inside(script string) testkit.Result {
	m.Helper()
	return m.host.Exec(opaque(script))
}

// works runs a script that must succeed, and returns its stdout.
func (m *machine) works(script string) string {
	m.Helper()
	result := m.inside(script)
	if result.Fields["exit_code"] != 0.0 {
		m.Fatalf("%s failed: %s", script, result.Text())
	}
	return result.Str("stdout")
}

// fails runs scripts that must fail, and show no secret.
func (m *machine) fails(scripts ...string) {
	m.Helper()
	for _, script := range scripts {
		result := m.inside(script)
		if result.Fields["exit_code"] == 0.0 || strings.Contains(result.Text(), "mauve") {
			m.Errorf("%s was not refused: %s", script, result.Text())
		}
	}
}

// terminal starts a command on a terminal, and returns its ID and the first match of a pattern in its output.
func (m *machine) terminal(command, pattern string) (id, match string) {
	m.Helper()
	id = m.host.OK("terminal_start", testkit.Input{"command": command}).Str("terminal_id")
	return id, regexp.MustCompile(pattern).FindString(m.await(id, pattern).Str("output"))
}

func (m *machine) await(terminal, pattern string) testkit.Result {
	m.Helper()
	result := m.host.OK("terminal_read", testkit.Input{"terminal_id": terminal, "until": pattern, "wait_seconds": 50})
	if result.Fields["matched"] != true {
		m.Fatalf("waiting for %s: %s", pattern, result.Text())
	}
	return result
}

func (m *machine) want(got, want string) {
	m.Helper()
	if got != want {
		m.Errorf("got %q, want %q", got, want)
	}
}

func (m *machine) wantIn(text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// server is an HTTP server of this machine, which also passes for the user's proxy.
type server struct {
	*httptest.Server
	port string

	mu   sync.Mutex
	seen []string
}

func (m *machine) server(handler http.HandlerFunc) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.seen = append(s.seen, r.Host)
		s.mu.Unlock()
		handler(w, r)
	}))
	m.Cleanup(s.Close)
	s.port = s.URL[strings.LastIndexByte(s.URL, ':')+1:]
	return s
}

func served(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "served") }

// hosts returns the host of each request so far.
func (s *server) hosts() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(slices.Compact(slices.Clone(s.seen)), " ")
}

// get fetches a page from outside the sandbox, or returns "".
func get(url string) string {
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}).Get(url)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	page, _ := io.ReadAll(response.Body)
	return string(page)
}
