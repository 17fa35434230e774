package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestADeniedFileInAFolderThatCannotBeEnteredIsGuarded(t *testing.T) {
	m := asOneUser(t)
	m.outside("mkdir api; echo mauve >api/.env; chmod 600 api")
	m.start("", "")
	m.works("chmod 700 api")
	m.fails("cat api/.env")
}

func TestClosingAFolderDoesNotUncoverWhatIsInIt(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q; mkdir conf; echo mauve >conf/token")
	m.start("", fmt.Sprintf("hidden = [%q]", m.Work+"/conf/token"))
	m.works("chmod 600 conf .git; touch .env") // a new denied file has all covers planned anew
	m.fails("chmod 700 conf; cat conf/token", "chmod 700 .git; echo >>.git/config")
}

func TestWhatAnEarlierSessionDidUncoversNoGitSettings(t *testing.T) {
	const submodule = "git init -q --bare .git/modules/lib; "
	for name, c := range map[string]struct{ earlier, later string }{
		"a closed .git":       {"chmod 600 .git", "chmod 700 .git; echo >>.git/config"},
		"a moved HEAD":        {"mv .git/HEAD head", "echo >>.git/config"},
		"closed submodules":   {submodule + "chmod 600 .git/modules", "chmod 700 .git/modules; echo >>.git/modules/lib/config"},
		"unlisted submodules": {submodule + "chmod 300 .git/modules", "echo >>.git/modules/lib/config"},
		"a submodule's HEAD":  {submodule + "rm .git/modules/lib/HEAD", "echo >>.git/modules/lib/config"},
	} {
		t.Run(name, func(t *testing.T) {
			m := asOneUser(t)
			m.outside("git init -q; " + c.earlier)
			t.Cleanup(func() { m.outside("chmod -R u+rwX .git") })
			m.start("", "")
			m.fails(c.later)
		})
	}
}

func TestARepositoryThatACommandMakesDoesNotShadowTheOuterOne(t *testing.T) {
	m := asOneUser(t)
	m.outside("git init -q; mkdir sub")
	m.Work = m.Path("sub")
	m.start("", "")
	m.works("git init -q; touch .env") // a new denied file has all covers planned anew
	m.fails("echo >>../.git/config", "echo >>.git/config")
}

func TestAHiddenPathInSharedMemoryLeavesTheSessionItsOwn(t *testing.T) {
	m := asOneUser(t)
	m.start("", `hidden = ["/dev/shm/errand-hidden"]`)
	m.want(m.works("touch /dev/shm/errand-own; ls /dev/shm"), "errand-own\n")
}

func TestAHiddenPathBecomesReadOnlyWhenItsRuleChanges(t *testing.T) {
	const readOnly = `read_only = ["notes", "conf"]`
	m := asOneUser(t)
	m.outside("mkdir conf; echo mauve | tee notes conf/f conf/.env")
	m.start("deny \"both\" {\nread = [\"notes\", \"conf/**\"]\n}", readOnly)
	m.fails("cat notes", "cat conf/f")
	m.configure("", readOnly)
	m.want(m.works("cat notes conf/f"), "mauve\nmauve\n")
	m.fails("echo a >notes", "rm conf/f", "cat conf/.env")
}

func TestMountsDoNotPileUpOnAPathThatIsHiddenAndReadOnly(t *testing.T) {
	const countMounts = `grep -c "$PWD/.env " /proc/self/mountinfo`
	m := asOneUser(t)
	m.outside("echo mauve >.env")
	m.start("", `read_only = [".env"]`)
	before := m.works(countMounts)
	m.outside("echo mauve >.env.local")
	m.want(m.works(countMounts), before)
	m.fails("cat .env", "echo a >.env")
}

func TestATemporaryFolderInAWritableOneGoesWithAKilledHost(t *testing.T) {
	m := asOneUser(t)
	m.start("", fmt.Sprintf("writable = [%q]", m.Root+"/tmp"))
	temp := strings.TrimSpace(m.works(`echo "$TMPDIR"`))
	processes := testkit.Descendants(m.host.Process.Pid)
	if err := m.host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.AwaitEnd(t, processes...)
	if _, err := os.Stat(temp); err == nil {
		t.Error(temp, "is left")
	}
}

func TestAProgramWhoseCallsCannotBeCheckedCreatesNoReadOnlyPath(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("it takes a program of another user")
	}
	m := asOneUser(t)
	// The kernel lets nobody look into a program that its user may run but not read.
	m.outside("cp /bin/mkdir $R/mkdir; chmod 711 $R/mkdir")
	if err := os.Chown(m.Root+"/mkdir", 0, 0); err != nil {
		t.Fatal(err)
	}
	m.start("", `read_only = [".claude"]`)
	m.fails("$R/mkdir .claude")
}
