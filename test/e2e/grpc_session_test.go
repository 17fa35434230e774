//go:build linux

package e2e

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/client"
)

func TestGRPCEndOfASessionStopsAllThatRunsInIt(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{Capabilities: []string{"local_execution", "terminal"}})
	occupy := func(session *client.Session, name string) (wait func() (client.Command, error), command, terminal int) {
		r.check(session.Do(r.ctx, "terminal_start", client.Input{"command": lingering(name + ".terminal")}, nil))
		wait = r.start(r.ctx, session, lingering(name))
		return wait, r.PIDIn(name), r.PIDIn(name + ".terminal")
	}
	_, bystander, bystandersTerminal := occupy(r.session, "bystander")

	_, closed := r.connect()
	wait, command, terminal := occupy(closed, "closed")
	r.check(closed.Close(r.ctx))
	if testkit.Alive(command) || testkit.Alive(terminal) {
		t.Error("Close returned before all had stopped")
	}
	if result, err := wait(); err != nil || result.Status != "canceled" {
		t.Errorf("the closed session's call: %+v, %v", result, err)
	}
	r.check(closed.Close(r.ctx))
	_, err := closed.Exec(r.ctx, "true")
	wantCode(t, err, sdk.CodeNotFound, closed.ID)

	// The call comes over a connection that stays, so only the session's end stops it.
	owner, lost := r.connect()
	borrowed, err := r.client.Session(r.ctx, lost.ID)
	r.check(err)
	_, command, terminal = occupy(borrowed, "lost")
	r.check(owner.Close())
	testkit.AwaitEnd(t, command, terminal)

	result, _, _ := r.drain(func() errandv1.Host_CallClient {
		stream, err := r.client.Host().Call(r.ctx, &errandv1.CallRequest{Tool: "terminal_start", Input: `{"command": "exec sleep 600"}`})
		r.check(err)
		return stream
	}())
	if result.GetError() != nil {
		t.Errorf("a call with a session of its own: %v", result)
	}
	if !testkit.Alive(bystander) || !testkit.Alive(bystandersTerminal) {
		t.Error("another session's command was stopped")
	}
	r.check(r.session.Close(r.ctx))
	if left := commandsBelow(r.server.Process.Pid); len(left) > 0 {
		t.Errorf("left running: %q", left)
	}
}

func TestGRPCEventsSayOnlyThatAToolRan(t *testing.T) {
	setup := testkit.Setup{Policy: testkit.AllowAll + `deny "no" { run = ["forbidden *"] }`}
	r := newGRPCRuntime(t, setup)
	next, stop := iter.Pull2(r.session.Events(r.ctx))
	defer stop()
	expect := func(wants ...string) {
		t.Helper()
		for _, want := range wants {
			event, err, _ := next()
			r.check(err)
			got := fmt.Sprintf("%T", event.GetEvent())
			if e := event.GetCallEnded(); e != nil {
				got = fmt.Sprint(e.GetTool(), " ", e.GetEnding(), " ", e.GetExitCode(), " ", e.GetErrorCode())
			}
			if !strings.Contains(got, want) || strings.Contains(event.String(), "PRIVATE") || event.GetTime() == nil {
				t.Fatalf("got %v, want %s", event, want)
			}
		}
	}
	expect("Watching")

	_, other := r.connect()
	r.check(other.Do(r.ctx, "list_directory", nil, nil))
	for _, c := range []struct {
		tool   string
		input  client.Input
		events []string
	}{
		{"local_exec", client.Input{"command": "echo PRIVATE; exit 3"}, []string{"CallStarted", "local_exec ENDING_COMPLETED 3"}},
		{"local_exec", client.Input{"command": "kill -KILL $$ # PRIVATE"}, []string{"CallStarted", "ENDING_SIGNALED"}},
		{"local_exec", client.Input{"command": "sleep 600 # PRIVATE", "timeout_seconds": 1}, []string{"CallStarted", "ENDING_TIMED_OUT"}},
		{"local_exec", client.Input{"command": "forbidden PRIVATE"}, []string{"local_exec ENDING_REFUSED 0 denied"}},
		{"read_output", client.Input{"call_id": "PRIVATE"}, []string{"CallStarted", "read_output ENDING_FAILED"}},
		{"PRIVATE", nil, []string{"ENDING_REFUSED 0 not_found"}},
	} {
		_, err := r.session.Call(r.ctx, c.tool, c.input)
		r.check(err)
		expect(c.events...)
	}

	setup.Capabilities = []string{"local_execution"}
	r.Set(setup)
	expect("ToolsChanged")
	if tools, err := r.session.Tools(r.ctx); err != nil || len(tools) != 2 {
		t.Errorf("the tools are %v, %v", tools, err)
	}

	r.start(r.ctx, r.session, lingering("pid"))
	r.PIDIn("pid")
	r.check(r.session.Close(r.ctx))
	expect("CallStarted", "ENDING_CANCELED")
	if event, err, more := next(); more {
		t.Errorf("after the session's end: %v, %v", event, err)
	}
}

