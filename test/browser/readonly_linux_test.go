//go:build browser

package browser

import (
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/testkit"
)

func TestAReadOnlyFileIsLeftAloneAndTheInputKept(t *testing.T) {
	s := testkit.New(t)
	testkit.BinDir(t)
	if os.Geteuid() == 0 {
		// Root writes any file. The processes that this thread starts lose that right,
		// and the thread ends with the test.
		runtime.LockOSThread()
		must(t, unix.Prctl(unix.PR_CAPBSET_DROP, unix.CAP_DAC_OVERRIDE, 0, 0, 0))
	}
	before := s.Get(s.Config)
	must(t, os.Chmod(s.Config, 0o444))
	b := signIn(t, s)

	b.visit("Settings")
	b.click("label", "Allow local commands")
	b.see(".notice.error", "which is unchanged")
	b.see("label:has(:checked)", "Allow local commands")
	b.fillIn("Time limit", "77")
	b.press("\r")
	b.see("form .notice.error", "permission denied")

	b.visit("Policy")
	b.writePolicy(`policy { default = "deny" }`)
	b.click("button", "Review and save")
	b.click("dialog button", "Save the policy")
	b.see("dialog .notice.error", "permission denied")
	if after := s.Get(s.Config); after != before {
		t.Errorf("the read-only file now holds:\n%s", after)
	}

	must(t, os.Chmod(s.Config, 0o644))
	b.click("dialog button", "Save the policy")
	b.see("#toast", "Policy saved")
	b.visit("Settings")
	b.click("button", "Save limits")
	b.see("#toast", "Saved the limits")
	fileHas(t, s, `(?s)timeout_seconds += 77.*default = "deny"`)
}
