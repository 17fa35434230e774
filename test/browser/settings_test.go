//go:build browser

package browser

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func fileHas(t *testing.T, s *testkit.Scratch, pattern string) {
	t.Helper()
	if file := s.Get(s.Config); !regexp.MustCompile(pattern).MatchString(file) {
		t.Errorf("the file does not match %q:\n%s", pattern, file)
	}
}

func TestLimitsAndAFileThatChangesMeanwhile(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Settings")
	s.OK("config", "set", "execution.timeout_seconds", "600")
	b.see(".hint", "About 10 min")

	b.click("label", "No time limit")
	s.OK("config", "set", "execution.output_bytes", "2048")
	b.see(".notice", "has changed since this page read it")
	b.click("button", "Save limits")
	b.see(".notice.error", "Nothing was saved")
	fileHas(t, s, `timeout_seconds += 600`)

	b.click("button", "Load the new version")
	b.see(".hint", "2 KiB")
	b.click("label", "No time limit")
	b.click("label", "Output limit")
	b.enter("8192")
	b.press("\r")
	b.see("#toast", "Limits saved")
	fileHas(t, s, `timeout_seconds += null\s+output_bytes += 8192`)

	s.Configure("execution {")
	b.see("#trouble", "The configuration file is broken")
}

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
	fileHas(t, s, `agent "reviewer" {[^}]*\["file_read"\]`)
	fileHas(t, s, `working_directory += "~"`)
	b.click(`[data-agent="reviewer"] button`, "Delete")
	b.click("dialog button", "Delete")
	b.count("main form", 1)

	b.visit("Plugins")
	b.see(".rows li", s.Root+"/kit/bin")
	b.see(".rows li:has(.status.good)", "find_files")
	b.click("input", "Enable ripgrep")
	b.see(".rows li:has(.status.off)", "ripgrep")
	if tools := s.MCP().Tools(); slices.Contains(tools, "search") {
		t.Errorf("with ripgrep off, the tools are %v", tools)
	}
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
	write := func(rule string) {
		b.click(".hcl textarea", "")
		b.enter(with(rule))
	}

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

func TestADiscardedDraftGivesWayToThePolicyInForce(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Policy")
	b.click(".hcl textarea", "")
	b.enter("policy {}")
	s.OK("config", "set", "policy.default", "deny")
	b.see(".notice", "has changed since this page read it")
	b.click("button", "Discard")
	b.see(".hcl", `"deny"`)
	b.see(".toolbar", "In force")
	b.count(".notice.warning", 0)
}

func TestSavingThePolicyCanBeTriedAgain(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Policy")
	b.click(".hcl textarea", "")
	b.enter(`policy { default = "deny" }`)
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

func TestAnAgentsCardShowsItsOwnWarning(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: `agent "a \"b\"" { working_directory = "absent" }`})
	b := signIn(t, s)
	b.visit("Agents")
	b.see(`form:not([data-agent="builder"]) .notice.warning`, "There is no folder")
	b.count(".notice.warning", 1)
}
