//go:build browser

package browser

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func (b *tab) writePolicy(text string) {
	b.t.Helper()
	b.click(".hcl textarea", "")
	b.enter(text)
}

// editPolicy replaces the first old in the editor's text.
func (b *tab) editPolicy(old, with string) {
	b.t.Helper()
	b.see(".hcl", old)
	b.writePolicy(strings.Replace(eval[string](b, `document.querySelector(".hcl textarea").value`), old, with, 1))
}

func (b *tab) savePolicy() {
	b.t.Helper()
	b.click("dialog button", "Save the policy")
	b.count("dialog", 0)
	b.see(".toolbar", "In force")
}

func editFile(s *testkit.Scratch, old, with string) {
	s.Configure(strings.Replace(s.Get(s.Config), old, with, 1))
}

func TestEditingThePolicy(t *testing.T) {
	const policy = "policy {\ndefault = \"allow\"\nRULE\ntest \"dates are harmless\" {\ncommand = \"date\"\nexpect = \"allow\"\n}\n}"
	with := func(rule string) string { return strings.Replace(policy, "RULE", rule, 1) }
	s := testkit.New(t)
	s.Configure("# Mine.\nexecution { enabled = true }\nenvironment { login_shell = false }\n" + with("") +
		"\nagent \"builder\" {\nworking_directory = \"work\"\ncapabilities = [\"local_execution\"]\n}\n")
	s.OK("exec", "uname -s")
	b := signIn(t, s)
	b.visit("Policy")
	b.click("textarea", "Command to explain")
	b.press("uname -s")
	b.see(".verdict", "It would run")
	write := func(rule string) { b.writePolicy(with(rule)) }

	write(`deny "x" { rnu = ["uname *"] }`)
	b.see(".hcl .error", "rnu")
	b.see(".problem", "Line 6")

	write(`deny "x" { run = ["date *"] }`)
	b.click("button", "Review and save")
	b.see("dialog", "1 of 1 test failed")
	b.see("dialog button:disabled", "Save the policy")
	b.click("dialog button", "Keep editing")

	write(`deny "x" { run = ["uname *"] }`)
	b.see(".verdict", "It would be refused")
	b.visit("Activity")
	b.visit("Policy")
	b.click("button", "Review and save")
	b.see("dialog", "1 test passed")
	b.see("dialog .changes li", "allow→denyuname -s")
	s.OK("exec", "uname -s")
	b.click("dialog button", "Save the policy")
	b.see(".toolbar", "In force")
	fileHas(t, s, `(?s)^# Mine\..*deny "x"`)
	if outcome := s.Run("exec", "uname -s"); outcome.Code != 126 {
		t.Errorf("under the saved policy: %+v", outcome)
	}
}

func TestSavingThePolicyCanBeTriedAgain(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Policy")
	b.writePolicy(`policy { default = "deny" }`)
	b.click("button", "Review and save")
	b.see("dialog", "Changes to the file")
	b.until(`(window.online = fetch, window.fetch = () => Promise.reject(new TypeError("offline")))`)
	b.click("dialog button", "Save the policy")
	b.see("dialog .notice.error", "")
	b.until(`window.fetch = online`)
	b.click("dialog button", "Save the policy")
	b.see("#toast", "Policy saved")
	fileHas(t, s, `default += "deny"`)
}

func TestADraftIsMergedWithTheFile(t *testing.T) {
	const anchor = `default = "allow"`
	deny := func(name string) string { return anchor + "\ndeny \"" + name + "\" { run = [\"" + name + "\"] }" }
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Policy")
	b.editPolicy(anchor, deny("typed"))
	editFile(s, anchor, deny("edited"))
	b.click("button", "Load the new version")
	b.see(".hcl", `deny "edited"`)
	b.click("button", "Review and save")
	b.see("dialog .added", `deny "typed"`)

	editFile(s, anchor, deny("late"))
	b.click("dialog button", "Save the policy")
	b.see("dialog .diff", `deny "late"`)
	b.savePolicy()
	b.keepsFocus()
	fileHas(t, s, `(?s)deny "late".*deny "edited".*deny "typed"`)

	b.editPolicy(anchor, `default = "ask"`)
	editFile(s, anchor, `default = "deny"`)
	b.click("button", "Review and save")
	b.see(".hcl", `<<<<<<< yoursdefault = "ask"=======default = "deny">>>>>>> the file's`)
	b.see(".problem", "Two versions of the same lines")
	b.count("dialog", 0)
}

