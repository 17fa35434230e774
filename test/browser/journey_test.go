//go:build browser

package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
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
	b.see(".notice", "Commands run as your user")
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

func TestALinkOnAnotherSiteSignsIn(t *testing.T) {
	s := testkit.New(t)
	b, server := launch(t), s.Serve()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><a href="%s">Sign in</a>`, server.URL)
	}))
	defer site.Close()
	b.open(strings.Replace(site.URL, "127.0.0.1", "localhost", 1))
	b.click("a", "Sign in")
	b.untilLoaded(`seek("#link", "Attached")`)
}

// unconfigured is a machine with no file where errand looks for one.
func unconfigured(t *testing.T) *testkit.Scratch {
	s := testkit.New(t)
	s.Env = append(s.Env, "ERRAND_CONFIG=")
	s.Config = s.Home + "/.config/errand/config.hcl"
	return s
}

func TestTheStarterIsOfferedUntilThereIsAPolicy(t *testing.T) {
	s := unconfigured(t)
	b := signIn(t, s)
	b.click("button", "Use the starter")
	b.see("dialog .listing", "presets")
	b.inspect("starter")
	b.click("dialog label", "Also allow local commands")
	b.click("dialog button", "Write the file")
	b.see("#toast", "Local commands are on")
	b.count(".offer", 0)
	s.OK("--workspace", s.Work, "exec", "ls")

	// An operator who passes over the offer, and flips the two switches.
	s = unconfigured(t)
	b.open(s.Serve().URL)
	b.visit("Settings")
	b.see(".offer", "There is no configuration yet")
	b.inspect("unconfigured")
	b.click("label", "Allow local commands")
	b.see(".offer", "There is no policy yet")
	b.visit("Agents")
	b.see(".offer", "There is no policy yet")
	b.click("label", "Local commands")
	b.click("button", "Save")
	b.see("#toast", "Saved default")
	b.click("a", "Choose a policy")
	b.click("button", "Use the starter's policy")
	b.click("button", "Review and save")
	b.savePolicy()
	b.count(".offer", 0)
	s.OK("--workspace", s.Work, "exec", "ls")
}
