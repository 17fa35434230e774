package approval

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

// start returns a client of a process of the standard plugin.
func start(t *testing.T) (*Client, *plugintest.Plugin) {
	t.Helper()
	t.Parallel()
	dir := testkit.BuildPlugin(t, "approvals", "./plugins/cmd/errand-plugin-approvals")
	return connect(t, plugintest.Options{Binary: filepath.Join(dir, "errand-plugin-approvals")})
}

func connect(t *testing.T, opts plugintest.Options) (*Client, *plugintest.Plugin) {
	t.Helper()
	p := plugintest.Start(t, opts)
	return New(func(context.Context) (grpc.ClientConnInterface, error) { return p.Conn.GRPC(), nil }, p.StateDir), p
}

// verdictOn returns the verdict on running one program, which asks by default.
func verdictOn(text string) policy.Verdict {
	words := strings.Fields(text)
	run := sdk.Run(words[0], words[1:]...)
	run.CommandWords = min(len(words), 2)
	return policy.Verdict{Decision: policy.Ask, Tool: "local_exec", Effects: []policy.Judgment{
		{Effect: sdk.Read("/work"), Resolved: "/work", Decision: policy.Allow, Basis: policy.BasisWorkspace, Why: "it is in the workspace"},
		{Effect: run, Decision: policy.Ask, Basis: policy.BasisDefault, Why: "no rule matches"},
	}}.WithInput(policy.CommandInput(text))
}

var session = sdk.Session{ID: "session", Agent: "builder", Workspace: "/work"}

