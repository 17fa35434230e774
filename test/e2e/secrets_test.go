package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

const madeUpToken = "q7Zr41madeUp9xKd02Lm"

// expectNoPartOfToken fails if text holds any four bytes of the token in a row.
func expectNoPartOfToken(t *testing.T, what, text string) {
	t.Helper()
	for i := range len(madeUpToken) - 3 {
		if part := madeUpToken[i : i+4]; strings.Contains(text, part) {
			t.Errorf("%s holds %q", what, part)
			return
		}
	}
}

func expectTokenNotStored(t *testing.T, s *testkit.Scratch) {
	t.Helper()
	err := filepath.WalkDir(s.State, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), madeUpToken) {
			t.Errorf("%s holds the token", path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestATokenOfTheLoginShellReachesCommandsButNoResult(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Environment: "login_shell = true"})
	s.Put(filepath.Join(s.Home, ".bash_profile"), "export DEPLOY_TOKEN="+madeUpToken+"\n")
	s.Put("deploy.sh", "token="+madeUpToken+"\nx=1\n")
	m := s.MCP()

	// No command has run yet.
	read := m.OK("read_file", testkit.Input{"file_path": "deploy.sh"}).Str("content")
	if read != "token=[secret DEPLOY_TOKEN]\nx=1\n" {
		t.Errorf("read %q", read)
	}
	if got := m.Exec(`echo ${#DEPLOY_TOKEN} $DEPLOY_TOKEN`).Str("stdout"); got != "20 [secret DEPLOY_TOKEN]\n" {
		t.Errorf("got %q", got)
	}

	write := m.Call("write_file", testkit.Input{"file_path": "deploy.sh", "content": read + "y=2\n"})
	heredoc := m.Call("local_exec", testkit.Input{"command": "cat >deploy.sh <<'EOF'\n" + read + "EOF"})
	if write.Code() != "conflict" || heredoc.Code() != "conflict" {
		t.Errorf("the marker was written: %s, %s", write.Text(), heredoc.Text())
	}
	m.OK("edit_file", testkit.Input{"file_path": "deploy.sh", "old_string": "x=1", "new_string": "x=2"})
	if got := s.Get("deploy.sh"); got != "token="+madeUpToken+"\nx=2\n" {
		t.Errorf("the file holds %q", got)
	}
}

func TestNoCutShowsAPartOfASecret(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Env = append(s.Env, "DEPLOY_TOKEN="+madeUpToken)
	s.Set(testkit.Setup{Capabilities: []string{"local_execution", "terminal", "file_read", "file_write", "search"}})
	s.Put("long", "."+strings.Repeat(madeUpToken+"..-", 60_000))
	m := s.MCP()
	expect := func(tool string, input testkit.Input) testkit.Result {
		t.Helper()
		result := m.Call(tool, input)
		if !strings.Contains(result.Text(), "[secret DEPLOY_TOKEN]") {
			t.Errorf("%s shows no marker: %.200s", tool, result.Text())
		}
		expectNoPartOfToken(t, tool, fmt.Sprint(result))
		return result
	}

	flood := expect("local_exec", testkit.Input{"command": "for i in {1..13}; do cat long; done"})
	expect("read_output", testkit.Input{"call_id": flood.Str("call_id"), "offset": 1010, "limit": 100})
	expect("read_file", testkit.Input{"file_path": "long"})
	expect("read_file", testkit.Input{"file_path": "long", "offset": 1, "byte_offset": 7})
	expect("search", testkit.Input{"pattern": "-"})
	expect("edit_file", testkit.Input{"file_path": "long", "old_string": "..-" + madeUpToken + "..+", "new_string": ""})
	terminal := m.OK("terminal_start", testkit.Input{"command": "cat long; echo done"}).Str("terminal_id")
	expect("terminal_read", testkit.Input{"terminal_id": terminal, "until": "done", "wait_seconds": 60})
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	expectTokenNotStored(t, s)
}

func TestARefusalThatQuotesTheInputShowsNoPartOfASecret(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Env = append(s.Env, "DEPLOY_TOKEN="+madeUpToken)
	s.Set(testkit.Setup{Capabilities: []string{"search"}})
	m := s.MCP()
	for _, before := range []int{30, 70} {
		text := strings.Repeat("-", before) + madeUpToken
		result := m.Call("search", testkit.Input{"pattern": "x", "mode": text, text: true})
		wantFailure(t, result, "invalid_argument")
		expectNoPartOfToken(t, "the refusal", result.Text())
	}
	glob := m.Call("search", testkit.Input{"pattern": "x", "glob": "[" + strings.Repeat("-", 185) + madeUpToken})
	expectNoPartOfToken(t, "the refusal of a glob", glob.Text())
	wantFailure(t, glob, "invalid_argument")
}

