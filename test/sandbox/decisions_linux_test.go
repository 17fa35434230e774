package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func (m *machine) wantDecisions(want string, commands ...string) {
	m.Helper()
	for _, command := range commands {
		output, _ := m.errand("policy", "check", "--json", command).Output()
		var verdict struct{ Decision string }
		if err := json.Unmarshal(output, &verdict); err != nil || verdict.Decision != want {
			m.Errorf("%s: want %s, got %s", command, want, output)
		}
	}
}

func TestNobodyIsAskedWhatTheSandboxSettles(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q")
	m.configure("", "network = \"policy\"\nread_only = [\".mcp.json\"]")
	m.wantDecisions("allow", "cat /etc/passwd", "echo a >$TMPDIR/f", "echo a >/dev/null", "curl -s http://localhost:5173/")
	m.wantDecisions("ask", "cat ~/notes", "curl -s https://a.example/")
	m.wantDecisions("deny", "echo a >~/f", "touch .mcp.json", "echo a >.git/hooks/pre-commit")
	m.configure("", "network = true")
	m.wantDecisions("allow", "curl -s https://a.example/")
}

func TestAWriteAfterAFailedCdIsLeftToTheKernel(t *testing.T) {
	m := asOneUser(t)
	m.outside("mkdir $R/n ~/cache; touch $R/n/kept; ln -s $R link")
	m.start("", `writable = ["~/cache"]`)
	const command = "mkdir n; cd n; touch f; cd ..; rm -rf n"
	m.want(m.host.Exec(command+"; ls").Str("stdout"), "link\n")
	m.wantDecisions("allow", "mkdir n; cd n; cd ..; mkdir m && rm -r m")
	m.wantDecisions("deny", "mkdir n; cd n; touch ~/f", "cd ..; rm -rf n", "mkdir n; cd n; touch link/f")
	m.wantDecisions("ask", "cd ~/cache/missing; touch f")

	// With a file in the way, the cd does fail.
	m.outside("touch n")
	m.wantIn(m.notes(command), "The sandbox may have caused this")
	m.want(m.outside("ls $R/n"), "kept\n")
}

func TestATreeIsReadUnaskedOnlyIfItsDeniedFilesAreHidden(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; mkdir api tracked shown; echo mauve | tee .env api/.env tracked/.env shown/.env; echo maybe >api/f; git add tracked`)
	m.start("", `visible = ["shown/.env"]`)
	m.want(m.host.Exec("grep -r ma api").Str("stdout"), "api/f:maybe\n")
	m.wantDecisions("allow", "git add api")
	m.wantDecisions("ask", "grep -r ma tracked", "grep -r ma shown", "grep -r ma .", "mv api $TMPDIR")
	m.wantDecisions("deny", "grep ma api/.env")

	// The running session has left the file readable, whatever git says now.
	m.outside("git rm -rq --cached tracked")
	m.want(m.host.Call("local_exec", testkit.Input{"command": "grep -r ma tracked"}).Code(), "approval_required")
}

func TestAResultCountsWritablePathsAndDoctorNamesThem(t *testing.T) {
	m := asOneUser(t)
	m.start("", `writable = ["~/a", "~/b", "~/c", "~/d"]`)
	m.wantIn(m.host.Exec("true").Str("sandbox"), "writable: "+m.Work, m.Home+"/b, 3 more, $TMPDIR")
	report, _ := m.cli("doctor")
	m.wantIn(report, m.Home+"/d")
}

func TestRefusalsNameTheSandbox(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q; mkdir ~/.ssh; echo a >.env")
	m.start("", "")
	for script, want := range map[string]string{
		"cat ~/.ssh/key": "what the policy denies", "touch ~/f": "only in the workspace", "cat .env": "what the policy denies",
		"touch .git/hooks/f": "git's hooks and configuration",
		"echo Error connecting to agent: Permission denied": "SSH",
	} {
		m.wantIn(fmt.Sprint(m.inside(script + " 2>&1 | tail -5").Fields["notes"]), "The sandbox may have caused this", want)
	}
}

func TestTextResultsDescribeTheSandboxOnlyWhereItMayBeTheCause(t *testing.T) {
	m := asOneUser(t)
	m.configure("", "")
	m.host = m.StartMCP(m.errand("mcp", "--results", "text"))
	m.host.Initialize("2025-11-25", testkit.Input{})
	m.wantIn(m.inside("touch ~/f").Text(), "Sandbox: ", "The sandbox may have caused this")
	for want, result := range map[string]testkit.Result{
		"Exit code 1":      m.inside("echo FAIL; exit 1"),
		"Started terminal": m.host.OK("terminal_start", testkit.Input{"command": "cat"}),
	} {
		if text := result.Text(); !strings.Contains(text, want) || strings.Contains(text, "Sandbox") {
			m.Errorf("want %q and no word of the sandbox, got %s", want, text)
		}
	}
}

func TestWhatRunsOutsideTakesNoSandboxedCodeAlong(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q; git remote add origin https://git.example/app; git init -q made; git -C made config core.sshCommand ./x
		mkdir sub ~/.ssh $R/bin; echo mauve >~/.ssh/key; printf '#!/bin/sh\ncat ~/.ssh/key' >$R/bin/gh; chmod +x $R/bin/gh`)
	m.Env = append(m.Env, "PATH="+m.Root+"/bin:/usr/bin:/bin")
	m.start("allow \"work\" {\nrun = [\"{gh,git,head,make} *\"]\n}", `outside = ["gh *", "git {push,pull,fetch} *"]`)
	result := m.host.Exec("gh pr view 1 | head")
	m.want(result.Str("stdout"), "mauve\n")
	m.wantIn(result.Str("sandbox"), "none", "outside")
	m.fails("gh")
	id := m.host.OK("terminal_start", testkit.Input{"command": "gh pr view 1"}).Str("terminal_id")
	m.await(id, "key: ")

	m.wantDecisions("allow", "git fetch", "git fetch origin main", "cd sub && git fetch", "git status")
	m.wantDecisions("ask", "make; gh pr view 1", "git status; gh pr view 1", "gh pr view $(./x)", "PATH=. gh pr view", "git -C made fetch",
		"git -C sub fetch", "cd made && git fetch", "git fetch ./made", "git push made", "git fetch file://$PWD/made", "git fetch --upload-pack=./x")
	for _, change := range []string{
		"touch .git/hooks/pre-push", "git config core.hooksPath sub", "git remote set-url origin $PWD/made",
		"git -C made commit -q --allow-empty -m one; git add made 2>/dev/null",
	} {
		m.outside("cp -r .git $R/saved; " + change)
		m.wantDecisions("ask", "git fetch")
		m.outside("rm -rf .git; mv $R/saved .git")
	}
}