func TestGRPCHelperIsBoundByItsCreator(t *testing.T) {
	setup := testkit.Setup{
		Capabilities: []string{"local_execution", "file_read", "search", "resource_management"},
		Policy:       testkit.AllowAll + "deny \"secrets\" {\nread = [\"**/.env\"]\nagents = [\"builder\"]\n}",
	}
	r := newGRPCRuntime(t, setup)
	r.Put(".env", "KEY=1\n")
	r.Put("notes", "plain\n")
	_, err := r.session.CreateAgent(r.ctx, "runner", "local_execution")
	wantCode(t, err, sdk.CodeDenied, "local_execution")
	_, err = r.session.CreateAgent(r.ctx, "writer", "file_write")
	wantCode(t, err, sdk.CodeNotGranted, "file_write")

	helper, err := r.session.CreateAgent(r.ctx, "reader", "file_read", "resource_management")
	r.check(err)
	read := func(name string) error { return helper.Do(r.ctx, "read_file", client.Input{"file_path": name}, nil) }
	r.check(read("notes"))
	if row := r.rows()[0]; row.Agent != "builder/reader" {
		t.Errorf("the row is %+v", row)
	}
	wantCode(t, read(".env"), sdk.CodeDenied, "secrets")
	wantCode(t, helper.Do(r.ctx, "search", client.Input{"pattern": "KEY"}, nil), sdk.CodeNotGranted, "search")
	_, err = helper.Exec(r.ctx, "cat .env")
	wantCode(t, err, sdk.CodeNotGranted, "helper")
	_, err = helper.CreateAgent(r.ctx, "wider", "search")
	wantCode(t, err, sdk.CodeNotGranted, "search")

	setup.Capabilities = []string{"resource_management"}
	r.Set(setup)
	wantCode(t, read("notes"), sdk.CodeNotGranted, "file_read")
	r.check(r.session.Close(r.ctx))
	wantCode(t, read("notes"), sdk.CodeNotFound, "no session")
}

func TestGRPCApprover(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{Policy: `default = "ask"`})
	approver, _ := r.connect()
	next, stop := iter.Pull2(approver.WatchApprovals(r.ctx))
	defer stop()
	awaitQueue := func(n int) []*errandv1.ApprovalRequest {
		t.Helper()
		for {
			queue, err, _ := next()
			r.check(err)
			if len(queue) == n {
				return queue
			}
		}
	}
	awaitQueue(0)

	wait := r.start(r.ctx, r.session, "echo hello")
	request := awaitQueue(1)[0]
	if request.GetPreview().GetBody() != "echo hello" || request.GetSession().GetId() != r.session.ID || !strings.Contains(request.GetRemembers(), "echo hello") {
		t.Errorf("the request is %v", request)
	}
	grant, err := approver.Answer(r.ctx, request.GetId(), sdk.Answer{Approve: true, Scope: sdk.ScopeAlways, Approver: "the test"})
	r.check(err)
	if command, err := wait(); err != nil || command.Stdout != "hello\n" || r.rows()[0].Approver != "the test" {
		t.Errorf("the approved call: %+v, %v, %+v", command, err, r.rows())
	}
	if check, err := r.session.Check(r.ctx, "local_exec", client.Input{"command": "echo hello"}); err != nil || !strings.Contains(check.String(), grant.GetId()) {
		t.Errorf("the check does not show the grant %v: %v, %v", grant, check, err)
	}
	if grants, err := approver.Grants(r.ctx); err != nil || len(grants) != 1 || grants[0].GetScope() != errandv1.Scope_SCOPE_ALWAYS {
		t.Errorf("the grants are %v, %v", grants, err)
	}
	r.check(approver.Revoke(r.ctx, grant.GetId()))
	wantCode(t, approver.Revoke(r.ctx, grant.GetId()), sdk.CodeNotFound, "")

	awaitQueue(0)
	ctx, cancel := context.WithCancel(r.ctx)
	wait = r.start(ctx, r.session, "echo withdrawn")
	awaitQueue(1)
	cancel()
	_, err = wait()
	wantCode(t, err, sdk.CodeUnavailable, "canceled")
	awaitQueue(0)

	_, err = r.session.Exec(r.ctx, "echo impatient", client.WithApprovalWait(0))
	wantCode(t, err, sdk.CodeApprovalRequired, "")
	wait = r.start(r.ctx, r.session, "echo patient")
	awaitQueue(2)
	r.check(approver.Close()) // and with it the lease
	_, err = wait()
	wantCode(t, err, sdk.CodeApprovalRequired, "")
	if queue, listErr := r.client.Approvals(r.ctx); listErr != nil || len(queue) != 2 || queue[0].GetId() != sdk.AsError(err).RequestID {
		t.Errorf("the queue is %v, %v", queue, listErr)
	}

	approve := func(context.Context, *errandv1.ApprovalRequest) sdk.Answer { return sdk.Answer{Approve: true} }
	if command, err := r.session.Exec(r.ctx, "echo attended", client.WithApprover(approve)); err != nil || command.Stdout != "attended\n" {
		t.Errorf("an attended call: %+v, %v", command, err)
	}
}
