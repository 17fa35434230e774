// Package upgrade tests today's errand on what the release 44b9bd7 left behind.
//
// testdata/stored.zip holds the starter that the release wrote, a state folder
// with five calls in the workspace /usr and two remembered approvals, and in
// printed/ what the release showed of them. testdata/sdk.zip holds that release's
// SDK and its example plugin wordcount, from `git archive`.
package upgrade

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func unzip(t *testing.T, name, dir string) {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	if err := os.CopyFS(dir, archive); err != nil {
		t.Fatal(err)
	}
}

// upgraded returns a machine on which the release has been used.
func upgraded(t *testing.T) *testkit.Scratch {
	t.Helper()
	s := testkit.New(t)
	if err := os.Remove(s.Config); err != nil {
		t.Fatal(err)
	}
	unzip(t, "stored.zip", s.Root)
	return s
}

func printedByRelease(s *testkit.Scratch, name string) string {
	return s.Get(filepath.Join(s.Root, "printed", name))
}

func decode(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.200s", err, text)
	}
	return value
}

// expectKept fails for each value in before that is missing or different in
// after. Objects and lists may have gained members.
func expectKept(t *testing.T, where string, before, after any) {
	t.Helper()
	switch before := before.(type) {
	case map[string]any:
		after, _ := after.(map[string]any)
		for name, value := range before {
			expectKept(t, where+"."+name, value, after[name])
		}
	case []any:
		after, _ := after.([]any)
		if len(after) < len(before) {
			t.Errorf("%s has %d items, and had %d", where, len(after), len(before))
			return
		}
		for i, value := range before {
			expectKept(t, fmt.Sprintf("%s[%d]", where, i), value, after[i])
		}
	default:
		if before != after {
			t.Errorf("%s is %.200v, and was %.200v", where, after, before)
		}
	}
}

func TestTheRecordOpensWhole(t *testing.T) {
	t.Parallel()
	s := upgraded(t)
	asList := func(lines string) any {
		return decode(t, "["+strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",")+"]")
	}
	rows := asList(s.OK("records", "export"))
	expectKept(t, "record", asList(printedByRelease(s, "records.jsonl")), rows)

	var want strings.Builder
	for n := range 30000 {
		fmt.Fprintln(&want, n+1)
	}
	oldest := rows.([]any)[4].(map[string]any)["call_id"].(string)
	if got := s.OK("records", "output", oldest); got != want.String() {
		t.Errorf("the long output has %d bytes of %d", len(got), want.Len())
	}

	s.OK("--workspace", s.Work, "exec", "echo new")
	if got := strings.Count(s.OK("records", "export"), "\n"); got != 6 {
		t.Errorf("after one more call there are %d rows", got)
	}
}

func TestTheStarterAndRememberedApprovalsMeanWhatTheyMeant(t *testing.T) {
	t.Parallel()
	s := upgraded(t)
	s.OK("config", "validate")
	settings := decode(t, printedByRelease(s, "config.json")).(map[string]any)
	delete(settings, "path")
	expectKept(t, "config", settings, decode(t, s.OK("config", "show", "--json")))
	expectKept(t, "grants", decode(t, printedByRelease(s, "grants.json")), decode(t, s.OK("approvals", "grants", "--json")))

	for command, want := range map[string]string{
		"ls": "allow", "go test ./...": "allow", "make test": "allow", "echo x >file": "allow",
		"cat .env": "deny", "git commit -m x": "ask", "rm file": "ask", "curl https://example.com": "ask",
		"npm publish --dry-run": "allow", "npm publish": "ask", "cargo search other": "allow",
	} {
		var verdict struct{ Decision string }
		s.JSON(&verdict, "--workspace", "/usr", "policy", "check", command)
		if verdict.Decision != want {
			t.Errorf("%s: %s, want %s", command, verdict.Decision, want)
		}
	}
}

func TestAPluginBuiltAgainstTheReleasedSDKRuns(t *testing.T) {
	testkit.SkipIfShort(t, "it builds a plugin")
	t.Parallel()
	// The source stays in one place, so that the go command can reuse its work.
	source := filepath.Join(testkit.Root(), ".build", "test", "released-sdk")
	if err := os.RemoveAll(source); err != nil {
		t.Fatal(err)
	}
	unzip(t, "sdk.zip", source)
	plugin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false",
		"-o", filepath.Join(plugin, "errand-plugin-wordcount"), "./examples/plugins/wordcount")
	build.Dir = source
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}

	s := testkit.New(t)
	s.Set(testkit.Setup{
		Capabilities: []string{"wordcount"},
		Policy:       `deny "env" { read = [".env"] }`,
		Extra:        fmt.Sprintf("plugin \"wordcount\" {\ndirectory = %q\n}", plugin),
	})
	s.Put("notes", "one two three")
	m := s.MCP()
	if got := m.OK("count_words", testkit.Input{"path": "notes"}).Text(); !strings.Contains(got, `"words":3`) {
		t.Errorf("got %s", got)
	}
	if got := m.Call("count_words", testkit.Input{"path": ".env"}).Code(); got != "denied" {
		t.Errorf("reading a denied file: %q", got)
	}
	s.OK("plugin", "verify", plugin)
}
