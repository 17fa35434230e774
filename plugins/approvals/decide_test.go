package approvals

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/errand/errand/sdk"
)

func TestAnApprovalRunsTheSameCallOnce(t *testing.T) {
	agent, operator := pair(t)
	id := agent.ask("a", "pending").id
	if again := operator.ask("a", "pending").id; again != id {
		t.Errorf("the same call made the request %s beside %s", again, id)
	}
	operator.approve(id, sdk.ScopeOnce)
	_, err := operator.answer(id, sdk.Answer{})
	expectCode(t, err, codes.FailedPrecondition)

	other := agent.ask("b", "pending").id
	if got := agent.ask("a", "approved"); got.id != id || got.outcome.GetApprover() != "operator" {
		t.Errorf("approved as %s: %v", got.id, got.outcome)
	}
	next := agent.ask("a", "pending").id
	if queue := operator.list(); next == id || len(queue) != 2 || queue[0].GetId() != next || queue[1].GetId() != other {
		t.Errorf("the queue is %v, want %s and then %s", queue, next, other)
	}
}

func TestHostsThatRaceTakeAnApprovalOnce(t *testing.T) {
	agent, operator := pair(t)
	hosts := []*host{agent, operator, start(t, agent.StateDir), start(t, agent.StateDir)}
	for round := range 10 {
		name := fmt.Sprint("call ", round)
		operator.approve(agent.ask(name, "pending").id, sdk.ScopeOnce)
		calls := make([]*asking, 2*len(hosts))
		var racing sync.WaitGroup
		for i := range calls {
			h := hosts[i%len(hosts)]
			racing.Go(func() { calls[i] = h.begin(h.call(name)).finish() })
		}
		racing.Wait()
		states := map[string]int{}
		for _, call := range calls {
			states[call.state]++
		}
		if states["approved"] != 1 || states["pending"] != len(calls)-1 {
			t.Fatalf("round %d: %v", round, states)
		}
	}
}

func TestOneOfTwoWaitersRunsAndTheOtherAsksAgain(t *testing.T) {
	agent, operator := pair(t)
	first, second := agent.wait("a"), start(t, agent.StateDir).wait("a")
	id := first.id
	if second.id != id {
		t.Fatalf("two requests: %s and %s", id, second.id)
	}
	operator.approve(id, sdk.ScopeOnce)
	first.expect(t, "approved")
	second.next()
	if second.id == id || second.state != "" {
		t.Fatalf("the second call is %q under %s", second.state, second.id)
	}
	operator.deny(second.id, "")
	second.expect(t, "denied")
	agent.ask("a", "pending")
}

func TestADenialReachesTheRetryOnce(t *testing.T) {
	agent, operator := pair(t)
	operator.deny(agent.ask("a", "pending").id, "use the staging branch")
	if note := agent.ask("a", "denied").outcome.GetNote(); note != "use the staging branch" {
		t.Errorf("the note is %q", note)
	}
	agent.ask("a", "pending")
}

func TestADenialReachesEveryWaiterAndNoLaterCall(t *testing.T) {
	agent, operator := pair(t)
	waiting := []*asking{agent.wait("a"), operator.wait("a")}
	operator.deny(waiting[0].id, "no")
	for _, call := range waiting {
		if note := call.expect(t, "denied").outcome.GetNote(); note != "no" {
			t.Errorf("the note is %q", note)
		}
	}
	agent.ask("a", "pending")
}

func TestALateAnswerRunsNothing(t *testing.T) {
	for name, end := range map[string]func(*host, *asking){
		"canceled": func(_ *host, call *asking) { call.cancel() },
		"killed":   func(h *host, _ *asking) { h.kill() },
	} {
		t.Run(name, func(t *testing.T) {
			agent, operator := pair(t)
			agent.ask("a", "pending") // being parked once does not keep it
			call := agent.wait("a")
			end(agent, call)
			// The answer may come before the plugin hears of the cancellation.
			_, _ = operator.answer(call.id, sdk.Answer{Approve: true})
			operator.awaitEmpty()
			operator.ask("a", "pending")
		})
		t.Run(name+" and unanswered", func(t *testing.T) {
			agent, operator := pair(t)
			call := agent.wait("a")
			end(agent, call)
			operator.awaitEmpty()
			_, err := operator.answer(call.id, sdk.Answer{Approve: true})
			expectCode(t, err, codes.NotFound)
		})
	}
}

func TestCancelingLeavesTheRequestToOtherWaiters(t *testing.T) {
	agent, operator := pair(t)
	gone, stays := agent.wait("a"), operator.wait("a")
	gone.cancel()
	agent.Conn.Close()
	operator.approve(stays.id, sdk.ScopeOnce)
	stays.expect(t, "approved")
}

func TestAWaitThatEndsLeavesTheRequest(t *testing.T) {
	agent, operator := pair(t)
	request := agent.call("a")
	request.Attended, request.WaitMs = true, new(int64(50))
	id := agent.begin(request).expect(t, "pending").id
	agent.kill()
	operator.approve(id, sdk.ScopeOnce)
	operator.ask("a", "approved")
}

func TestAWaitingCallExpires(t *testing.T) {
	agent, operator := pair(t)
	request := agent.call("a")
	request.Attended, request.Request.ExpiresMs = true, request.GetRequest().GetCreatedMs()+100
	call := agent.begin(request).expect(t, "expired")
	_, err := operator.answer(call.id, sdk.Answer{Approve: true})
	expectCode(t, err, codes.NotFound)
}

func TestParkedRequestsAndAnswersExpire(t *testing.T) {
	agent, operator := pair(t)
	request := agent.call("a")
	request.Request.ExpiresMs = request.GetRequest().GetCreatedMs() + 100
	agent.begin(request).expect(t, "pending")
	operator.awaitEmpty()

	// An answer is kept for as long as its request was to wait: here, for no time.
	request = agent.call("b")
	request.Request.CreatedMs = request.GetRequest().GetExpiresMs()
	operator.approve(agent.begin(request).expect(t, "pending").id, sdk.ScopeOnce)
	agent.ask("b", "pending")
}

func TestOneAgentCannotFillTheQueue(t *testing.T) {
	agent, other := pair(t)
	var id string
	for i := range maxPerAgent {
		id = agent.ask(fmt.Sprint(i), "pending").id
	}
	err := agent.begin(agent.call("one more")).finish().err
	expectCode(t, err, codes.Unknown)
	if !strings.Contains(fmt.Sprint(err), "the queue is full") {
		t.Errorf("the error is %v", err)
	}
	agent.ask("0", "pending") // joining takes no room
	other.Session.Agent = "other"
	other.ask("another agent's", "pending")
	other.deny(id, "")
	agent.ask("one more", "pending")
}