// command returns a request to run one program.
func command(text string) sdk.ApprovalRequest {
	return NewRequest(session, "local_exec", policy.CommandInput(text), verdictOn(text), time.Hour)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func expectError(t *testing.T, err error, code sdk.Code, text string) {
	t.Helper()
	if e := sdk.AsError(err); e == nil || e.Code != code || !strings.Contains(e.Message, text) {
		t.Errorf("got %#v, want %s with %q", e, code, text)
	}
}

func TestAskAnswerAndAskAgain(t *testing.T) {
	c, _ := start(t)
	ctx, request := t.Context(), command("git push")
	first := must(c.Ask(ctx, request, AskOptions{}))
	expectError(t, first.Err("why"), sdk.CodeApprovalRequired, "errand approvals approve "+first.RequestID)
	want := *first.Queued
	want.CallerLeft = true // since Ask has returned
	if found := must(c.Find(ctx, first.RequestID[:3])); !reflect.DeepEqual(found, want) {
		t.Errorf("found %+v, want %+v", found, want)
	}

	must(c.Answer(ctx, first.RequestID, sdk.Answer{Note: "not on a Friday"}))
	expectError(t, must(c.Ask(ctx, request, AskOptions{})).Err("why"), sdk.CodeDenied, "not on a Friday")

	id := must(c.Ask(ctx, request, AskOptions{NoWait: true})).RequestID
	_, err := c.Answer(ctx, id, sdk.Answer{Approve: true, Scope: "forever"})
	expectError(t, err, sdk.CodeInvalidArgument, "forever")
	must(c.Answer(ctx, id, sdk.Answer{Approve: true, Approver: "me"}))
	_, err = c.Answer(ctx, id, sdk.Answer{})
	expectError(t, err, sdk.CodeConflict, "already been approved by me")
	if got := must(c.Ask(ctx, request, AskOptions{})); got != (Outcome{State: sdk.Approved, RequestID: id, Approver: "me"}) || got.Err("") != nil {
		t.Errorf("the outcome is %+v", got)
	}
}

func TestTheLimitsOfAWait(t *testing.T) {
	c, _ := start(t)
	request := command("git push")
	if got := must(c.Ask(t.Context(), request, AskOptions{Attended: true, MaxWait: time.Millisecond})); got.Queued == nil {
		t.Errorf("after MaxWait: %+v", got)
	}
	request = command("git pull")
	request.Expires = request.Created.Add(10 * time.Millisecond)
	got := must(c.Ask(t.Context(), request, AskOptions{Attended: true, MaxWait: time.Hour}))
	expectError(t, got.Err("why"), sdk.CodeDenied, "Nobody answered in time")
}

func TestACallThatStopsBeingAttendedKeepsItsRequestAndItsTimeLimit(t *testing.T) {
	c, _ := start(t)
	ctx, attached := t.Context(), make(chan struct{})
	attach := sync.OnceFunc(func() { close(attached) })
	go c.Watch(ctx, func([]sdk.ApprovalRequest) error { attach(); return nil }) //nolint:errcheck // it ends with the test
	<-attached

	// ask stops attending as soon as the request is queued.
	ask := func(text string, maxWait time.Duration, unattended func(id string)) {
		attending, leave := context.WithCancel(ctx)
		defer leave()
		ids := make(chan string, 2)
		got := must(c.Ask(ctx, command(text), AskOptions{
			Attended: true, AttendedUntil: attending.Done(), MaxWait: maxWait,
			Queued: func(r sdk.ApprovalRequest) {
				ids <- r.ID
				if attending.Err() != nil {
					unattended(r.ID)
				}
				leave()
			},
		}))
		if first := <-ids; got.RequestID != first {
			t.Errorf("%s: the request was %s, and the outcome is %+v", text, first, got)
		}
	}
	ask("git push", 20*time.Millisecond, func(string) {})
	ask("git pull", time.Hour, func(id string) { must(c.Answer(ctx, id, sdk.Answer{})) })
}

func TestCancelingWithdraws(t *testing.T) {
	c, _ := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := c.Ask(ctx, command("git push"), AskOptions{Attended: true, Queued: func(sdk.ApprovalRequest) { cancel() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	testkit.Eventually(t, "the queue is empty", func() bool { return len(must(c.List(t.Context()))) == 0 })
}

func TestAPluginThatIsDownRefuses(t *testing.T) {
	c, p := start(t)
	_, err := c.Ask(t.Context(), command("git push"), AskOptions{Attended: true, Queued: func(sdk.ApprovalRequest) { p.Conn.Close() }})
	expectError(t, err, sdk.CodeUnavailable, "approvals are unavailable")

	disabled := New(func(context.Context) (grpc.ClientConnInterface, error) { return nil, errors.New("it is disabled") }, p.StateDir)
	_, err = disabled.Ask(t.Context(), command("git push"), AskOptions{})
	expectError(t, err, sdk.CodeUnavailable, "it is disabled")
}

func TestGrantsComeBackToThePolicy(t *testing.T) {
	c, _ := start(t)
	ctx, request := t.Context(), command("git push origin")
	decision := func(text string) policy.Decision {
		return verdictOn(text).WithGrants(must(c.Grants(ctx, session))).Decision
	}
	for _, widen := range []bool{false, true} {
		id := must(c.Ask(ctx, request, AskOptions{})).RequestID
		grant := must(c.Answer(ctx, id, sdk.Answer{Approve: true, Scope: sdk.ScopeAlways, Widen: widen}))
		if decision("git push origin") != policy.Allow || decision("git pull") != policy.Ask || (decision("git push fork") == policy.Allow) != widen {
			t.Errorf("%q covers the wrong calls", grant.Description)
		}
		if err := c.Revoke(ctx, must(c.FindGrant(ctx, grant.ID[:2])).ID); err != nil || decision("git push origin") != policy.Ask {
			t.Errorf("after revoking: %v", err)
		}
	}
}

func TestWatchAttachesAnApprover(t *testing.T) {
	c, _ := start(t)
	outcome, finished := make(chan Outcome, 1), errors.New("finished")
	seen := 0
	err := c.Watch(t.Context(), func(queue []sdk.ApprovalRequest) (err error) {
		seen++
		switch seen {
		case 1:
			go func() { outcome <- must(c.Ask(t.Context(), command("git push"), AskOptions{})) }()
		case 2:
			_, err = c.Answer(t.Context(), queue[0].ID, sdk.Answer{Approve: true})
		default:
			err = finished
		}
		return err
	})
	if got := <-outcome; !errors.Is(err, finished) || got.State != sdk.Approved {
		t.Errorf("the watch ended with %v, and the call with %+v", err, got)
	}
}

func TestPick(t *testing.T) {
	ids, self := []string{"ab12", "ab", "ac34"}, func(id string) string { return id }
	for prefix, want := range map[string]string{"ab": "ab", "ab1": "ab12", "ac": "ac34"} {
		if got, err := pick(ids, self, prefix, "no %q"); got != want {
			t.Errorf("%q gives %q, %v", prefix, got, err)
		}
	}
	_, err := pick(ids, self, "a", "no %q")
	expectError(t, err, sdk.CodeInvalidArgument, "ab12, ab, ac34")
	_, err = pick(ids[:1], self, "", "no %q")
	expectError(t, err, sdk.CodeNotFound, `no ""`)
}

func TestWhatAnApprovalIsBoundTo(t *testing.T) {
	type call struct {
		Session sdk.Session
		Tool    string
		Input   []byte
		Verdict policy.Verdict
	}
	fingerprint := func(change func(*call)) string {
		c := call{session, "local_exec", policy.CommandInput("git push"), verdictOn("git push")}
		change(&c)
		return NewRequest(c.Session, c.Tool, c.Input, c.Verdict, time.Hour).Fingerprint
	}
	input := func(text string) func(*call) { return func(r *call) { r.Input = []byte(text) } }
	seen := map[string]string{}
	for name, change := range map[string]func(*call){
		"nothing":     func(*call) {},
		"agent":       func(r *call) { r.Session.Agent = "other" },
		"workspace":   func(r *call) { r.Session.Workspace = "/other" },
		"tool":        func(r *call) { r.Tool = "terminal_start" },
		"effect":      func(r *call) { r.Verdict.Effects[1].Effect = sdk.Run("git", "pull") },
		"link target": func(r *call) { r.Verdict.Effects[0].Resolved = "/etc" },
		"input":       input(`{"edits":[{}]}`),
		"repeated":    input(`{"edits":[{"replace_all":true}],"edits":[{}]}`),
	} {
		got := fingerprint(change)
		if other, ok := seen[got]; ok {
			t.Errorf("%s and %s have one fingerprint", name, other)
		}
		seen[got] = name
	}
	if fingerprint(input(`{"a":1,"b":"x"}`)) != fingerprint(func(r *call) {
		r.Input, r.Session.ID = []byte(`{ "b": "\u0078", "a": 1 }`), "later"
	}) {
		t.Error("the same call, spelled otherwise in another session, has another fingerprint")
	}
}

func TestAFullQueueIsNotAPluginThatIsDown(t *testing.T) {
	c, _ := start(t)
	var err error
	for i := 0; i <= 256 && err == nil; i++ {
		_, err = c.Ask(t.Context(), command(fmt.Sprint("echo ", i)), AskOptions{})
	}
	expectError(t, err, sdk.CodeUnavailable, "approvals are unavailable: the queue is full")
}
