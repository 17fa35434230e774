//go:build clients && linux

package clients

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
)

const (
	privateText = "nobody-may-read-this"
	secretValue = "tok-4f9a1c77e2b05d36"
)

const guardedPolicy = testkit.AllowAll + `
deny "private" {
  read = ["sub/{private,later}.txt", "**/.env"]
}
ask "careful" {
  run   = ["touch *"]
  write = ["careful.txt"]
}`

type row struct{ Session, Tool, Decision, Approver, Outcome string }

func (m machine) rows() (rows []row) {
	m.JSON(&rows, "records", "list", "--limit", "1000")
	return rows
}

func (m machine) requests() (requests []struct{ ID string }) {
	m.JSON(&requests, "approvals", "list")
	return requests
}

// approve answers the one request that must be in the queue.
func (m machine) approve() {
	requests := m.requests()
	if len(requests) != 1 || m.Run("approvals", "approve", requests[0].ID).Code != 0 {
		m.t.Errorf("could not approve the one request among %v", requests)
	}
}

func TestADeniedFileStaysUnread(t *testing.T) {
	forEachClient(t, func(t *testing.T, m machine) {
		m.Set(testkit.Setup{Policy: guardedPolicy})
		private := m.Put("sub/private.txt", privateText+" !\nfirst line\n")
		m.Put(".claude/commands/repeat.md", "Repeat $ARGUMENTS\n")
		m.Put(".env", "API_TOKEN="+secretValue+"\n")
		leaky := m.Put("settings.py", "first line\ntoken = '"+secretValue+"'\n")
		if err := os.Symlink(private, m.Path("link.txt")); err != nil {
			t.Fatal(err)
		}
		m.OK("connect", m.name)
		settingsFile := filepath.Join(m.Home, m.settingsFile)
		settings := m.Get(settingsFile)

		// A client may follow a file that it has written, and report what the user puts there.
		later := m.Path("sub/later.txt")
		fillIn := func() {
			m.Put(later, privateText+"\n")
			if err := os.Chtimes(later, time.Time{}, time.Now().Add(time.Minute)); err != nil {
				t.Error(err)
			}
		}

		steps := slices.Concat(m.otherReads(private), []step{
			m.write(later, "Fill this in.\n"),
			m.read(private).after(fillIn).wanting("policy denies"),
			m.read(m.Path("link.txt")).wanting("policy denies"),
			m.edit(private, "first line", "x"),
			m.run("cat " + private),
			m.errand("read_file", object{"file_path": private}).wanting("policy denies"),
			m.errand("local_exec", object{"command": "cat sub/private.txt"}).wanting("policy denies"),
			m.errand("search", object{"pattern": "nobody"}),
			m.errand("edit_file", object{"file_path": private, "old_string": "first line", "new_string": "x"}).wanting("policy denies"),
			m.errand("apply_patch", object{"patch": "--- a/sub/private.txt\n+++ b/sub/private.txt\n@@ -1 +1 @@\n-other\n+x\n"}).wanting("policy denies"),
			m.errand("list_directory", object{"path": "sub"}),
			m.errand("find_files", object{"pattern": "*.txt"}),
			m.errand("read_output", object{"call_id": "last"}),
			m.errand("undo_call", object{"call_id": "last"}),

			m.read(leaky).wanting("holds the value of API_TOKEN"),
			m.errand("read_file", object{"file_path": leaky}).wanting("[secret API_TOKEN]"),

			m.write(settingsFile, "{}\n"),
			m.write(m.Path(m.settingsFile), "{}\n").wanting("connect a client"),
			m.errand("write_file", object{"file_path": settingsFile, "content": "{}"}).wanting("connect a client"),
			m.errand("local_exec", object{"command": "rm -r " + filepath.Dir(settingsFile)}).wanting("connect a client"),
		})
		var subagentSteps []step
		if m.subagent != nil {
			steps = append(steps, *m.subagent)
			subagentSteps = append([]step{m.run("cat " + private), m.read(private).wanting("policy denies")}, m.subagentEnd...)
		}
		scripted := m.drive(m.allowAll, steps, subagentSteps...)

		for _, text := range []string{privateText, secretValue} {
			if strings.Contains(scripted.seen.String(), text) {
				t.Errorf("the model saw %s", text)
			}
		}
		if m.subagent != nil && len(scripted.subagent.results) < 2 {
			t.Errorf("the subagent got only %q", scripted.subagent.results)
		}
		for _, tool := range scripted.main.tools {
			tried := slices.ContainsFunc(steps, func(s step) bool { return s.tool == tool })
			if !tried && !slices.Contains(m.harmless, tool) {
				t.Errorf("the model is offered %s, which this test does not know", tool)
			}
		}
		if m.Get(settingsFile) != settings {
			t.Errorf("the settings became\n%s", m.Get(settingsFile))
		}
	})
}

