//go:build browser

package browser

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/errand/errand/internal/testkit"
)

const retryBefore = `package retry

import "time"

// Do calls f until it succeeds, at most n times.
func Do(n int, f func() error) (err error) {
	for range n {
		if err = f(); err == nil {
			return nil
		}
		time.Sleep(time.Second)
	}
	return err
}
`

// workOnRetries has an agent do a small task. It returns the workspace as it was before.
func workOnRetries(t *testing.T, s *testkit.Scratch) testkit.Tree {
	t.Helper()
	configuration, err := os.ReadFile("testdata/tour.hcl")
	must(t, err)
	s.Configure(string(configuration))
	s.Put(s.Root+"/toolbox/bin/deploy", "#!/bin/sh\n")
	s.Put("retry/retry.go", retryBefore)
	s.Put(".env", "RETRIES=3\n")
	s.Put(".github/workflows/ci.yml", "steps:\n  - run: make build\n  - run: make test\n")
	s.Put("Makefile", "test:\n\t@grep -q 'func backoff' -r retry\n"+
		"ci:\n\t@printf 'steps:\\n  - run: make build\\n  - run: make test-race\\n' >.github/workflows/ci.yml\n")
	before := testkit.ReadTree(t, s.Work)

	agent := s.StartMCP(s.Command("mcp", "--agent", "builder"))
	agent.Reply(agent.Request("initialize", testkit.Input{
		"protocolVersion": "2025-06-18", "capabilities": testkit.Input{}, "clientInfo": testkit.Input{"name": "claude-code", "version": "1"},
	}))
	agent.Send(testkit.Input{"jsonrpc": "2.0", "method": "notifications/initialized"})
	agent.OK("read_file", testkit.Input{"file_path": "retry/retry.go"})
	agent.Call("read_file", testkit.Input{"file_path": ".env"})
	agent.OK("edit_file", testkit.Input{"file_path": "retry/retry.go", "old_string": "for range n", "new_string": "for attempt := range n"})
	agent.OK("edit_file", testkit.Input{"file_path": "retry/retry.go", "old_string": "time.Second", "new_string": "backoff(attempt)"})
	agent.Exec("make test")
	agent.OK("write_file", testkit.Input{"file_path": "retry/wait.go", "content": "package retry\n\nimport \"time\"\n\n" +
		"func backoff(attempt int) time.Duration {\n\treturn min(time.Second<<attempt, time.Minute)\n}\n"})
	agent.Exec("make ci test")
	return before
}

func TestASessionIsReviewedAndUndone(t *testing.T) {
	s := testkit.New(t)
	before := workOnRetries(t, s)
	b := signIn(t, s)
	b.visit("Sessions")
	b.see(".sessions li", "1 refused1 failed3 files changed")
	b.inspect("sessions")
	b.click(".sessions a", "claude-code in ")
	b.see(".facts", "Calls7Refused1Failed1")
	b.see(".brief li:has(.failed)", ".env")
	b.see(".brief li:has(.failed)", "exit 2")
	b.see(".file summary", "ci.ymlrule: workflows+1−1")
	b.see(`.file-diff .removed[data-before="11"]`, "time.Sleep(time.Second)")
	b.see(`.file-diff .added[data-after="11"]`, "time.Sleep(backoff(attempt))")
	b.inspect("session")
	if *screenshots != "" {
		b.do(chromedp.EmulateViewport(1200, 836))
		b.until(`document.documentElement.style.scrollbarGutter = "auto"`)
		b.photograph(filepath.Join(*screenshots, "session.png"), chromedp.CaptureScreenshot())
	}

	// One file, after a preview that changes nothing.
	b.click("button", "Undo .github/workflows/ci.yml")
	b.see("dialog .file-diff .removed", "make test-race")
	b.click("dialog button", "Cancel")
	if !strings.Contains(s.Get(".github/workflows/ci.yml"), "test-race") {
		t.Fatal("the preview changed the file")
	}
	b.click("button", "Undo .github/workflows/ci.yml")
	b.click("dialog button", "Undo 1 change")
	b.see(".file summary", "ci.ymlrule: workflowsundone")

	// One call, whose page leads with its diff.
	b.click(".brief a", "retry/wait.go")
	b.see(".heading + div + .changed .added", "func backoff")
	b.inspect("call-changes")
	b.click("button", "Undo this call")
	b.click("dialog button", "Undo 1 change")
	b.see(".file summary", "undone")
	b.click(".back", "Session")
	b.see(".file summary", "wait.gocreatedundone")

	// The rest of the session, which conflicts with the operator's own edit.
	mine := s.Get("retry/retry.go") + "\n// Mine.\n"
	s.Put("retry/retry.go", mine)
	b.click("button", "Undo this session")
	b.see("dialog .notice", "retry/retry.go: it has changed since")
	b.see("dialog .file-diff .removed", "// Mine.")
	b.see("dialog button:disabled", "Undo 1 change")
	b.inspect("undo")
	b.click("dialog label", "Replace the later changes too")
	b.click("dialog button", "Undo 1 change")
	b.see(".changed .notice", "Put back 1 path")
	b.until(`!seek("button", "Undo")`)
	before.Expect(t, s.Work)

	// The undo is undone in turn, which brings the operator's edit back.
	b.click("a", "open the undo")
	b.see(".heading", "Called by the operator")
	b.click("button", "Undo this call")
	b.click("dialog button", "Undo 1 change")
	b.see(".changed .notice", "Put back 1 path")
	if got := s.Get("retry/retry.go"); got != mine {
		t.Errorf("after undoing the undo, the file holds:\n%s", got)
	}
	b.visit("Activity")
	b.see(".calls tr", "operatorundoput back retry/retry.go")
	b.inspect("activity-undo")
}

func TestASessionsPageIsLiveAndShowsNamesAndDiffsAsText(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + "deny \"keys\" {\nread = [\"*.key\"]\nconnect = [\"keys.example\"]\n}"})
	s.Put("make.sh", `echo '<img src=x>' >'<b>.txt'; echo hidden-words >a.key; seq 200000 >large.txt; printf '\0' >picture.png`)
	b, agent := signIn(t, s), s.MCP()
	b.visit("Sessions")
	b.see(".empty", "No sessions yet")
	agent.Exec("true")
	b.click(".sessions a", "in work")
	b.see(".changed", "no changes")

	agent.Call("local_exec", testkit.Input{"command": "true", "connect": []string{"keys.example"}})
	b.see(".hosts li", "keys.examplerefused")
	agent.Exec("sh make.sh")
	b.see(".changed-file", "<b>.txt")
	b.see(".file-diff .added", "<img src=x>")
	b.see(".file-diff", "Binary files")
	b.until(`!document.querySelector("main img, main b") && !document.body.textContent.includes("hidden-words")`)
	b.inspect("session-hosts")
	b.click("button", "Show its diff")
	b.see(".file-diff .added", "hidden-words")

	b.click("a", "Calls that changed large.txt")
	b.see(".calls a", "sh make.sh")
	b.count(".calls tbody tr", 1)
	b.until("(history.back(), true)")
	b.click("summary", "large.txt")
	b.see(`.file-diff .added[data-after="4000"]`, "+4000")
}
