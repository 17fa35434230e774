package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// withOwnEtc runs a script in a mount namespace whose /etc is a scratch folder.
func withOwnEtc(t *testing.T, s *testkit.Scratch, script string) string {
	t.Helper()
	cmd := exec.Command("/bin/bash", "-c", `mount -n --bind "$0" /etc || exit; PATH=$1:$PATH; `+script, filepath.Join(s.Root, "etc"), testkit.BinDir(t))
	cmd.Dir, cmd.Env = s.Work, s.Env
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Skipf("this needs user namespaces: %v", err)
	}
	return string(output)
}

func TestTheMachinesFileBindsEveryCommand(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(filepath.Join(s.Root, "etc/errand/config.hcl"), layerExample(t, "machine.hcl"))
	expectText(t, "the session", withOwnEtc(t, s, `
		errand policy check 'sudo true'
		errand policy test
		AWS_PROFILE=admin errand exec 'echo "profile=[$AWS_PROFILE]"'
		errand config set record.retain_days 1
		errand config validate
		errand --config /dev/null policy check 'su nobody'
		errand call write_file '{"file_path": "/etc/errand/config.hcl", "content": "#"}'`),
		`rule "administration" denies it (/etc/errand/config.hcl:19)`,
		"1 passed, 0 failed",
		"profile=[]",
		"because /etc/errand/config.hcl:12 fixes record.retain_days",
		"With the machine's /etc/errand/config.hcl: rules in force: 3",
		"deny   run su nobody",
		"no tool may change errand's configuration")
}

func TestTheSandboxGuardsAProjectFile(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	needFullSandbox(t, s)
	s.Set(testkit.Setup{Extra: "sandbox { enabled = true }"})
	s.Put("script", "#!/bin/bash\nrm -f .errand.hcl; echo '#' > .errand.hcl; echo '#' > draft; mv -f draft .errand.hcl")
	m := s.MCP()
	for _, content := range []string{"", tasksProject} {
		if content != "" {
			s.Put(".errand.hcl", content)
		}
		result := m.Exec("./script")
		if s.Get(".errand.hcl") != content || s.Get("draft") != "#\n" {
			t.Errorf("the file is %q after %s", s.Get(".errand.hcl"), result.Text())
		}
	}
}

func needFullSandbox(t *testing.T, s *testkit.Scratch) {
	t.Helper()
	needSandbox(t)
	if !strings.Contains(s.Run("doctor").Stdout, "full: user, mount and network namespaces") {
		t.Skip("the full sandbox needs user namespaces")
	}
}