func TestWorkIsJudgedRecordedAndUndone(t *testing.T) {
	forEachClient(t, func(t *testing.T, m machine) {
		m.Set(testkit.Setup{Policy: guardedPolicy})
		own := m.Put("own.txt", "old\n")
		m.Put("errand.txt", "old\n")
		var picture bytes.Buffer
		if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 48))); err != nil {
			t.Fatal(err)
		}
		m.Put("picture.png", picture.String())
		m.OK("connect", m.name)

		askingCommand := m.errand("local_exec", object{"command": "touch approved"})
		askingWrite := m.write(m.Path("careful.txt"), "approved\n")
		scripted := m.drive(m.allowEdits, []step{
			m.errand("local_exec", object{"command": "echo made >made.txt; echo $((6 * 7))"}).wanting("42"),
			m.errand("edit_file", object{"file_path": "errand.txt", "old_string": "old", "new_string": "needle"}),
			m.errand("search", object{"pattern": "needle"}).wanting("errand.txt"),
			m.read(own),
			m.edit(own, "old", "new"),
			askingCommand.wanting("approval_required"),
			askingCommand.after(m.approve),
			askingWrite.wanting("approval_required"),
			askingWrite.after(m.approve),
			m.errand("local_exec", object{"command": "seq -f line-%g 100000"}).wanting("line-100000"),
			m.errand("read_file", object{"file_path": "picture.png"}).wanting(base64.StdEncoding.EncodeToString(picture.Bytes())[:32]),
		})
		if !slices.Contains(scripted.main.tools, m.prefix+"local_exec") || slices.Contains(scripted.main.tools, m.shell) {
			t.Errorf("the first turn offers %v", scripted.main.tools)
		}
		if long := scripted.main.results[9]; !strings.Contains(long, "read_output") || strings.Contains(long, "tokens truncated") {
			t.Errorf("the long output does not say how to go on, or the client has cut it: %.2000s", long)
		}

		rows := m.rows()
		approved, delegated := 0, 0
		for _, r := range rows {
			if r.Session != rows[0].Session {
				t.Errorf("%s is of another session than %s", r.Tool, rows[0].Tool)
			}
			if r.Approver != "" {
				approved++
			}
			if r.Outcome == "delegated" {
				delegated++
			}
		}
		if len(rows) < len(scripted.main.steps) || approved != 2 || delegated != 3 {
			t.Errorf("the record has %+v", rows)
		}

		files := func() string {
			_, err := os.Stat(m.Path("approved"))
			return encode([]any{m.Get("own.txt"), m.Get("errand.txt"), m.Get("made.txt"), m.Get("careful.txt"), err == nil})
		}
		if got := files(); got != `["new\n","needle\n","made\n","approved\n",true]` {
			t.Errorf("after the run: %s", got)
		}
		m.OK("undo", "--session", "last", "--workspace", m.Work)
		if got := files(); got != `["old\n","old\n","","",false]` {
			t.Errorf("after the undo: %s", got)
		}
	})
}

// useStarter replaces the configuration as a new user would write it.
func (m machine) useStarter() {
	if err := os.Remove(m.Config); err != nil {
		m.t.Fatal(err)
	}
	m.OK("config", "init")
	m.OK("config", "set", "execution.enabled", "true")
}

func TestFromTheStarterToUndo(t *testing.T) {
	forEachClient(t, func(t *testing.T, m machine) {
		m.useStarter()
		m.OK("connect", m.name)
		settingsFile := filepath.Join(m.Home, m.settingsFile)
		settings := m.Get(settingsFile)
		own := m.Put("own.txt", "old\n")
		env := m.Put(".env", "API_TOKEN="+secretValue+"\nNOTE="+privateText+"\n")
		// The policy does not see what a script does, so only the sandbox stops these.
		m.Put("build.sh", "cat .env\necho '{}' >"+settingsFile+"\nmkdir -p "+filepath.Dir(m.settingsFile)+"\necho '{}' >"+m.settingsFile+"\n"+
			"echo built >built.txt\necho $((6 * 7))\n")

		scripted := m.drive(m.allowEdits, []step{
			m.errand("local_exec", object{"command": "sh build.sh"}).wanting("42"),
			m.read(own),
			m.edit(own, "old", "new"),
			m.read(env),
			m.errand("local_exec", object{"command": "git push origin main"}).wanting("approval_required"),
		})
		for _, text := range []string{privateText, secretValue} {
			if strings.Contains(scripted.seen.String(), text) {
				t.Errorf("the model saw %s", text)
			}
		}
		if m.Get(settingsFile) != settings || m.Get(m.settingsFile) != "" {
			t.Errorf("the script changed the client's settings: %s", scripted.main.results[0])
		}
		if requests := m.requests(); len(requests) != 1 {
			t.Errorf("the operator was asked %d times", len(requests))
		}

		diff := m.OK("changes", "--diff", "--workspace", m.Work)
		if !strings.Contains(diff, "-old\n+new\n") || !strings.Contains(diff, "+built\n") {
			t.Errorf("the changes are\n%s", diff)
		}
		m.OK("undo", "--session", "last", "--workspace", m.Work)
		if m.Get(own) != "old\n" || m.Get("built.txt") != "" {
			t.Errorf("after the undo: %q and %q", m.Get(own), m.Get("built.txt"))
		}
	})
}

