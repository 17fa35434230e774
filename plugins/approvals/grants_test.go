package approvals

import (
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

func TestAlwaysIsBoundToAgentAndWorkspace(t *testing.T) {
	agent, operator := pair(t)
	agent.Session.Workspace = "/caf\xe9"
	grant := operator.approve(agent.ask("a", "pending").id, sdk.ScopeAlways)
	agent.kill()
	for session, want := range map[sdk.Session]int{
		{ID: "later", Agent: "test", Workspace: "/caf\xe9"}:  1,
		{ID: "later", Agent: "other", Workspace: "/caf\xe9"}: 0,
		{ID: "later", Agent: "test", Workspace: "/caf\xe8"}:  0,
	} {
		if got := operator.grants(&session); len(got) != want {
			t.Errorf("%q has %v", session, got)
		}
	}
	if all := operator.grants(nil); len(all) != 1 || all[0].GetId() != grant.GetId() || string(all[0].GetProposal().GetData()) != "a" {
		t.Errorf("remembered: %v", all)
	}
}

func TestRevokingLeavesNothingThatRuns(t *testing.T) {
	agent, operator := pair(t)
	// Two calls with the same proposal are one grant.
	twin := agent.call("twin")
	twin.Request.Exact = agent.call("a").GetRequest().GetExact()
	operator.approve(agent.begin(twin).expect(t, "pending").id, sdk.ScopeAlways)
	revoke := &pluginv1.RevokeRequest{Id: operator.approve(agent.ask("a", "pending").id, sdk.ScopeAlways).GetId()}

	_, err := operator.approver.Revoke(t.Context(), revoke)
	operator.must(err)
	if left := operator.grants(nil); len(left) != 0 {
		t.Errorf("still remembered: %v", left)
	}
	agent.ask("a", "pending")
	agent.ask("twin", "pending")
	_, err = operator.approver.Revoke(t.Context(), revoke)
	expectCode(t, err, codes.NotFound)
}

func TestASessionGrantEndsWithItsSession(t *testing.T) {
	for name, end := range map[string]func(*host){"ended": (*host).EndSession, "killed": (*host).kill} {
		t.Run(name, func(t *testing.T) {
			agent, operator := pair(t)
			operator.approve(agent.ask("a", "pending").id, sdk.ScopeSession)
			if own, other := agent.grants(&agent.Session), operator.grants(&operator.Session); len(own) != 1 || len(other) != 0 {
				t.Fatalf("its session has %v, and another %v", own, other)
			}
			operator.ask("a", "pending")
			end(agent)
			if left := operator.grants(nil); len(left) != 0 {
				t.Errorf("still remembered: %v", left)
			}
			operator.ask("a", "pending")
		})
		t.Run(name+" before the answer", func(t *testing.T) {
			agent, operator := pair(t)
			id := agent.ask("a", "pending").id
			end(agent)
			if !operator.list()[0].GetSessionEnded() {
				t.Error("the request does not say that its session is over")
			}
			if grant := operator.approve(id, sdk.ScopeSession); grant != nil {
				t.Errorf("remembered %v", grant)
			}
			operator.ask("a", "approved")
			operator.ask("a", "pending")
		})
	}
}

func TestAGrantReleasesTheWaitersThatItCovers(t *testing.T) {
	agent, operator := pair(t)
	outside, first, second := start(t, agent.StateDir).wait("a"), agent.wait("a"), agent.wait("a")
	operator.approve(first.id, sdk.ScopeSession)
	first.expect(t, "approved")
	second.expect(t, "approved")
	outside.next()
	if outside.state != "" || outside.id == first.id {
		t.Errorf("the call of another session is %q under %s", outside.state, outside.id)
	}
}

func TestWiden(t *testing.T) {
	agent, operator := pair(t)
	grant, err := operator.answer(agent.ask("a", "pending").id, sdk.Answer{Approve: true, Scope: sdk.ScopeAlways, Widen: true})
	if err != nil || !grant.GetWidened() || string(grant.GetProposal().GetData()) != "a *" {
		t.Errorf("remembered %v, %v", grant, err)
	}
}

func TestWhatCannotBeRememberedSaysWhy(t *testing.T) {
	agent, operator := pair(t)
	for want, effect := range map[string]sdk.Effect{"leaves the sandbox": {Kind: sdk.KindEscalation}, "secret": sdk.Run("login")} {
		call := agent.call(want)
		call.Request.Exact, call.Request.Widened = nil, nil
		judged := sdk.ApprovalRequest{Effects: []sdk.Judgment{{Effect: effect, Decision: "ask"}}}
		call.Request.Effects = convert.ApprovalRequestToProto(judged).GetEffects()
		_, err := operator.answer(agent.begin(call).expect(t, "pending").id, sdk.Answer{Approve: true, Scope: sdk.ScopeAlways})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestAnAnswerThatCannotBeKeptChangesNothing(t *testing.T) {
	agent, operator := pair(t)
	narrow, forgettable := agent.call("narrow"), agent.call("forgettable")
	narrow.Request.Widened, forgettable.Request.Exact, forgettable.Request.Widened = nil, nil, nil
	for request, answer := range map[*pluginv1.AskRequest]sdk.Answer{
		agent.call("once"): {Approve: true, Widen: true},
		agent.call("note"): {Note: strings.Repeat("x", maxNote+1)},
		narrow:             {Approve: true, Scope: sdk.ScopeAlways, Widen: true},
		forgettable:        {Approve: true, Scope: sdk.ScopeAlways},
	} {
		_, err := operator.answer(agent.begin(request).expect(t, "pending").id, answer)
		expectCode(t, err, codes.InvalidArgument)
	}
	if queue, grants := operator.list(), operator.grants(nil); len(queue) != 4 || len(grants) != 0 {
		t.Errorf("%d requests and %d grants are left", len(queue), len(grants))
	}
}