func TestWhatABrokenPluginSaidShowsNoPartOfASecret(t *testing.T) {
	t.Parallel()
	// Each line is cut in the middle of the secret.
	for name, say := range map[string]string{
		"last line": `printf '%0288d%s\n' 0 "$API_TOKEN" >&2`,
		"huge line": `printf '%016372d%s\n' 0 "$API_TOKEN" >&2`,
		"handshake": `printf '%0188d%s\n' 0 "$API_TOKEN"`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := testkit.New(t)
			s.Env = append(s.Env, "API_TOKEN="+madeUpToken)
			dir := filepath.Dir(s.Put(s.Root+"/bad/errand-plugin-bad", "#!/bin/sh\n"+say+"\nexit 4\n"))
			s.Set(testkit.Setup{Extra: fmt.Sprintf("plugin \"bad\" {\ndirectory = %q\n}", dir)})
			message := s.MCP().Call("its_tool", nil).Message()
			if !strings.Contains(message, "0000") {
				t.Errorf("the line is not quoted in %s", message)
			}
			expectNoPartOfToken(t, "the error", message)
		})
	}
}

func TestTheSecretsOfADeniedDotenvFileAreMaskedAsItChanges(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{
		Environment: "login_shell = false\nsecret = [\"HOUSE_*\"]\npublic = [\"MAP_API_KEY\"]",
		Policy:      testkit.AllowAll + `deny "env" { read = ["**/.env"] }`,
	})
	s.Put("show", "#!/bin/sh\ncat api/.env api/.env.example\n")
	m := s.MCP()
	m.Exec("true")

	s.Put("api/.env", "DB=postgres://app:"+madeUpToken+"@db\r\nHOUSE_WORD=sesame\r\nMAP_API_KEY=pk-12345678\r\n")
	s.Put("api/.env.example", "API_KEY=sk-example-123\n")
	got := strings.Fields(m.Exec("./show").Str("stdout"))
	want := "DB=postgres://app:[secret DB]@db HOUSE_WORD=[secret HOUSE_WORD] MAP_API_KEY=pk-12345678 API_KEY=sk-example-123"
	if strings.Join(got, " ") != want {
		t.Errorf("got %q", got)
	}
}

func TestTheLoginCacheForgetsWhatIsUnset(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Put(filepath.Join(s.Home, ".bash_profile"), "export AWS_SECRET_ACCESS_KEY="+madeUpToken+"\n")
	s.Set(testkit.Setup{Environment: "login_shell = true"})
	s.OK("exec", "true")
	s.Env = append(s.Env, "USER=another") // which has a cache of its own
	s.Set(testkit.Setup{Environment: `unset = ["AWS_*"]`})
	s.OK("exec", "true")
	expectTokenNotStored(t, s)
}

func TestAnApprovalDoesNotOutliveItsDiff(t *testing.T) {
	t.Parallel()
	for name, before := range map[string]string{"changed": "on: push\n", "created": ""} {
		t.Run(name, func(t *testing.T) {
			s := testkit.New(t)
			s.Set(testkit.Setup{Policy: `default = "ask"`})
			if before != "" {
				s.Put("ci.yml", before)
			}
			m := s.MCP()
			input := testkit.Input{"file_path": "ci.yml", "content": "on: tag\n"}
			first := m.Call("write_file", input).RequestID()
			s.Put("ci.yml", "mine: yes\n")
			s.OK("approvals", "approve", first)

			second := m.Call("write_file", input).RequestID()
			if second == "" || second == first || s.Get("ci.yml") != "mine: yes\n" {
				t.Fatalf("the second request is %q, and the file holds %q", second, s.Get("ci.yml"))
			}
			var shown json.RawMessage
			s.JSON(&shown, "approvals", "show", second)
			if !strings.Contains(string(shown), "-mine: yes") {
				t.Errorf("the second request shows %s", shown)
			}
			s.OK("approvals", "approve", second)
			m.OK("write_file", input)
		})
	}
}
