//go:build linux

package e2e

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

var appendToRuns = testkit.Input{"command": "echo x >>runs"}

// once is a form's content that approves one call.
var once = testkit.Input{"scope": "once"}

func elicitingHost(t *testing.T, approvals string) (*testkit.Scratch, *testkit.MCP) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`, Extra: "approvals {\n" + approvals + "\n}"})
	m := s.StartMCP(s.Command("mcp"))
	m.Initialize("2025-11-25", testkit.Input{"elicitation": testkit.Input{}})
	return s, m
}

func answerForm(m *testkit.MCP, form testkit.Message, action string, content testkit.Input) {
	m.Send(testkit.Input{"id": form.ID, "result": testkit.Input{"action": action, "content": content}})
}

func TestElicitationApprovesDeniesAndRemembers(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "")
	call := m.Start("local_exec", appendToRuns)
	form := m.Await("elicitation/create")
	if !strings.Contains(string(form.Params), "runs") {
		t.Errorf("the form does not show the command: %s", form.Params)
	}
	answerForm(m, form, "decline", nil)
	wantFailure(t, m.Finish(call), "denied")

	call = m.Start("local_exec", appendToRuns)
	answerForm(m, m.Await("elicitation/create"), "accept", testkit.Input{"scope": "session"})
	if row := rowOfCall(s, m.Finish(call)); row.State != "finished" || !strings.Contains(row.Approver, "mcp") {
		t.Errorf("got %+v", row)
	}
	m.OK("local_exec", appendToRuns)
	if s.Get("runs") != "x\nx\n" {
		t.Errorf("got %q", s.Get("runs"))
	}
}

func TestAFormAnswersForItsOwnClientWhenAnotherMadeTheSameCall(t *testing.T) {
	t.Parallel()
	for scope, answering := range map[string]int{"session": 0, "once": 1} {
		s, first := elicitingHost(t, "")
		second := s.StartMCP(s.Command("mcp"))
		second.Initialize("2025-11-25", testkit.Input{"elicitation": testkit.Input{}})
		clients := []*testkit.MCP{first, second}
		var calls []int
		var forms []testkit.Message
		for _, m := range clients {
			calls = append(calls, m.Start("local_exec", appendToRuns))
			forms = append(forms, m.Await("elicitation/create"))
		}

		answerForm(clients[answering], forms[answering], "accept", testkit.Input{"scope": scope})
		clients[1-answering].Await("elicitation/create") // the other is asked again
		if result := clients[answering].Finish(calls[answering]); result.IsError || s.Get("runs") != "x\n" {
			t.Errorf("%s: got %v, and the runs %q", scope, result.Fields, s.Get("runs"))
		}
	}
}

func TestTheOperatorCanAnswerBeforeTheForm(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "")
	call := m.Start("local_exec", appendToRuns)
	m.Await("elicitation/create")
	s.OK("approvals", "approve", queuedRequest(t, s))
	if result := m.Finish(call); result.IsError || s.Get("runs") != "x\n" {
		t.Errorf("got %v", result.Fields)
	}
}

func TestADismissedFormLeavesTheRequestToTheOperator(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "")
	call := m.Start("local_exec", appendToRuns)
	form := m.Await("elicitation/create")
	answerForm(m, form, "cancel", nil)
	result := m.Finish(call)
	wantFailure(t, result, "approval_required")
	if !strings.Contains(string(form.Params), result.RequestID()) {
		t.Errorf("the request is now %s, and the form named another: %s", result.RequestID(), form.Params)
	}
	if rows := s.OK("records", "export"); strings.Count(rows, "\n") != 1 {
		t.Errorf("one call was recorded as\n%s", rows)
	}
	s.OK("approvals", "approve", result.RequestID())
	m.OK("local_exec", appendToRuns)
}

// One client accepts, with no person involved, any form that has no field.
func TestAFormThatComesBackWithoutItsFieldApprovesNothing(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "")
	for _, command := range []string{"echo x >>runs", `$(echo touch) runs`} { // the second cannot be remembered
		for _, content := range []testkit.Input{nil, {}, {"scope": ""}, {"scope": true}} {
			call := m.Start("local_exec", testkit.Input{"command": command})
			form := m.Await("elicitation/create")
			if params := string(form.Params); !strings.Contains(params, `"required":["scope"]`) || strings.Contains(params, `"default":`) {
				t.Errorf("the form can be accepted as it is: %s", params)
			}
			answerForm(m, form, "accept", content)
			wantFailure(t, m.Finish(call), "approval_required")
		}
	}
	if _, err := os.Stat(s.Path("runs")); err == nil {
		t.Error("a command ran")
	}
}

func TestAFormOutlastsTheWait(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "wait_seconds = 1")
	wantFailure(t, m.Call("local_exec", appendToRuns), "approval_required")
	answerForm(m, m.Await("elicitation/create"), "accept", once)
	testkit.Eventually(t, "the call runs when made again", func() bool { return !m.Call("local_exec", appendToRuns).IsError })
	if s.Get("runs") != "x\n" {
		t.Errorf("got %q", s.Get("runs"))
	}
}

func TestALateAnswerToACanceledCallRunsNothing(t *testing.T) {
	t.Parallel()
	s, m := elicitingHost(t, "")
	call := m.Start("local_exec", appendToRuns)
	form := m.Await("elicitation/create")
	m.Cancel(call)
	testkit.Eventually(t, "the request is withdrawn", func() bool { return strings.TrimSpace(s.OK("approvals", "list", "--json")) == "[]" })
	answerForm(m, form, "accept", once)
	m.Start("local_exec", appendToRuns)
	m.Await("elicitation/create")
	if s.Get("runs") != "" {
		t.Error("the command ran")
	}
}

func TestElicitationCanBeSwitchedOff(t *testing.T) {
	t.Parallel()
	_, m := elicitingHost(t, "elicitation = false")
	wantFailure(t, m.Call("local_exec", appendToRuns), "approval_required")
	if len(m.Inbox) > 0 {
		t.Errorf("the client was sent %s", m.Inbox[0].Method)
	}
}

// In the current revision there is no greeting, and a question comes back as a result.
func TestATokenIsGoodOnceAndForItsOwnCall(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: `default = "ask"`})
	m := s.StartMCP(s.Command("mcp"))
	type round struct{ ResultType, RequestState string }
	content := once
	call := func(input testkit.Input, token string) (r round) {
		reply := m.Reply(m.Request("tools/call", testkit.Input{
			"name": "local_exec", "arguments": input, "requestState": token,
			"inputResponses": testkit.Input{"approval": testkit.Input{"action": "accept", "content": content}},
			"_meta": testkit.Input{
				"io.modelcontextprotocol/protocolVersion":    "2026-07-28",
				"io.modelcontextprotocol/clientCapabilities": testkit.Input{"elicitation": testkit.Input{}},
			},
		}))
		if err := json.Unmarshal(reply.Result, &r); err != nil {
			t.Fatalf("%v: %+v", err, reply.Error)
		}
		return r
	}
	asks := func(why string, r round) string {
		if r.ResultType != "input_required" || r.RequestState == "" {
			t.Fatalf("%s: got %+v", why, r)
		}
		return r.RequestState
	}
	asks("with a made-up token", call(appendToRuns, "made-up"))
	stolen := asks("with no token", call(appendToRuns, ""))
	asks("with another call's token", call(testkit.Input{"command": "echo y >>runs"}, stolen))
	token := asks("with a token that was tried", call(appendToRuns, stolen))
	if r := call(appendToRuns, token); r.ResultType != "complete" {
		t.Errorf("got %+v", r)
	}
	token = asks("with a used token", call(appendToRuns, token))
	content = testkit.Input{}
	call(appendToRuns, token)
	if s.Get("runs") != "x\n" {
		t.Errorf("got %q", s.Get("runs"))
	}
}
