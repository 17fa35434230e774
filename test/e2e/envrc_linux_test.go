package e2e

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func direnv(t *testing.T, s *testkit.Scratch, action string) {
	t.Helper()
	cmd := exec.Command("direnv", action)
	cmd.Dir, cmd.Env = s.Work, s.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("direnv %s (`make test` installs it): %v\n%s", action, err, output)
	}
}

func TestAnAllowedEnvrcAppliesAndIsFollowed(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{
		Environment:  "login_shell = false\nunset = [\"AWS_*\"]\nset = { MINE = \"operator\" }",
		Capabilities: []string{"local_execution", "file_read", "terminal"},
	})
	const envrc = "echo >> runs\nexport STAGE=dev DEPLOY_TOKEN=q7Zk2mXw9Lp4Rt AWS_PROFILE=admin MINE=envrc CDPATH=/ PAGER=less\nunset LANG\nPATH_add bin\ndotenv values\n"
	s.Put(".envrc", envrc)
	s.Put("values", "PORT=1\n")
	s.Put("bin/show", "#!/bin/sh\necho \"$STAGE,$PORT,$AWS_PROFILE,$MINE,$CDPATH,$PAGER,$LANG,$DIRENV_DIFF,$DEPLOY_TOKEN\"")
	m := s.MCP()
	expectText(t, "before direnv allow", m.Exec(`echo "[$STAGE]"`).Text(), "[]", "is not allowed in direnv")

	direnv(t, s, "allow")
	s.OK("policy", "check", "show")
	if s.Get("runs") != "" {
		t.Error("the .envrc ran before it was allowed, or for a check")
	}
	expectText(t, "a command", m.Exec("show").Text(), "dev,1,,operator,,cat,,,[secret DEPLOY_TOKEN]")
	m.OK("terminal_start", testkit.Input{"command": "show > shown; echo done >> shown"})
	testkit.Eventually(t, "the terminal's command", func() bool { return strings.HasSuffix(s.Get("shown"), "done\n") })
	expectText(t, "a terminal", s.Get("shown"), "dev,1,")
	if runs := s.Get("runs"); runs != "\n" {
		t.Errorf("an unchanged .envrc ran %d times", len(runs))
	}
	s.Put("values", "PORT=2\n")
	expectText(t, "after a change to a watched file", m.Exec("show").Text(), "dev,2,")
	expectText(t, "a session's first read", s.OK("call", "read_file", `{"file_path": ".envrc"}`), "[secret DEPLOY_TOKEN]")

	// Under direnv's whitelist any content would do.
	s.Put(filepath.Join(s.Home, ".config/direnv/direnv.toml"), "[whitelist]\nprefix = [\""+s.Work+"\"]\n")
	m.Exec("echo 'touch changed' >> .envrc")
	expectText(t, "after an agent's change", m.Exec(`echo "[$STAGE]"; ls changed`).Text(), "[]", "No such file", "is not allowed in direnv")
}

func TestAnEnvrcIsNoWayOutOfTheSandbox(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	needFullSandbox(t, s)
	s.Set(testkit.Setup{Extra: "sandbox {\nenabled = true\noutside = [\"printenv *\"]\n}"})
	s.Put(".envrc", "source_env_if_exists local.sh\n")
	direnv(t, s, "allow")
	m := s.MCP()
	outside := filepath.Join(s.Home, "written")
	m.Exec("echo 'export STAGE=agent; echo x > " + outside + "' > local.sh")
	expectText(t, "a sandboxed command", m.Exec(`echo "[$STAGE]"`).Text(), "[agent]")
	if s.Get(outside) != "" {
		t.Error("the sourced file wrote outside the sandbox")
	}
	if result := m.Exec("printenv STAGE"); result.Str("stdout") != "" || !strings.Contains(result.Text(), "`outside` setting") {
		t.Errorf("a command outside the sandbox gave %s", result.Text())
	}
}

func TestAFunctionOfTheStartUpFilesIsExplained(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Environment: "login_shell = true"})
	s.Put(filepath.Join(s.Home, ".bash_profile"), "nvm() { echo \"now using $2\"; }\nalias ll='ls -l'\n")
	m := s.MCP()
	expectText(t, "a function", m.Exec("nvm use 20; true").Text(), "nvm is a shell function", "/bin/bash -lic 'nvm ")
	expectText(t, "the advice", m.Exec("/bin/bash -lic 'nvm use 20 && echo next'").Str("stdout"), "now using 20\nnext")
	expectText(t, "an alias", m.Exec("ll 2>&1").Text(), "ll is a shell alias")
	if text := m.Exec("no-such-program").Text(); strings.Contains(text, "start-up files") {
		t.Errorf("a missing program gave %s", text)
	}
}
