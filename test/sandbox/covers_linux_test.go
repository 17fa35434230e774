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
	m.works("chmod 700 conf .git")
	m.fails("cat conf/token", "truncate -c -s 0 .git/config")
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
