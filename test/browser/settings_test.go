//go:build browser

package browser

import (
	"net/url"
	"regexp"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func fileHas(t *testing.T, s *testkit.Scratch, pattern string) {
	t.Helper()
	if file := s.Get(s.Config); !regexp.MustCompile(pattern).MatchString(file) {
		t.Errorf("the file does not match %q:\n%s", pattern, file)
	}
}

// fillIn replaces the text of the field with that label.
func (b *tab) fillIn(label, text string) {
	b.t.Helper()
	b.click("label.field", label)
	b.enter(text)
}

// holds waits until the field with that label has the text.
func (b *tab) holds(label, text string) {
	b.t.Helper()
	b.until(script(`seek("label.field", %s)?.control.value === %s`, label, text))
}

// keepsFocus waits until something in the page's main part has the focus.
func (b *tab) keepsFocus() {
	b.t.Helper()
	b.until(`document.activeElement.closest("main") && !document.activeElement.disabled`)
}

func TestAFormMergesWithTheFile(t *testing.T) {
	s := testkit.New(t)
	b := signIn(t, s)
	b.visit("Settings")
	b.fillIn("Time limit", "900")
	s.OK("config", "set", "execution.output_bytes", "2048")
	b.see(".hint", "2 KiB")
	b.holds("Time limit", "900")

	// The page may not have seen this comment when the switch is flipped.
	s.Configure(s.Get(s.Config) + "# Written in an editor.\n")
	b.click("label", "Allow local commands")
	b.see("#toast", "Local commands are off")
	b.click("button", "Save limits")
	b.see("#toast", "Saved the limits")
	b.keepsFocus()
	fileHas(t, s, `(?s)enabled += false.*output_bytes += 2048\s+timeout_seconds += 900.*# Written in an editor`)

	b.click("label", "No time limit")
	s.OK("config", "set", "execution.timeout_seconds", "600")
	b.see(".notice", "“Time limit” has also changed in the file, to:600")
	b.see("button:disabled", "Save limits")
	b.click("button", "Keep mine")
	b.click("button", "Save limits")
	b.see("button:disabled", "Save limits")
	fileHas(t, s, `timeout_seconds += null`)

	b.fillIn("Output limit", "4096")
	s.OK("config", "set", "execution.output_bytes", "8192")
	b.click("button", "Use the file's")
	b.holds("Output limit", "8192")

	s.Configure("execution {")
	b.see("#trouble", "The configuration file is broken")
}

func TestABadLimitIsExplained(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Execution: "timeout_seconds = null"})
	b := signIn(t, s)
	b.visit("Settings")
	b.click("label", "No time limit")
	for _, limit := range []string{"0", "9999999999999999999", "5 min"} {
		b.fillIn("Time limit", limit)
		b.click("button", "Save limits")
		b.see(".notice.error", "timeout_seconds must be a whole number from 1 to")
		b.holds("Time limit", limit)
	}
	fileHas(t, s, `timeout_seconds = null`)
}

func TestSettingUpTheSandboxAndHistory(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Extra: "sandbox {\n  hidden = [\n    \"~/a\", # why\n    \"~/b\",\n  ]\n}"})
	b := signIn(t, s)
	b.visit("Settings")
	b.holds("Hidden", "~/a\n~/b")
	b.click("label", "Run commands in the sandbox")
	b.see("#toast", "The sandbox is on")
	b.click("label", "By the policy")
	b.fillIn("Hidden", "~/a\n\n~/my \"c\" ${x}\n")
	b.click("button", "Save sandbox")
	b.see("#toast", "Saved the sandbox")
	b.holds("Hidden", "~/a\n~/my \"c\" ${x}")
	fileHas(t, s, `(?s)"~/a", # why.*enabled += true\s+network += "policy"`)

	b.fillIn("Room for history", "3221225472")
	b.see(".hint", "3 GiB")
	b.press("\r")
	b.see("#toast", "Saved the sizes")
	b.click("label", "Keep history")
	b.see("#toast", "History is off")
	fileHas(t, s, `history {\s+max_bytes += 3221225472\s+enabled += false`)
}

func TestInputOutlastsARestartAndItsErrorDoesNot(t *testing.T) {
	s := testkit.New(t)
	b, server := launch(t), s.Serve()
	b.open(server.URL)
	b.visit("Settings")
	b.fillIn("Time limit", "77")
	server.Stop()
	b.press("\r")
	b.see("form .notice.error", "errand does not answer")

	address, err := url.Parse(server.URL)
	must(t, err)
	other := b.another()
	other.open(s.Serve("--console", address.Host).URL)
	other.see("h1", "Approvals")
	other.close()
	b.see("#link", "Attached")
	b.count(".notice.error", 0)
	b.click("button", "Save limits")
	b.see("#toast", "Saved the limits")
	fileHas(t, s, `timeout_seconds += 77`)
}
