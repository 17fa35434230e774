package testkit

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// Timeout is how long a test waits for something that must happen. It is
// generous, since it is spent only when the test fails.
const Timeout = time.Minute

// AllowAll is the body of a policy block that asks nothing.
const AllowAll = "default = \"allow\"\noutside_workspace = \"allow\"\nunanalyzed = \"allow\"\n"

// Scratch is a machine of a test's own.
type Scratch struct {
	// Root holds the rest.
	Root string
	// Home, Work (the agent's workspace) and State are folders; Config is a file.
	Home, Work, State, Config string
	// Env is errand's whole environment. Of two entries, the later counts.
	Env []string

	t testing.TB
}

// Setup is a configuration with the one agent "builder". Each field is the body
// of its block, and an empty one takes the default shown.
type Setup struct {
	Execution    string   // enabled = true
	Environment  string   // login_shell = false
	Policy       string   // AllowAll
	Capabilities []string // local_execution, file_read, file_write and search
	Extra        string   // further blocks
}

// New makes a scratch machine with the default Setup.
func New(t testing.TB) *Scratch {
	t.Helper()
	return NewIn(t, os.TempDir())
}

// NewIn is like [New], and makes the machine in a given folder.
func NewIn(t testing.TB, parent string) *Scratch {
	t.Helper()
	// t.TempDir is too long a path for a socket.
	root, err := os.MkdirTemp(parent, "errand-")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	s := &Scratch{
		Root: root, Home: filepath.Join(root, "home"), Work: filepath.Join(root, "work"),
		State: filepath.Join(root, "state"), Config: filepath.Join(root, "config.hcl"), t: t,
	}
	if err := errors.Join(os.Mkdir(s.Home, 0o755), os.Mkdir(s.Work, 0o755)); err != nil {
		t.Fatal(err)
	}
	s.Env = []string{
		"HOME=" + s.Home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash", "LANG=C.UTF-8",
		"ERRAND_CONFIG=" + s.Config, "ERRAND_STATE_DIR=" + s.State,
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
	s.Set(Setup{})
	return s
}

// Set writes a Setup as the configuration.
func (s *Scratch) Set(setup Setup) {
	s.t.Helper()
	if setup.Capabilities == nil {
		setup.Capabilities = []string{"local_execution", "file_read", "file_write", "search"}
	}
	capabilities, _ := json.Marshal(setup.Capabilities) // strings always encode
	s.Configure(fmt.Sprintf(
		"execution {\n%s\n}\nenvironment {\n%s\n}\npolicy {\n%s\n}\nagent \"builder\" {\nworking_directory = %q\ncapabilities = %s\n}\n%s\n",
		cmp.Or(setup.Execution, "enabled = true"), cmp.Or(setup.Environment, "login_shell = false"),
		cmp.Or(setup.Policy, AllowAll), s.Work, capabilities, setup.Extra))
}

// Configure replaces the configuration file, atomically.
func (s *Scratch) Configure(hcl string) {
	s.t.Helper()
	if err := os.Rename(s.Put(s.Config+".new", hcl), s.Config); err != nil {
		s.t.Fatal(err)
	}
}

// Path makes a name absolute, from the workspace.
func (s *Scratch) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Work, name)
}

// Put writes a file, with its parents, and returns its path. It is executable
// if it starts with "#!".
func (s *Scratch) Put(name, content string) string {
	s.t.Helper()
	path, mode := s.Path(name), os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), mode)); err != nil {
		s.t.Fatal(err)
	}
	return path
}

// Get returns a file's content, or "" if there is no such file.
func (s *Scratch) Get(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.Path(name))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		s.t.Fatal(err)
	}
	return string(data)
}

// Command prepares errand with the given arguments and no controlling terminal.
func (s *Scratch) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := exec.Command(filepath.Join(BinDir(s.t), "errand"), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr, cmd.WaitDelay = s.Root, s.Env, detached(), Timeout
	return cmd
}

// Outcome is how a run of errand ended.
type Outcome struct {
	Stdout, Stderr string
	Code           int
}

// Run runs errand to its end.
func (s *Scratch) Run(args ...string) Outcome {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		s.t.Fatal(err)
	}
	defer time.AfterFunc(Timeout, func() { _ = cmd.Process.Kill() }).Stop()
	_ = cmd.Wait() // the code tells
	return Outcome{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// OK runs errand, which must succeed, and returns its stdout.
func (s *Scratch) OK(args ...string) string {
	s.t.Helper()
	outcome := s.Run(args...)
	if outcome.Code != 0 {
		s.t.Fatalf("errand %q: %+v", args, outcome)
	}
	return outcome.Stdout
}

// JSON runs errand with --json and decodes what it prints into out.
func (s *Scratch) JSON(out any, args ...string) {
	s.t.Helper()
	outcome := s.Run(append(args, "--json")...)
	if err := json.Unmarshal([]byte(outcome.Stdout), out); err != nil {
		s.t.Fatalf("errand %q: %v: %+v", args, err, outcome)
	}
}

// Eventually waits for a condition, or fails the test.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Timeout); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting: %s", what)
		}
	}
}