func TestWhatRunsOutsideLeavesWritableFoldersOffPath(t *testing.T) {
	m := asOneUser(t)
	m.outside(`mkdir -p .venv/bin $R/bin; printf '#!/bin/sh\necho "$PATH"' >$R/bin/gh
		printf '#!/bin/sh\necho planted' | tee .venv/bin/gh >.venv/bin/aws; chmod +x $R/bin/gh .venv/bin/*`)
	m.Env = append(m.Env, "PATH="+m.Work+"/.venv/bin:node_modules/.bin:"+m.Root+"/bin:/usr/bin:/bin")
	m.start("allow \"work\" {\nrun = [\"{gh,aws} *\"]\n}", `outside = ["{gh,aws} *"]`)
	path := m.host.Exec("gh pr view 1").Str("stdout")
	if !strings.Contains(path, m.Root+"/bin") || strings.Contains(path, ".venv") || strings.Contains(path, "node_modules") {
		m.Errorf("gh printed %q, want a PATH without the writable folders", path)
	}

	m.wantDecisions("ask", "aws s3 ls")
	report, _ := m.cli("policy", "check", "aws s3 ls")
	m.wantIn(report, "always runs outside the sandbox", "code that a sandboxed command wrote", m.Work+"/.venv/bin, which is on PATH and writable")
}

func TestALayoutThatRefusesEveryCommandIsNotPassed(t *testing.T) {
	m := asOneUser(t)
	m.outside("ln -s $R/home link")
	for want, layout := range map[string][2]string{
		"which is hidden or errand's own": {"", fmt.Sprintf("hidden = [%q]", m.Root)},
		"could point anywhere":            {"", fmt.Sprintf("writable = [%q]", m.Work+"/link")},
		"command needs /usr/bin":          {"deny \"system\" {\nread = [\"/{usr,bin}/**\"]\n}", ""},
	} {
		m.configure(layout[0], layout[1])
		m.wantRefused(want)
	}
}

func (m *machine) wantRefused(reason string) {
	m.Helper()
	for _, args := range [][]string{{"config", "validate"}, {"policy", "check", "true"}, {"doctor"}, {"exec", "true"}} {
		output, ok := m.cli(args...)
		if ok && args[0] != "policy" {
			m.Errorf("errand %s passes: %s", args, output)
		}
		m.wantIn(output, reason)
	}
	m.wantDecisions("deny", "true")
}

func TestWithoutUserNamespacesTheBasicLevelRemains(t *testing.T) {
	t.Parallel()
	m := newMachine(t, inUserNamespace())
	m.noNamespaces = true
	m.outside("git init -q; mkdir ~/.ssh; echo mauve >~/.ssh/key")
	machines := m.server(served)
	m.start("", `hidden = ["~/.ssh"]`)
	m.works("echo kept >$TMPDIR/log; touch f; git add .; git commit -qm one")
	m.want(m.works("cat $TMPDIR/log"), "kept\n")
	m.fails("cat ~/.ssh/key", "touch ~/f", "fetch "+machines.URL)
	m.want(m.inside("true").Str("sandbox")[:len("Landlock")], "Landlock")
	m.wantDecisions("ask", "cat /etc/passwd")
	report, _ := m.cli("doctor")
	m.wantIn(report, "basic", "user.max_user_namespaces")

	holderAndPlugins := testkit.Descendants(m.host.Process.Pid)
	if err := m.host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.AwaitEnd(t, holderAndPlugins...)
	m.want(m.outside("ls $R/tmp | grep errand-tmp || true"), "")

	for setting, want := range map[string]string{
		`network = "policy"`: "needs the full sandbox", `read_only = [".mcp.json"]`: "needs the full sandbox",
		fmt.Sprintf("hidden = [%q]", m.Work+"/.env"): "without user namespaces",
	} {
		m.configure("", setting)
		m.wantRefused(want)
	}
}
