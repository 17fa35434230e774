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

func TestAnsweringGoesOnFromTheRequestThatWasAnswered(t *testing.T) {
	const agents = 5
	s, setup := testkit.New(t), asking()
	for i := range agents {
		setup.Extra += fmt.Sprintf("\nagent \"agent-%d\" {\nworking_directory = \"work\"\ncapabilities = [\"local_execution\"]\n}", i)
	}
	s.Set(setup)
	b := signIn(t, s)
	hosts, calls := map[string]*testkit.MCP{}, map[string]int{}
	for i := range agents {
		name := fmt.Sprint("agent-", i)
		hosts[name] = s.MCP("--agent", name)
	}
	for name, host := range hosts {
		calls[name] = host.Start("local_exec", command("touch "+name))
	}
	b.count(".queue li", agents)
	order := eval[[]string](b, `Array.from(document.querySelectorAll(".queue span.clip"), (e) => e.textContent)`)

	b.ready(order[0] + " asks")
	b.press("jj")
	for _, name := range order[2:] {
		b.ready(name + " asks")
		b.press("y")
		if result := hosts[name].Finish(calls[name]); result.Code() != "" {
			t.Fatalf("the call of %s gave %v", name, result.Fields)
		}
	}
	b.see(".empty", "You passed over 2 requests")
	b.press("yj")
	for _, name := range order[:2] {
		b.ready(name + " asks")
		b.press("nnot " + name + "\r")
		if result := hosts[name].Finish(calls[name]); !strings.Contains(result.Message(), "not "+name) {
			t.Errorf("the skipped call of %s gave %v", name, result.Fields)
		}
	}
}

func TestAnAnswerSaysWhatItDoes(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	s.Put("notes.txt", "old line\n")
	agent, edit := s.MCP(), testkit.Input{"file_path": "notes.txt", "old_string": "old", "new_string": "new"}
	agent.Call("local_exec", command("uname -s")) // with no approver attached, a call does not wait
	id := agent.Call("edit_file", edit).RequestID()
	b := signIn(t, s)
	b.until(script("location.hash = %s", "#/approvals/"+id))
	b.ready("edit_file")
	b.see(".queue button[aria-current]", "caller left")
	b.see(".request .notice", "The caller is no longer waiting")

	b.press("a")
	b.see("dialog .choice", "This, with any content")
	b.see("dialog .notice", "Later calls may write anything to the same files")
	b.click("dialog button", "Cancel")
	b.click("button", "Approve once")
	b.see("#toast", "Nothing runs until the agent calls again")
	agent.OK("edit_file", edit)

	agent.Start("local_exec", command("uname -s"))
	b.press("j")
	b.ready("uname -s")
	b.until(`!seek(".request .notice", "no longer waiting")`)
}

func TestANoteThatIsNotTakenSaysWhy(t *testing.T) {
	s := testkit.New(t)
	s.Set(asking())
	b, agent := signIn(t, s), s.MCP()
	b.see(".empty", "Nothing is waiting")
	eval[bool](b, `(() => {
		const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
		new MutationObserver((_, observer) => {
			if (!seek(".request", "")) return;
			observer.disconnect();
			["n", "Enter"].forEach(press);
		}).observe(seek(".current-request", ""), {childList: true});
		return true;
	})()`)
	call := agent.Start("local_exec", command("uname -s"))
	b.see(".request .hint", "nothing was sent")
	b.ready("uname -s")

	b.enter(strings.Repeat("é", 2049))
	b.see(".request .hint", "The note is 2 bytes too long")
	b.see("button:disabled", "Deny")
	b.press("\b\r")
	if result := agent.Finish(call); !strings.HasSuffix(result.Message(), ": "+strings.Repeat("é", 2048)) {
		t.Errorf("the denied call gave %.200v", result.Fields)
	}
}