func TestADraftKeepsItsCommentsAndComesBackAfterADiscard(t *testing.T) {
	const draft = "# Above.\npolicy {\n  default = \"ask\"\n} # Beside.\n# Below."
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Policy")
	b.writePolicy(draft)
	b.click("button", "Discard")
	b.see(".toolbar", "In force")
	b.see(".hcl", `default = "allow"`)
	b.click("button", "Undo discard")
	b.click("button", "Review and save")
	b.savePolicy()
	b.until(script(`document.querySelector(".hcl textarea").value === %s`, draft))

	b.writePolicy("policy {\n  default = \"ask\n" + strings.Repeat("  deny \"x\" {\n    run = [\"x\"]\n  }\n", 10) + "}")
	b.see(".problem", "Missing quote")
	b.count(".problem", 1)
	b.count(".hcl .error", 1)
}

func TestAReviewListsOnlyWhatItsEditChanges(t *testing.T) {
	const anchor = `default = "allow"`
	s := testkit.New(t)
	s.Put("notes.txt", "text\n")
	agent := s.MCP()
	agent.Exec("uname -s")
	agent.Exec("date")
	for range 2000 {
		agent.OK("read_file", testkit.Input{"file_path": "notes.txt"})
	}
	editFile(s, anchor, anchor+"\ndeny \"earlier\" { run = [\"date\"] }")

	b := signIn(t, s)
	b.visit("Policy")
	b.editPolicy(anchor, anchor+"\nask \"now\" { run = [\"uname *\"] }")
	b.click("button", "Review and save")
	b.see("dialog", "None of 2,000 recent calls")
	b.click("dialog button", "Replay the whole record")
	b.see("dialog", "1 of 2,002 recorded calls")
	b.see(".changes li", "allow→askuname -s")
	b.count(".changes li", 1)
}

func TestPresetsLayersAndTrustingAProject(t *testing.T) {
	const project = "policy {\n  allow \"ours\" { run = [\"./build\"] }\n}\n"
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `presets = ["inspect"]`})
	s.Put(".errand.hcl", project)
	// Only the record knows of this workspace.
	s.Put(s.Root+"/other/.errand.hcl", "policy {")
	s.Run("--workspace", s.Root+"/other", "exec", "ls")
	b := signIn(t, s)
	b.visit("Policy")
	b.see(".notice.error", s.Root+"/other/.errand.hcl")
	b.see(".presets li:has(.badge)", "inspect"+"in use"+"Everyday commands")
	b.count(".presets .badge", 1)
	b.click("textarea", "Command to explain")
	b.enter("ls && ./build")
	b.see(".verdict", "It would wait for approval")
	b.click(".effects a", "inspect.hcl")
	b.see("dialog .listing .warning", "")
	b.click("dialog button", "Close")

	b.click(".notice button", "Review")
	b.see("dialog .listing", `allow "ours"`)
	s.Put(".errand.hcl", project+"# Changed behind the dialog.\n")
	b.click("dialog button", "Trust this file")
	b.see("dialog .notice.error", "has changed since it was shown")
	b.click("dialog button", "Close")
	b.click(".notice button", "Review")
	b.see("dialog .listing", "Changed behind the dialog")
	b.click("dialog button", "Trust this file")
	b.see(".layers li:has(.badge.allow)", "1 rule of its own in force")
	b.see(".verdict", "It would run")
	b.keepsFocus()

	b.click(".layers button", "Show")
	b.click("dialog button", "Revoke the trust")
	b.see(".notice.warning", "waits for your trust")
	b.see(".verdict", "It would wait for approval")
}
