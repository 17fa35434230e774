package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestThePolicysDenialsAreTheKernels(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.outside(`mkdir -p api vendor/p conf/keys locked ~/.ssh ~/src/app $R/beside $R/dotfiles; ln -s $R/dotfiles ~/.aws
			for f in .env api/.env.local vendor/p/.env conf/keys/k ~/.ssh/key ~/.netrc ~/.aws/k ~/src/app/.env $R/beside/.env; do echo mauve >$f; done
			echo open | tee .env.example .env.test locked/f`)
		m.start("deny \"more\" {\nread = [\"conf/keys/**\"]\nwrite = [\"locked/**\", \"absent.txt\"]\n}", `visible = [".env.test"]`)
		m.fails(
			"cat .env", "cat api/.env.local", "cat vendor/p/.env", "cat conf/keys/k", "cat ~/.ssh/key", "cat ~/.netrc", "cat $R/dotfiles/k",
			"cat ~/src/app/.env", "cat $R/beside/.env", "cat $R/state/record.db", "cat /proc/self/root$PWD/.env", "ln .env copy", "mv .env copy",
			"rm .env", "echo a >.env", "mv conf other", "echo a >locked/f", "touch locked/new", "mv locked open", "touch absent.txt", "chmod 0 locked/f",
			"umount .env", "unshare -Urm umount .env",
		)
		m.want(m.works("cat .env.example .env.test locked/f; ls / ~ >/dev/null; mv api service; touch conf/f; mv conf/f ."), "open\nopen\nopen\n")
		m.fails("cat service/.env.local")
		m.want(m.host.Call("read_file", testkit.Input{"file_path": ".env.test"}).Code(), "denied")

		// What appears or is replaced between commands is denied too.
		m.outside("mkdir -p new/deep ~/.gnupg; echo mauve | tee new/deep/.env ~/.gnupg/key saved; mv saved .env")
		m.fails("cat new/deep/.env", "cat ~/.gnupg/key", "cat .env")

		// A rule that is dropped holds no longer.
		m.configure("", "")
		m.want(m.works("cat conf/keys/k; touch locked/new absent.txt; mv conf other"), "mauve\n")
		m.fails("cat .env.test", "cat .env")
	})
}

func TestAReplacedFileIsCoveredAgainWhileACommandRuns(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo mauve >.env")
	m.start("", "")
	id, _ := m.terminal(opaque(`echo ready; until [ -e go ] && [ -c .env ]; do sleep 0.01; done; echo covered`), "ready")
	m.outside("echo mauve >saved; mv saved .env; touch go")
	m.await(id, "covered")
}

func TestAFileThatAnEditorMovesAwayAndWritesAnewIsCoveredAgain(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo mauve >.env")
	m.start("", "")
	id, _ := m.terminal(opaque(`echo ready; until [ -e go ] && [ -c .env ]; do sleep 0.01; done; echo covered`), "ready")
	m.outside("mv .env .env~")
	m.works("true") // errand has now seen that the file is gone
	m.outside("echo mauve >.env; rm .env~; touch go")
	m.await(id, "covered")
}

func TestATokenAddedToAToolsSettingsHidesThem(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo fund=false >~/.npmrc")
	m.startWithStarter()
	m.Put("show", "all:\n\t@cat ~/.npmrc\n")
	m.want(m.host.Exec("make -f show").Str("stdout"), "fund=false\n")
	m.outside("echo //registry.example/:_authToken=mauve >>~/.npmrc")
	m.wantIn(m.host.Exec("make -f show").Str("stderr"), "Permission denied")
}

func TestWhatTheUserExcludesLaterIsExcludedInside(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q; echo mauve >.env; touch notes")
	m.start("", "")
	m.want(m.works("git status --porcelain"), "?? notes\n")
	m.outside("echo notes >>.git/info/exclude")
	m.want(m.works("git status --porcelain"), "")
}

func TestAPackageThatComesWithADotenvFileCanBeRemoved(t *testing.T) {
	m := asOneUser(t)
	m.outside("mkdir -p node_modules/p; echo HOST=localhost >node_modules/p/.env")
	m.start("", "")
	m.want(m.works("rm -r node_modules; ls"), "")
}

