//go:build browser

package browser

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/errand/errand/internal/testkit"
)

func TestAgentsAndPlugins(t *testing.T) {
	s := testkit.New(t)
	s.Put(s.Root+"/kit/bin/hello", "#!/bin/sh\n")
	s.Set(testkit.Setup{Extra: `plugin "kit" { directory = "kit" }`})
	b := signIn(t, s)
	b.visit("Agents")
	b.click("button", "Add an agent")
	b.press("reviewer\t~")
	b.click("label", "Read files")
	b.click("button", "Create")
	b.see("h2", "reviewer")
	b.keepsFocus()
	fileHas(t, s, `agent "reviewer" {[^}]*\["file_read"\]`)
	fileHas(t, s, `working_directory += "~"`)
	b.click(`[data-agent="reviewer"] button`, "Delete")
	b.click("dialog button", "Delete")
	b.count("main form", 1)
	b.keepsFocus()

	b.visit("Plugins")
	b.see(".rows li", s.Root+"/kit/bin")
	b.see(".rows li:has(.status.good)", "find_files")
	b.click("input", "Enable ripgrep")
	b.see(".rows li:has(.status.off)", "ripgrep")
	if tools := s.MCP().Tools(); slices.Contains(tools, "search") {
		t.Errorf("with ripgrep off, the tools are %v", tools)
	}
}

func TestAnAgentsCardShowsItsOwnWarning(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: `agent "a \"b\"" { working_directory = "absent" }`})
	b := signIn(t, s)
	b.visit("Agents")
	b.see(`form:not([data-agent="builder"]) .notice.warning`, "There is no folder")
	b.count(".notice.warning", 1)
}

func TestAnAgentsFormIsKept(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "enabled = false", Policy: "deny \"no dates\" {\nagents = [\"builder\"]\nrun = [\"date\"]\n}"})
	b := signIn(t, s)
	b.visit("Agents")
	b.click("button", "Add an agent")
	b.press("reviewer")
	b.click("label", "Local commands")
	b.click(`[data-agent=""] a`, "Switch them on in Settings")
	b.click("label", "Allow local commands")
	b.see("#toast", "Local commands are on")
	b.visit("Agents")
	b.holds("Name", "reviewer")
	b.until(`window.old = setTimeout(() => location.reload())`)
	testkit.Eventually(t, "the page asks before it is unloaded", func() bool {
		_, err := chromedp.Call(b.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
		return err == nil
	})
	b.untilLoaded(`!window.old && seek("h1", "Agents")`)
	b.holds("Name", "reviewer")
	b.click("button", "Create")
	b.see("#toast", "Created reviewer")
	fileHas(t, s, `agent "reviewer" {[^}]*\["local_execution"\]`)

	b.click(`[data-agent="builder"] label`, "Write files")
	s.OK("config", "set", "agent.builder.capabilities", `["file_write", "terminal"]`)
	b.see(`[data-agent="builder"] label:has(:checked)`, "Terminals")
	b.click(`[data-agent="builder"] button`, "Save")
	b.see("#toast", "Saved builder")
	b.keepsFocus()
	fileHas(t, s, `agent "builder" {[^}]*\["terminal"\]`)

	b.click(`[data-agent="builder"] button`, "Delete")
	b.see("dialog .notice", `deny "no dates", line`)
}

func TestAPluginsOwnCapabilityCanBeGivenAndTaken(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: fmt.Sprintf(`plugin "memo" { directory = %q }`, testkit.BuildPlugin(t, "memo", "./test/browser/testdata/memo"))})
	b, agent := signIn(t, s), s.MCP()
	b.visit("Agents")
	b.click("label", "memoFrom a plugin")
	b.click("button", "Save")
	b.see("#toast", "Saved builder")
	agent.OK("memo", testkit.Input{"text": "Water the plants."})

	b.visit("Plugins")
	b.click("input", "Enable memo")
	b.see(".rows li:has(.status.off)", "memo")
	b.visit("Agents")
	b.click("label:has(:checked)", "memo")
	b.click("button", "Save")
	b.see("button:disabled", "Save")
	fileHas(t, s, `capabilities += \[[^]]*"search",?\s*\]`)
}

func TestConnectedClientsAreListed(t *testing.T) {
	s := testkit.New(t)
	s.OK("connect", "gemini")
	b := signIn(t, s)
	b.visit("Agents")
	b.see(".clients li:has(.status.good)", "gemini")
	b.see("section p", "errand connect codex")

	must(t, os.RemoveAll(s.Home+"/.gemini"))
	b.see(".clients .notice.error", "To mend it, run errand connect gemini")
}
