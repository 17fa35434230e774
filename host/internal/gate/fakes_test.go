package gate

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/secret"
	"github.com/errand/errand/sdk"
)

// fake plays every part around the gate, and notes the steps that a call takes.
type fake struct {
	t    *testing.T
	gate *Gate

	// What the parts answer.
	notOffered error
	plan       sdk.Plan
	decide     func(sdk.Effect) policy.Decision
	answer     func() sdk.OutcomeState
	beginErr   error
	run        func(RunOptions) (Reply, error)
	observers  []Observer
	secrets    []secret.Secret

	// What they saw.
	steps     []string
	openPlans int
	requests  []sdk.ApprovalRequest
	rows      []record.Row
	output    string
	later     func()
}

func newFake(t *testing.T, decision policy.Decision) *fake {
	f := &fake{
		t:      t,
		plan:   sdk.Effects(sdk.Write("/work/file")),
		decide: func(sdk.Effect) policy.Decision { return decision },
		answer: func() sdk.OutcomeState { return sdk.Approved },
		run:    func(RunOptions) (Reply, error) { return Reply{JSON: json.RawMessage(`{"ok":true}`), Text: "done"}, nil },
	}
	f.gate = &Gate{Limiter: &Limiter{limit: 1}, Approver: f, Recorder: f, Log: hclog.NewNullLogger()}
	return f
}

// call makes a call, and checks that it left nothing open.
func (f *fake) call(ctx context.Context, req Request) Result {
	f.t.Helper()
	result := f.gate.Call(ctx, f, req)
	if f.openPlans != 0 || f.gate.Limiter.taken != 0 {
		f.t.Errorf("%d plans and %d slots were not released", f.openPlans, f.gate.Limiter.taken)
	}
	return result
}

func (f *fake) expectSteps(want string) {
	f.t.Helper()
	if got := strings.Join(f.steps, " "); got != want {
		f.t.Errorf("the steps were %q, want %q", got, want)
	}
}

func (f *fake) Info() sdk.Session { return sdk.Session{ID: "s", Agent: "a", Workspace: "/work"} }

func (f *fake) Later(later func()) { f.later = later }

func (f *fake) Secrets(context.Context) *secret.Masker { return secret.NewMasker(f.secrets) }

func (f *fake) Lookup(context.Context, string) (*Target, error) {
	return &Target{Tool: f, Session: f.Info(), NotOffered: f.notOffered, Policy: f, ApprovalTimeout: time.Hour, Observers: f.observers}, nil
}

func (f *fake) Plan(_ context.Context, req PlanRequest) (*PlannedCall, error) {
	plan := f.plan
	if req.WantPreview {
		f.steps = append(f.steps, "preview")
	} else {
		f.steps = append(f.steps, "plan")
		plan.Preview = sdk.Preview{}
	}
	f.openPlans++
	run := func(_ context.Context, opts RunOptions) (Reply, error) {
		f.steps = append(f.steps, "run")
		return f.run(opts)
	}
	return &PlannedCall{Plan: plan, Run: run, Close: func() { f.openPlans-- }}, nil
}

func (f *fake) Judge(_ context.Context, tool string, plan sdk.Plan) policy.Verdict {
	verdict := policy.Verdict{Tool: tool, Decision: policy.Allow}
	for _, effect := range plan.Effects {
		verdict.Decision = f.decide(effect)
		verdict.Effects = append(verdict.Effects, policy.Judgment{Effect: effect, Resolved: effect.Path, Decision: verdict.Decision})
	}
	return verdict
}

func (f *fake) Readable(policy.Verdict, []string) []bool { return nil }

func (f *fake) Grants(context.Context, sdk.Session) ([]policy.Coverage, error) {
	return nil, errors.New("no grants")
}

func (f *fake) Ask(_ context.Context, request sdk.ApprovalRequest, _ approval.AskOptions) (approval.Outcome, error) {
	if f.openPlans != 0 || f.gate.Limiter.taken != 0 {
		f.t.Error("a call that waits for a person holds its plan or its slot")
	}
	f.steps = append(f.steps, "ask")
	f.requests = append(f.requests, request)
	return approval.Outcome{State: f.answer(), RequestID: "r", Approver: "operator"}, nil
}

func (f *fake) Refuse(row record.Row) error {
	f.steps = append(f.steps, "refuse")
	f.rows = append(f.rows, row)
	return nil
}

func (f *fake) Begin(row record.Row) (Entry, error) {
	f.steps = append(f.steps, "begin")
	f.rows = append(f.rows, row)
	return f, f.beginErr
}

func (f *fake) Output(_ string, data []byte, _ int64) { f.output += string(data) }

func (f *fake) Finish(result json.RawMessage) error {
	f.steps = append(f.steps, "finish")
	f.rows[len(f.rows)-1].Result = slices.Clone(result)
	return nil
}

// fakeObserver adds a field of its name, unless it fails to start.
type fakeObserver struct {
	*fake
	name string
	err  error
}

func (o fakeObserver) Start(context.Context, AllowedCall) (func(context.Context) []Field, error) {
	o.steps = append(o.steps, "start-"+o.name)
	return func(ctx context.Context) []Field {
		if ctx.Err() != nil {
			o.t.Error("an observer was stopped with a canceled context")
		}
		o.steps = append(o.steps, "stop-"+o.name)
		return []Field{{Name: o.name, Value: []int{1}, Text: "[" + o.name + "]"}}
	}, o.err
}
