//go:build browser

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"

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

	// Going back keeps the filters, the scroll position and the focus.
	b.click("input", "Search")
	b.press("number-")
	b.until(`location.hash.endsWith("contains=number-")`)
	b.see(".chart", "60 calls")
	b.click(".calls a", "number-15")
	b.see(".command", "number-15")
	b.click(".back", "Activity")
	b.until(`scrollY > 500 && document.activeElement.textContent === "echo number-15" && seek("input", "Search").value === "number-"`)
}

func TestAWaitingCallHasARowAndIsFoundUnderDenyOnceDenied(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	b, agent := signIn(t, s), s.MCP()
	b.visit("Activity")
	agent.Start("local_exec", command("make first"))
	b.see(".calls .waiting", "make first")
	second := agent.Start("local_exec", command("make second"))
	b.click(".calls .waiting a", "make second")
	b.ready("make second")
	b.click("button", "Deny")
	agent.Finish(second)

	b.visit("Activity")
	b.count(".calls tbody tr", 2)
	b.until(`(seek("select", "Any decision").focus(), true)`)
	b.press("d")
	b.count(".calls tbody tr", 1)
	b.see(".calls tr:has(.badge.deny)", "denied by approver")
	b.see(".legend", "1 deny")
}

func TestAnInterruptedCallKeepsItsOutputAndCanBeUndone(t *testing.T) {
	s := testkit.New(t)
	s.Put("notes.txt", "mine\n")
	b, agent := signIn(t, s), s.MCP()
	agent.Start("local_exec", command("echo half >notes.txt; echo begun; sleep 300"))
	b.visit("Activity")
	b.click(".calls a", "sleep 300")
	b.see(".output", "begun")
	must(t, agent.Process.Kill())
	b.see(".notice", "Its host stopped while the call ran")
	b.see(".output", "begun")
	b.see(".file-diff .added", "half")
	b.click("button", "Undo this call")
	b.click("dialog button", "Undo 1 change")
	b.see(".changed .notice", "Put back")
	if notes := s.Get("notes.txt"); notes != "mine\n" {
		t.Errorf("after the undo, the file holds %q", notes)
	}

	b.click(".footnote a", "")
	b.click(".facts div:last-child a", "1")
	b.see(".calls tr", "interrupted")
	b.until(`seek("select", "Any state").value === "failed"`)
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

func TestLongOutputIsColoredSearchedShownWholeAndDownloaded(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	const lines = `seq -f '%g of a thousand lines that are long enough to fill more than one chunk of the output' 1000`
	s.MCP().Exec(`printf '\033[32mok\033[m \033[8m<b>shown</b>\033[m\n'; ` + lines + `; printf '\033[1;31mFAIL\033[0m: retry\n'; ` + lines + `; echo the end`)
	b.visit("Activity")
	b.click(".calls a", "printf")
	b.see(".output", "ok <b>shown</b>\n1 of")
	b.until(`getComputedStyle(seek(".output .color", "ok")).color !== getComputedStyle(seek(".output", "")).color`)

	b.click("input", "Search the output")
	b.enter("fail: R")
	b.see(".matches", "Found in 1 line")
	b.see(".matches mark", "FAIL: r")
	b.inspect("output")
	b.click(".matches button", "1,002")
	b.see(".output .gap + pre", "output\nFAIL: retry\n")
	b.see(".output mark", "FAIL")

	b.click("button", "Go to the start")
	b.see(".output", "<b>shown</b>")
	b.click("button", "Show all")
	b.see(".output", "output\nthe end")
	b.until(`seek(".output", "").textContent.split("\n").length === 2004`)

	downloads := t.TempDir()
	_, err := chromedp.Call(b.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: downloads})
	must(t, err)
	b.click("button", "Download")
	want := s.OK("records", "output", "last", "--raw")
	testkit.Eventually(t, "the download", func() bool {
		files, _ := filepath.Glob(filepath.Join(downloads, "*-stdout.log"))
		content, _ := os.ReadFile(strings.Join(files, ""))
		return string(content) == want
	})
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
