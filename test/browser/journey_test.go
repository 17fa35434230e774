//go:build browser

package browser

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestFromSwitchingCommandsOnToReadingTheirOutput(t *testing.T) {
	s := testkit.New(t)
	setup := asking()
	setup.Execution, setup.Capabilities = "enabled = false # until I trust it", []string{"file_read"}
	s.Set(setup)
	agent := s.MCP()
	b := signIn(t, s)
	if address := eval[string](b, "location.search + location.hash + document.cookie"); address != "" {
		t.Errorf("after signing in, the address and the script's cookies hold %q", address)
	}

	b.visit("Settings")
	b.see(".notice", "Commands run as your user, and nothing is rolled back")
	b.click("label", "Allow local commands")
	b.see("#toast", "Local commands are on")
	b.visit("Agents")
	b.click("label", "Local commands")
	b.click("button", "Save")
	b.see("#toast", "Saved builder")
	if file := s.Get(s.Config); !strings.Contains(file, "# until I trust it") {
		t.Errorf("the comment is gone:\n%s", file)
	}

	const markup = `<img src=x onerror="window.ran=1"><script>window.ran=1</script>`
	call := agent.Start("local_exec", testkit.Input{"command": `printf '%s\033[1m\377\n' '` + markup + "' # \u202egnp.exe"})
	b.until(`document.title === "(1) Agents · errand"`)
	b.visit("Approvals")
	b.see(".request h2", "builder asks to use local_exec")
	b.see(".request .command", markup)
	b.see(".request .command .escape", `\u202e`)
	b.see(".request .effects li", "run printf")
	staysText := `!window.ran && !document.querySelector("main img, main script") && !/[\u202e\x1b]/.test(document.body.textContent)`
	b.until(staysText)
	b.click("button", "Approve once")
	if result := agent.Finish(call); !strings.Contains(result.Str("stdout"), markup) {
		t.Fatalf("the approved call gave %v", result.Fields)
	}
	b.see(".empty", "Nothing is waiting")
	b.until(`document.title === "Approvals · errand"`)

	b.visit("Activity")
	b.see(".legend", "1 ask")
	b.until(staysText)
	b.click(".calls a", "printf")
	b.see(".output", markup+`\xff`)
	b.see(".command", markup)
	b.see(".facts div", "(console)")
	b.see(".facts div", "Exit code0")
	b.see(".facts div", "Duration")
	b.until(staysText)
}

func TestALinkSignsInOneBrowser(t *testing.T) {
	s := testkit.New(t)
	first, second := launch(t), launch(t)
	server := s.Serve()
	first.open(server.URL)
	first.see("#link", "Attached")
	second.open(server.URL)
	second.see("body", "has been used or has expired")
	second.open(strings.TrimSpace(s.OK("console", "--no-browser")))
	second.see("#link", "Attached")

	server.Stop()
	first.see("#trouble", "Not connected")
}
