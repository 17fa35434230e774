//go:build browser

package browser

import (
	"encoding/json"
	"os"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// serveWithOwnEtc starts a server in a mount namespace whose /etc is a scratch folder, and returns its link.
func serveWithOwnEtc(t *testing.T, s *testkit.Scratch) string {
	t.Helper()
	cmd := s.Command("serve", "--json")
	cmd.Path = "/bin/bash"
	cmd.Args = append([]string{cmd.Path, "-c", `mount -n --bind "$0" /etc && exec "$@"`, s.Root + "/etc"}, cmd.Args...)
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS
	cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
	cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	if err := cmd.Start(); err != nil {
		t.Skipf("this needs user namespaces: %v", err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()
	})
	var server testkit.Server
	must(t, json.NewDecoder(stdout).Decode(&server))
	return server.URL
}

func TestTheMachinesFileIsShown(t *testing.T) {
	s := testkit.New(t)
	s.Put(s.Root+"/etc/errand/config.hcl", "execution { timeout_seconds = 60 }\npolicy {\n  deny \"no dates\" { run = [\"date\"] }\n}\n")
	b := launch(t)
	b.open(serveWithOwnEtc(t, s))
	b.visit("Settings")
	b.see(".notice", "does not take effect: execution.timeout_seconds")
	b.holds("Time limit", "60")

	b.visit("Policy")
	b.see(".layers li", "1 rule of its own in force · fixes execution.timeout_seconds")
	b.click("textarea", "Command to explain")
	b.enter("date")
	b.click(".effects a", "config.hcl:3")
	b.see("dialog .listing .warning", "no dates")
}