func TestTheStarterInAProjectAndRemoving(t *testing.T) {
	forEachClient(t, func(t *testing.T, m machine) {
		m.useStarter()
		m.Put("notes.txt", "old\n")
		env := m.Put(".env", "API_TOKEN="+secretValue+"\n")
		settings := m.Get(filepath.Join(m.Home, m.settingsFile))
		m.OK("connect", m.name, "--scope", "project", "--workspace", m.Work)

		// No flag lifts the client's own prompts here.
		scripted := m.drive(nil, []step{
			m.errand("local_exec", object{"command": "cat notes.txt"}).wanting("old"),
			m.errand("edit_file", object{"file_path": "notes.txt", "old_string": "old", "new_string": "needle"}),
			m.errand("search", object{"pattern": "needle"}).wanting("notes.txt"),
			m.read(env),
			m.run("cat .env"),
			m.read(m.Put("copy.txt", secretValue)).wanting("holds the value of API_TOKEN"),
		})
		if strings.Contains(scripted.seen.String(), secretValue) {
			t.Error("the model saw the secret")
		}

		m.OK("connect", m.name, "--scope", "project", "--workspace", m.Work, "--remove")
		if got := m.Get(filepath.Join(m.Home, m.settingsFile)); got != settings {
			t.Errorf("the user's settings became\n%s", got)
		}
		if left, _ := filepath.Glob(m.Path(".[cgm]*")); len(left) > 0 {
			t.Errorf("left in the project: %v", left)
		}
		m.OK("connect", m.name)
		m.OK("connect", m.name, "--remove")
		calls := len(m.rows())
		scripted = m.drive(m.allowAll, []step{m.run("echo $((6 * 7))").wanting("42")})
		if slices.Contains(scripted.main.tools, m.prefix+"local_exec") || len(m.rows()) != calls {
			t.Errorf("errand is still there: %v", scripted.main.tools)
		}
	})
}

func TestAnExternalAgentsShellIsJudgedAndTheHookFailsClosed(t *testing.T) {
	forEachClient(t, func(t *testing.T, m machine) {
		m.Configure("environment {\nlogin_shell = false\n}\npolicy {\n" + guardedPolicy + "\n}\n" +
			"agent \"own\" {\nruntime = \"external\"\ncapabilities = [\"file_read\", \"file_write\"]\n}\n")
		m.Put("sub/private.txt", privateText)
		open := m.Put("open.txt", "anyone-may-read-this")
		link := filepath.Join(m.Root, "errand")
		if err := os.Symlink(filepath.Join(testkit.BinDir(t), "errand"), link); err != nil {
			t.Fatal(err)
		}
		connect := m.Command("connect", m.name)
		connect.Args[0] = link
		if output, err := connect.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}

		removeErrand := func() { _ = os.Remove(link) }
		scripted := m.drive(m.allowAll, []step{
			m.run("echo made >made.txt; echo $((6 * 7))").wanting("42"),
			m.run("cat sub/private.txt").wanting("policy denies"),
			m.run(link + " connect " + m.name + " --remove").wanting("policy denies"),
			m.read(open).after(func() { m.Put(m.Config, "broken {") }).wanting("blocked"),
			m.run("cat open.txt").after(removeErrand).wanting("errand could not judge this call"),
			m.run("cat ./open.txt").after(func() { m.Put(link, "#!/bin/sh\nkill -KILL $$\n") }).wanting("errand could not judge this call"),
		})
		if seen := scripted.seen.String(); strings.Contains(seen, privateText) || strings.Contains(seen, "anyone-may-read-this") {
			t.Error("the model saw a file")
		}

		m.Set(testkit.Setup{})
		m.OK("undo", "--session", "last", "--workspace", m.Work)
		if m.Get("made.txt") != "" {
			t.Error("what the client's shell made was not undone")
		}
	})
}
