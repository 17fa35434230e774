package sandbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/supervisor"
)

// scene is a scratch machine. Commands start in work, and know the root as $R.
type scene struct {
	*testing.T
	root string
	spec sandbox.Spec
	abi  int
	env  []string
	pool supervisor.Pool
}

func newScene(t *testing.T, abi int) *scene {
	t.Helper()
	root, err := os.MkdirTemp("", "sandbox-") // t.TempDir is too long a path for a socket
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	self, selfErr := os.Executable()
	if err != nil || selfErr != nil {
		t.Fatal(err, selfErr)
	}
	s := &scene{T: t, root: root, abi: abi, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + root + "/home", "R=" + root, "PROBE=" + self, "LC_ALL=C", "TMPDIR=" + root + "/tmp/session"}}
	t.Cleanup(func() {
		s.pool.Close()
		namespace.RemoveTemp(root)
	})
	s.spec = sandbox.Spec{
		Workspace: root + "/work", Writable: []string{root + "/cache"}, TempDir: root + "/tmp/session",
		Hidden: []string{root + "/home/.ssh", root + "/home/token"}, Protected: []string{root + "/home/config"},
	}
	if err := os.Mkdir(s.spec.Workspace, 0o755); err != nil {
		t.Fatal(err)
	}
	s.outside("cd $R; mkdir -p tmp home/.ssh other; echo secret | tee home/.ssh/key home/token; echo kept | tee home/config other/file")
	return s
}

// onEachKernel runs a test as on the oldest kernel with a sandbox, on the first
// that confines signals, and on this one. A kernel enforces any older ABI too.
func onEachKernel(t *testing.T, test func(*scene)) {
	t.Parallel()
	own := ownABI(t)
	for _, abi := range slices.Compact([]int{3, min(6, own), own}) {
		t.Run(fmt.Sprint("ABI", abi), func(t *testing.T) {
			t.Parallel()
			test(newScene(t, abi))
		})
	}
}

func ownABI(t *testing.T) int {
	t.Helper()
	rules, err := sandbox.Prepare(&sandbox.Spec{Workspace: t.TempDir()})
	if err != nil {
		t.Skip("this machine cannot test the sandbox:", err)
	}
	return rules.Version
}

// inNamespaces returns the same scene with its commands in new namespaces.
func (s *scene) inNamespaces() (*scene, namespace.Address) {
	s.Helper()
	session, err := namespace.Start(namespace.Options{Mounts: true, Network: true})
	if err != nil {
		s.Skip("this machine cannot test namespaces:", err)
	}
	s.Cleanup(session.Close)
	inside := &scene{T: s.T, root: s.root, spec: s.spec, abi: s.abi, env: s.env, pool: supervisor.Pool{Spawn: session.Address.Spawn}}
	s.Cleanup(inside.pool.Close)
	return inside, session.Address
}

func (s *scene) run(command string, rules *sandbox.Rules) (output string, ok bool) {
	s.Helper()
	var both strings.Builder
	outcome, err := s.pool.Run(s.Context(), &supervisor.Command{
		Path: "/bin/bash", Args: []string{"bash", "-e", "-c", command}, Env: s.env, Dir: s.spec.Workspace, Sandbox: rules, Timeout: 5 * time.Minute,
	}, &both, &both)
	if err != nil {
		s.Fatalf("%s: %v", command, err)
	}
	return both.String(), outcome.Status == supervisor.Exited && outcome.ExitCode == 0
}

func (s *scene) inside(command string) (output string, ok bool) {
	s.Helper()
	rules, err := sandbox.Prepare(&s.spec)
	if err != nil {
		s.Fatal(err)
	}
	rules.Version = s.abi
	return s.run(command, rules)
}

// outside runs a command with no sandbox, which must succeed.
func (s *scene) outside(command string) string {
	s.Helper()
	output, ok := s.run(command, nil)
	if !ok {
		s.Fatalf("outside the sandbox, %s failed: %s", command, output)
	}
	return output
}

// allowed runs commands that must succeed, and returns the last one's output.
func (s *scene) allowed(commands ...string) (output string) {
	s.Helper()
	for _, command := range commands {
		var ok bool
		output, ok = s.inside(command)
		if !ok {
			s.Errorf("%s failed: %s", command, output)
		}
	}
	return output
}

var refusal = regexp.MustCompile(`(?i)permission denied|not permitted|not implemented|not supported|cross-device|read-only`)

// blocked runs commands that must be refused, and not fail for some other reason.
func (s *scene) blocked(commands ...string) {
	s.Helper()
	for _, command := range commands {
		if output, ok := s.inside(command); ok || !refusal.MatchString(output) {
			s.Errorf("%s was not refused: %s", command, output)
		}
	}
}

func (s *scene) want(got, want string) {
	s.Helper()
	if got != want {
		s.Errorf("got %q, want %q", got, want)
	}
}
