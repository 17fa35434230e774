package sandbox

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// holders returns the processes that hold the host's sandboxes.
func (m *machine) holders() []int {
	return slices.DeleteFunc(testkit.Descendants(m.host.Process.Pid), func(pid int) bool {
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty once it is gone
		return string(name) != "errand-sandbox\x00"
	})
}

func TestAKilledSandboxLeavesNothingAndIsReplaced(t *testing.T) {
	m := asOneUser(t)
	m.start("", "")
	temp := strings.TrimSpace(m.works(`echo kept >"$TMPDIR/note"; echo "$TMPDIR"`))
	_, url := m.terminal("serve hello", `http://\S+/`)
	m.want(get(url), "hello")

	holder := m.holders()[0]
	inside := testkit.Descendants(holder)
	if err := syscall.Kill(holder, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	testkit.AwaitEnd(t, append(inside, holder)...)
	testkit.Eventually(t, "a new holder", func() bool { return len(m.holders()) == 1 })
	m.wantIn(m.works(`cat "$TMPDIR/note"`), "kept")
	m.want(get(url), "")

	if err := m.host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	testkit.Eventually(t, "$TMPDIR is removed", func() bool {
		_, err := os.Stat(temp)
		return os.IsNotExist(err)
	})
}

func TestASandboxThatCannotStartIsUnavailableUntilItCan(t *testing.T) {
	m := asOneUser(t)
	m.outside("chmod 500 $R/tmp")
	m.start("", "")
	result := m.host.Call("local_exec", testkit.Input{"command": "true"})
	m.want(result.Code(), "unavailable")
	m.wantIn(result.Text(), "the sandbox could not start")
	m.outside("chmod 700 $R/tmp")
	m.works("true")
}
