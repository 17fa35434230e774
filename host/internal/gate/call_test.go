package gate

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

func codeOf(result Result) sdk.Code {
	if result.Err == nil {
		return ""
	}
	return result.Err.Code
}

func TestTheStepsOfACall(t *testing.T) {
	answering := func(state sdk.OutcomeState) func(*fake) {
		return func(f *fake) { f.answer = func() sdk.OutcomeState { return state } }
	}
	for name, c := range map[string]struct {
		decision policy.Decision
		arrange  func(*fake)
		steps    string
		code     sdk.Code
	}{
		"allowed":             {policy.Allow, nil, "plan begin run finish", ""},
		"denied":              {policy.Deny, nil, "plan refuse", sdk.CodeDenied},
		"an unknown decision": {"maybe", nil, "plan refuse", sdk.CodeDenied},
		"approved":            {policy.Ask, nil, "plan preview ask preview begin run finish", ""},
		"not approved":        {policy.Ask, answering(sdk.Denied), "plan preview ask refuse", sdk.CodeDenied},
		"not answered yet":    {policy.Ask, answering(sdk.Pending), "plan preview ask refuse", sdk.CodeApprovalRequired},
		"not offered":         {policy.Allow, func(f *fake) { f.notOffered = sdk.Errorf(sdk.CodeNotGranted, "no") }, "refuse", sdk.CodeNotGranted},
		"not recorded":        {policy.Allow, func(f *fake) { f.beginErr = errors.New("disk full") }, "plan begin", sdk.CodeUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, c.decision)
			if c.arrange != nil {
				c.arrange(f)
			}
			result := f.call(t.Context(), Request{Tool: "tool"})
			f.expectSteps(c.steps)
			if codeOf(result) != c.code || result.Ran != (c.code == "") {
				t.Errorf("got %s, with Ran %v", result.JSON, result.Ran)
			}
		})
	}
}

func TestWhatChangesDuringAnApprovalIsAskedAboutAgain(t *testing.T) {
	for name, change := range map[string]func(*fake){
		"the effects": func(f *fake) { f.plan.Effects = []sdk.Effect{sdk.Write("/work/other")} },
		"the diff":    func(f *fake) { f.plan.Preview.Body = "-newer\n+mine\n" },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFake(t, policy.Ask)
			f.answer = func() sdk.OutcomeState {
				change(f)
				return sdk.Approved
			}
			f.call(t.Context(), Request{Tool: "tool"})
			f.expectSteps("plan preview ask preview ask preview begin run finish")
			if f.requests[0].Fingerprint == f.requests[1].Fingerprint {
				t.Error("the first approval would also answer the second request")
			}
		})
	}
}

func TestARuleAddedDuringAnApprovalHolds(t *testing.T) {
	f := newFake(t, policy.Ask)
	f.answer = func() sdk.OutcomeState {
		f.decide = func(sdk.Effect) policy.Decision { return policy.Deny }
		return sdk.Approved
	}
	f.call(t.Context(), Request{Tool: "tool"})
	f.expectSteps("plan preview ask preview refuse")
}

func TestTheRowOfAnApprovedCallSaysWhoApproved(t *testing.T) {
	f := newFake(t, policy.Ask)
	f.call(t.Context(), Request{Tool: "tool"})
	if row := f.rows[0]; row.Decision != "ask" || row.Approver != "operator" || string(row.Input) != "{}" {
		t.Errorf("got %+v", row)
	}
}

func TestACallCanceledBeforeItsRunDoesNotRun(t *testing.T) {
	f := newFake(t, policy.Allow)
	f.observers = []Observer{fakeObserver{fake: f, name: "a"}}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result := f.call(ctx, Request{Tool: "tool"})
	f.expectSteps("plan begin start-a stop-a finish")
	if result.Ran || codeOf(result) != sdk.CodeUnavailable {
		t.Errorf("got %s", result.JSON)
	}
}

func TestObserversSurroundTheRunAndAddToItsResult(t *testing.T) {
	f := newFake(t, policy.Allow)
	f.observers = []Observer{fakeObserver{fake: f, name: "a"}, fakeObserver{fake: f, name: "b"}}
	result := f.call(t.Context(), Request{CallID: "id", Tool: "tool"})
	f.expectSteps("plan begin start-a start-b run stop-b stop-a finish")
	if want := `{"call_id":"id","b":[1],"a":[1],"ok":true}`; string(result.JSON) != want || string(f.rows[0].Result) != want {
		t.Errorf("got %s, and recorded %s", result.JSON, f.rows[0].Result)
	}
	if result.Text != "done\n[b]\n[a]\n[call_id: id]" {
		t.Errorf("got %q", result.Text)
	}
}

func TestAnObserverThatCannotStartStopsTheCall(t *testing.T) {
	f := newFake(t, policy.Allow)
	f.observers = []Observer{fakeObserver{fake: f, name: "a"}, fakeObserver{f, "b", sdk.Errorf(sdk.CodeUnavailable, "disk full")}}
	result := f.call(t.Context(), Request{Tool: "tool"})
	f.expectSteps("plan begin start-a start-b stop-a finish")
	if result.Ran || codeOf(result) != sdk.CodeUnavailable {
		t.Errorf("got %s", result.JSON)
	}
}

func TestAnEmptyReplyStillGetsItsID(t *testing.T) {
	f := newFake(t, policy.Allow)
	f.run = func(RunOptions) (Reply, error) { return Reply{JSON: json.RawMessage(`{}`)}, nil }
	result := f.call(t.Context(), Request{CallID: "id", Tool: "tool"})
	if want := `{"call_id":"id"}`; string(result.JSON) != want || result.Text != want {
		t.Errorf("got %s and %q", result.JSON, result.Text)
	}
}

func TestCheckNeitherAsksNorRunsNorRecords(t *testing.T) {
	f := newFake(t, policy.Ask)
	f.notOffered = errors.New("switched off")
	verdict, err := f.gate.Check(t.Context(), f, "tool", nil)
	f.expectSteps("plan")
	if err != nil || verdict.Decision != policy.Ask || f.openPlans != 0 {
		t.Errorf("got %v, %v, with %d plans open", verdict, err, f.openPlans)
	}
}

func TestOnlyACallWithLittleOutputIsAnsweredFirst(t *testing.T) {
	f := newFake(t, policy.Allow)
	f.call(t.Context(), Request{Tool: "tool", AnswerFirst: true})
	f.expectSteps("plan begin run")
	f.later()
	f.expectSteps("plan begin run finish")

	f = newFake(t, policy.Allow)
	f.run = func(opts RunOptions) (Reply, error) {
		opts.Output("stdout", make([]byte, 1<<20), 0)
		return Reply{JSON: json.RawMessage(`{}`)}, nil
	}
	f.call(t.Context(), Request{Tool: "tool", AnswerFirst: true})
	f.expectSteps("plan begin run finish")
}