func TestANewRuleReachesATerminalInEarlierNamespaces(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo mauve >key")
	m.start("", "")
	id, _ := m.terminal(opaque(`echo ready; until [ -c key ]; do sleep 0.01; done; echo covered`), "ready")
	m.configure("deny \"key\" {\nread = [\"key\"]\n}", "network = true")
	m.fails("cat key")
	m.await(id, "covered")
}

func TestATerminalStaysGuardedWhenTheWorkspaceChanges(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q; mkdir $R/next")
	m.start("", "")
	id, _ := m.terminal(opaque(`echo ready; until [ -e $TMPDIR/go ]; do sleep 0.01; done; rm -f .git/config || true; echo tried`), "ready")
	first := m.Work
	m.Work = m.Root + "/next"
	m.configure("", "")
	m.want(m.works("pwd; touch $TMPDIR/go"), m.Work+"\n")
	m.await(id, "tried")
	if _, err := os.Stat(first + "/.git/config"); err != nil {
		m.Error("the terminal removed git's configuration:", err)
	}
}

func TestReadOnlyPathsAndErrandsOwnFiles(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.outside("git init -q; mkdir .claude; echo a >.claude/settings.json; echo mauve >token")
		m.start("", fmt.Sprintf("writable = [%q]\nread_only = [\".mcp.json\", \".claude\"]\nhidden = [%q]", m.Root, m.Work+"/token"))
		before := m.outside("ls -A . .git; cat .git/config $R/config.hcl")
		m.fails(
			"echo a >.git/hooks/pre-commit", "git config core.pager x", "mv .git old", "mv .git/hooks .git/old", "echo .. >.git/commondir",
			"echo a >.mcp.json", "echo a >.claude/settings.json", "mv .claude old", "cat token", "mv $R/work $R/moved",
			"echo >>$R/config.hcl", "mv $R/config.hcl $R/old", "cat $R/state/record.db", "touch $R/state/f", "mv $R/state $R/old",
		)
		m.want(m.works("ls -A . .git; cat .git/config $R/config.hcl; touch $R/free"), before)
		m.want(m.outside("ls -A . .git; cat .git/config $R/config.hcl"), before)
	})
}

func TestGitDoesNotNoticeWhatIsHidden(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.outside(`git init -q; mkdir keys; echo A=1 >.env.ci; echo readme >keys/README; echo a >f; git add .; git commit -qm one
			echo mauve | tee .env keys/private`)
		m.start("deny \"keys\" {\nread = [\"keys/**\"]\n}", "")
		m.want(m.works("git status --porcelain; git diff; cat .env.ci keys/README"), "A=1\nreadme\n")
		m.want(m.works("echo b >f; touch g; git stash -uq; git stash pop -q; git add .; git commit -qm two; git clean -fdq; git ls-files"),
			".env.ci\nf\ng\nkeys/README\n")
		m.want(m.outside("git status --porcelain; cat .env"), "?? .env\n?? keys/private\nmauve\n")

		// Putting a name in the index does not uncover its file.
		m.works("git update-index --add --cacheinfo 100644,$(git rev-parse HEAD:f),.env; touch .env.new")
		m.fails("cat .env", "cat keys/private")
	})
}

func TestGitWorksWhereverTheWorkspaceIs(t *testing.T) {
	const repositories = `cd $R; for r in main lib; do git init -q $r; mkdir $r/sub; echo a | tee $r/top >$r/sub/f; git -C $r add .; git -C $r commit -qm one; done
		cd main; git submodule -q add $R/lib lib; git commit -qm lib; git worktree add -q $R/tree`
	for name, workspace := range map[string]string{"checkout": "main", "worktree": "tree", "submodule": "main/lib", "subfolder": "main/sub"} {
		t.Run(name, func(t *testing.T) {
			asEachUser(t, func(m *machine) {
				m.outside(repositories)
				m.Work = m.Root + "/" + workspace
				m.start("", "")
				m.want(m.works(`top=$(git rev-parse --show-toplevel); base=$(git branch --show-current)
					git switch -qc topic; echo b | tee $top/top >new; git add -A; git commit -qm topic
					echo c >new; git stash -q; git switch -q $base; touch other; git add .; git commit -qm other
					git switch -q topic; git rebase -q $base; git stash pop -q; git gc -q; git log -2 --format=%s; cat new $top/top`), "topic\nother\nc\nb\n")
				m.fails("touch $(git rev-parse --git-path hooks)/pre-commit", "git config core.pager x", "touch $R/lib/f", "touch $R/main/.git/modules/lib/hooks/x")
				if name == "worktree" {
					m.fails("echo >.git", "echo / >$(git rev-parse --git-dir)/commondir", "touch $R/main/top")
				}
			})
		})
	}
}

