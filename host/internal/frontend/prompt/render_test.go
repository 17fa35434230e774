package prompt

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// command returns a request to run one program.
func command(text string) sdk.ApprovalRequest {
	words := strings.Fields(text)
	run := sdk.Run(words[0], words[1:]...)
	run.CommandWords = min(len(words), 2)
	verdict := policy.Verdict{Decision: policy.Ask, Tool: "local_exec", Effects: []policy.Judgment{
		{Effect: sdk.Read("/work"), Resolved: "/work", Decision: policy.Allow, Why: "it is in the workspace"},
		{Effect: run, Decision: policy.Ask, Basis: policy.BasisDefault, Why: "no rule matches"},
	}}
	session := sdk.Session{ID: "session", Agent: "builder", Workspace: "/work"}
	request := approval.NewRequest(session, "local_exec", policy.CommandInput(text), verdict, time.Hour)
	request.ID, request.Preview = "abc123", sdk.Preview{Body: text, Format: sdk.FormatCommand}
	return request
}

func TestText(t *testing.T) {
	request := command("git push")
	request.Input = []byte(`{"command":"git push","directory":"sub"}`)
	j := &request.Effects[1]
	j.Rule, j.Why, j.Reason = &sdk.Rule{Name: "publish", File: "config.hcl", Line: 7}, "a rule asks", "Others see it."
	const want = `builder asks to use local_exec in /work (request abc123)
  │ git push
  directory: "sub"
It needs approval for:
  run git push
    a rule asks (config.hcl:7): Others see it.
`
	if got := Text(request); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestNothingActsOnTheTerminal(t *testing.T) {
	const text = "a\x1b[2J\r\u202e\u009b\xffz"
	for _, format := range []sdk.Format{sdk.FormatCommand, sdk.FormatDiff, sdk.FormatText} {
		p := sdk.ApprovalRequest{
			ID: text, Agent: text, Workspace: text, Tool: text, Input: []byte(`{"\u001b":"` + "\u202e" + `"}`),
			Preview: sdk.Preview{Title: text, Body: text, Format: format},
			Effects: []sdk.Judgment{{Effect: sdk.Read(text), Resolved: "/" + text, Why: text, Reason: text, Rule: &sdk.Rule{File: text}}},
		}
		bare := p
		bare.Preview = sdk.Preview{}
		for _, got := range []string{Text(p), Render(p, Style{Whole: true}), Remembering(p, sdk.ScopeAlways), Text(bare)} {
			if !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\u202e\u009b") || !strings.Contains(got, `\u202e`) {
				t.Errorf("%s: %q", format, got)
			}
		}
	}
}

func TestEveryCutIsMarked(t *testing.T) {
	many := command("true")
	for i := range 40 {
		many.Effects = append(many.Effects, sdk.Judgment{Effect: sdk.Run(fmt.Sprint("p", i)), Decision: "ask"})
	}
	many.Effects = append(many.Effects, sdk.Judgment{Effect: sdk.Run("hidden"), Decision: "ask"})
	for name, p := range map[string]sdk.ApprovalRequest{
		"lines":   command("true" + strings.Repeat("\n", 500) + "a " + strings.Repeat("b", 400) + " hidden"),
		"bytes":   command("echo " + strings.Repeat("é", 1<<18) + " hidden"),
		"effects": many,
	} {
		if got := Text(p); len(got) > 2*bodyBytes || strings.Contains(got, "hidden") || strings.Contains(got, `\x`) ||
			!strings.Contains(got, "more") || !strings.Contains(got, "errand approvals show abc123") {
			t.Errorf("%s: %.9000s", name, got)
		}
		if whole := Render(p, Style{Whole: true}); !strings.Contains(whole, "hidden") || strings.Contains(whole, "…") {
			t.Errorf("%s: the whole is cut", name)
		}
	}
}

func TestADiffIsColored(t *testing.T) {
	request := command("true")
	request.Preview = sdk.Preview{Title: "edit a.go", Body: "@@ -1 +1 @@\n-old\n+new\n", Format: sdk.FormatDiff}
	got := Render(request, Style{Color: true})
	for _, want := range []string{"edit a.go", "\x1b[31m-old\x1b[0m", "\x1b[32m+new\x1b[0m"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q lacks %q", got, want)
		}
	}
}
