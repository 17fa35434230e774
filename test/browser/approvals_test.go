//go:build browser

package browser

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/errand/errand/internal/testkit"
)

func command(text string) testkit.Input { return testkit.Input{"command": text} }

func TestAnsweringByKeyboard(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	s.Put("notes.txt", "old line\n")
	b, agent := signIn(t, s), s.MCP()

	call := agent.Start("edit_file", testkit.Input{"file_path": "notes.txt", "old_string": "old", "new_string": "new"})
	b.ready("edit_file")
	b.see(".diff .removed", "-old line")
	b.see(".diff .added", "+new line")
	b.press("nsay why first\r") // the note holds the keys that approve
	if result := agent.Finish(call); result.Code() != "denied" || !strings.Contains(result.Message(), "say why first") {
		t.Errorf("the denied call gave %v", result.Fields)
	}

	for _, scope := range []struct{ key, until, listed string }{{"s", "until its session ends", "For one session"}, {"a", "until you revoke it", "Always"}} {
		call = agent.Start("local_exec", command("uname -s"))
		b.ready("uname -s")
		b.press(scope.key)
		b.see("dialog", scope.until)
		b.see("dialog .choice", "uname -s")
		b.press("\r")
		if result := agent.Finish(call); result.Code() != "" {
			t.Fatalf("the approved call gave %v", result.Fields)
		}
		agent.Exec("uname -s")
		b.see(".rows li", scope.listed)
		b.click("button", "Revoke")
		b.click("dialog button", "Revoke")
		b.see("section p", "None yet")
	}

	call = agent.Start("local_exec", command("uname -s"))
	b.ready("uname -s")
	b.press("y")
	if result := agent.Finish(call); result.Code() != "" {
		t.Errorf("the approved call gave %v", result.Fields)
	}
}

func TestTheQueueMovesNothingUnderTheOperator(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	b, agent := signIn(t, s), s.MCP()
	first := agent.Start("local_exec", command("touch first"))
	b.ready("touch first")
	b.press("n")
	b.enter("half a no")
	const place = `JSON.stringify(seek("button", "Approve once").getBoundingClientRect())`
	before := eval[string](b, place)

	second := agent.Start("local_exec", command("touch second"))
	b.count(".queue li", 2)
	agent.Cancel(first)
	b.see(".request.gone", "touch first")
	if after := eval[string](b, place); after != before {
		t.Errorf("the button moved from %s to %s", before, after)
	}
	b.until(`document.activeElement.value === "half a no"`)

	// Keys that were meant for the first, and those that come with the step to the second.
	b.press("\r\x1by")
	eval[bool](b, `(() => {
		const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
		new MutationObserver((_, observer) => { press("y"); observer.disconnect(); }).observe(seek(".current-request", ""), {childList: true});
		return press("j");
	})()`)
	b.ready("touch second")
	b.press("nnot this one\r")
	if result := agent.Finish(second); result.Code() != "denied" || !strings.Contains(result.Message(), "not this one") {
		t.Errorf("the second call gave %v", result.Fields)
	}
}

func TestTheBrowserIsAttachedWhileAnyTabIsOpen(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	blank, agent := launch(t), s.MCP()
	url := s.Serve().URL
	var tabs []*tab
	for range 8 { // more than a browser has connections
		b := blank.another()
		b.open(url)
		b.see("#link", "Attached")
		b.visit("Plugins")
		b.see(".rows li", "local_exec")
		tabs, url = append(tabs, b), eval[string](b, "location.origin")
	}
	last := tabs[len(tabs)-1]
	for _, b := range tabs[:len(tabs)-1] {
		b.close()
	}

	// A call that comes between two tabs' leases is not kept waiting, but its request is.
	agent.Start("local_exec", command("uname -s"))
	last.until(`document.title.startsWith("(1)")`)
	call := agent.Start("local_exec", command("uname -m"))
	last.until(`document.title.startsWith("(2)")`)
	last.visit("Approvals")
	last.ready("uname")
	last.click(".queue button", "uname -m")
	last.ready("uname -m")
	last.press("y")
	if result := agent.Finish(call); result.Code() != "" {
		t.Errorf("the approved call gave %v", result.Fields)
	}

	last.open("about:blank")
	if result := agent.Call("local_exec", command("uname -r")); result.Code() != "approval_required" {
		t.Errorf("with no page open, a call gave %v", result.Fields)
	}
}

func TestAHugeRequestSaysWhatIsNotShown(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	b := signIn(t, s)
	s.MCP().Start("local_exec", command("uname"+strings.Repeat("\n", 500)+"touch hidden"))
	b.see(".command .more", "101 lines left")
	b.click(".command .more", "")
	b.see(".command pre", "touch hidden")
}

func TestARequestShowsWhatWouldGoUnseen(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	b := signIn(t, s)
	s.MCP().Start("local_exec", command("uname a\u00a0# \u200d# b\u3164\u034f\ufe0e\u2800 c\ufe0f ❤\ufe0f\u200d🔥"))
	b.see(".command pre", `uname a\u00a0# \u200d# b\u3164\u034f\ufe0e\u2800 c\ufe0f `+"❤\ufe0f\u200d🔥")
}

func TestTheSpacesOfALocaleAreNotEscaped(t *testing.T) {
	b := launch(t)
	_, err := chromedp.Call(b.ctx, emulation.SetLocaleOverride, emulation.SetLocaleOverrideParams{Locale: "fr-FR"})
	must(t, err)
	s := testkit.New(t)
	s.OK("exec", "printf %1000s")
	b.open(s.Serve().URL)
	b.visit("Activity")
	b.click(".calls a", "printf")
	b.see("h2", "1 000 bytes")
}

func TestAPreviewOfAnUnknownFormatIsText(t *testing.T) {
	s, setup := testkit.New(t), asking()
	setup.Capabilities = []string{"memo"}
	setup.Extra += fmt.Sprintf("\nplugin \"memo\" { directory = %q }", testkit.BuildPlugin(t, "memo", "./test/browser/testdata/memo"))
	s.Set(setup)
	b := signIn(t, s)
	s.MCP().Start("memo", testkit.Input{"text": "Water the plants."})
	b.ready("Water the plants.")
	b.see(".code.text", "Water the plants.")
}