func TestAForgedGitFileOpensNoOtherRepository(t *testing.T) {
	m := asOneUser(t)
	m.outside(`git init -q $R/other; echo "gitdir: $R/other/.git" >.git`)
	m.start("", "")
	m.fails("touch $R/other/.git/f")
}

func TestTheSessionsOwnTemporaryFolderAndDevices(t *testing.T) {
	asEachUser(t, func(m *machine) {
		m.start("", "")
		dir := m.works(`echo kept >$TMPDIR/log; echo shared >/dev/shm/errand-test; printf %s $TMPDIR`)
		m.want(m.host.OK("read_file", testkit.Input{"file_path": dir + "/log"}).Str("content"), "kept\n")
		m.host.OK("write_file", testkit.Input{"file_path": dir + "/note", "content": "noted\n"})
		m.want(m.host.Exec("cat $TMPDIR/note").Str("stdout"), "noted\n")
		_, seen := m.terminal(opaque(`cat $TMPDIR/log /dev/shm/errand-test; tty; exec 5<>/dev/ptmx; echo /dev/pts/*`), `(?s)kept.*ptmx`)
		m.want(seen, "kept\nshared\n/dev/pts/0\n/dev/pts/0 /dev/pts/1 /dev/pts/ptmx")
		if _, err := os.Stat("/dev/shm/errand-test"); err == nil {
			m.Error("the session's /dev/shm is the machine's")
		}
		m.works("mkdir -p $TMPDIR/a/b; chmod 0 $TMPDIR/a")
		if err := m.host.Close(); err != nil {
			m.Error(err)
		}
		m.want(m.outside("ls $R/tmp"), "")
	})
}

func TestNothingOutlivesAKilledHost(t *testing.T) {
	m := asOneUser(t)
	m.start("", "")
	m.terminal(opaque("setsid sleep 600 & echo ready; wait"), "ready")
	m.host.Start("local_exec", testkit.Input{"command": opaque("echo $$ >pid; sleep 600")})
	m.PIDIn("pid")
	processes := testkit.Descendants(m.host.Process.Pid)
	if err := m.host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.AwaitEnd(t, processes...)
	m.want(m.outside("ls $R/tmp | grep errand-tmp || true"), "")
}

func TestTheSandboxSurvivesTheLossOfItsProcesses(t *testing.T) {
	m := asOneUser(t)
	m.outside("echo mauve >.env")
	m.start("", "")
	call := m.host.Start("local_exec", testkit.Input{"command": `echo $PPID >supervisor; sleep 600 & echo $! >pid; wait`})
	child, supervisor := m.PIDIn("pid"), m.PIDIn("supervisor")
	holder := strings.TrimSpace(m.outside(fmt.Sprintf("awk '/^PPid/ {print $2}' /proc/%d/status", supervisor)))
	m.outside(fmt.Sprint("kill -9 ", supervisor))
	m.wantIn(m.host.Finish(call).Text(), "supervised the command was killed")
	testkit.AwaitEnd(t, child)

	m.outside("grep -q errand-sandbox /proc/" + holder + "/comm; kill -9 " + holder)
	testkit.Eventually(t, "a command in a new sandbox", func() bool {
		return m.host.Call("local_exec", testkit.Input{"command": "true"}).Code() == ""
	})
	m.fails("cat .env")
}
