//go:build browser

package browser

import (
	"fmt"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestActivityIsLiveFilteredAndPaged(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + "deny \"no-dates\" {\nrun = [\"date\"]\n}"})
	b, agent := signIn(t, s), s.MCP()
	b.visit("Activity")
	b.see(".empty", "No calls yet")
	agent.Call("local_exec", command("date"))
	for i := range 60 {
		agent.Exec(fmt.Sprintf("echo number-%02d", i))
	}
	b.see(".calls tbody tr:first-child", "number-59")
	b.see(".chart", "61 calls")
	b.count(".calls tbody tr", 50)
	b.click("button", "Older")
	b.count(".calls tbody tr", 11)

	b.click(".calls a", "date")
	b.see(".facts", "no-dates · config.hcl:")
	b.until("(history.back(), true)")
	b.see(".pager", "Page 2")

	b.click("input", "Search")
	b.press("number-0")
	b.count(".calls tbody tr", 10)
	b.until(`(seek("select", "Any decision").focus(), true)`)
	b.press("d")
	b.see(".empty", "No calls match")
	b.click("button", "clear the filters")
	b.count(".calls tbody tr", 50)
}

func TestACallsPageFollowsItsOutput(t *testing.T) {
	s := testkit.New(t)
	b, agent := signIn(t, s), s.MCP()
	call := agent.Start("local_exec", command("until [ -e go ]; do sleep 0.05; done; seq 100000; echo oops >&2; exit 3"))
	b.visit("Activity")
	b.click(".calls a", "until")
	b.see(".facts", "running")
	s.Put("go", "")
	agent.Finish(call)
	b.see(".facts", "Exit code3")
	b.see(".output", "oops")
	b.see(".output", "1\n2\n3\n")
	b.click("button", "Skip to the end")
	b.see(".output", "99999\n100000\n")
	b.see(".output .gap", "skipped")
}

func TestOutputThatStopsWithinACharacterIsShown(t *testing.T) {
	s := testkit.New(t)
	b, agent := signIn(t, s), s.MCP()
	call := agent.Start("local_exec", command(`printf 'caf\xc3'; until [ -e go ]; do sleep 0.05; done; printf '\xa9'`))
	b.visit("Activity")
	b.click(".calls a", "printf")
	b.see(".output", "caf")
	b.see("h2", "4 bytes")
	b.until(`!seek("button", "Show more")`)
	s.Put("go", "")
	agent.Finish(call)
	b.see(".output", "café")
}
