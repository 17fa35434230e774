package approvals

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/testkit"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, Main) }

// host is one process of the plugin, with one session.
type host struct {
	*plugintest.Plugin
	t        testing.TB
	approver pluginv1.ApproverClient
}

func start(t testing.TB, stateDir string) *host {
	t.Helper()
	p := plugintest.Start(t, plugintest.Options{StateDir: stateDir})
	p.Session.Workspace = "/work"
	return &host{Plugin: p, t: t, approver: pluginv1.NewApproverClient(p.Conn.GRPC())}
}

// pair returns an agent's host and an operator's, on one state folder.
func pair(t *testing.T) (agent, operator *host) {
	t.Helper()
	t.Parallel()
	agent = start(t, t.TempDir())
	return agent, start(t, agent.StateDir)
}

func (h *host) kill() {
	h.t.Helper()
	process, err := os.FindProcess(h.Conn.PID())
	h.must(err)
	h.must(process.Kill())
	<-h.Conn.Done()
}

func (h *host) must(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// call describes a call, whose name is also its fingerprint.
func (h *host) call(name string) *pluginv1.AskRequest {
	now := time.Now()
	return &pluginv1.AskRequest{Request: convert.ApprovalRequestToProto(sdk.ApprovalRequest{
		Fingerprint: name, SessionID: h.Session.ID, Agent: h.Session.Agent, Workspace: h.Session.Workspace,
		Tool: "local_exec", Input: []byte("{}"), Created: now, Expires: now.Add(time.Hour),
		Exact:   &sdk.Proposal{Description: "exactly " + name, Data: []byte(name)},
		Widened: &sdk.Proposal{Description: "more than " + name, Data: []byte(name + " *")},
	})}
}

// asking is an Ask in progress.
type asking struct {
	stream pluginv1.Approver_AskClient
	cancel func()
	// id is the last that the plugin gave.
	id      string
	state   string
	outcome *pluginv1.Outcome
	err     error
}

// begin asks, and returns once the request has an id.
func (h *host) begin(request *pluginv1.AskRequest) *asking {
	ctx, cancel := context.WithTimeout(h.t.Context(), testkit.Timeout)
	a := &asking{cancel: cancel}
	a.stream, a.err = h.approver.Ask(ctx, request)
	if a.err == nil {
		a.next()
	}
	return a
}

func (a *asking) next() {
	response, err := a.stream.Recv()
	switch {
	case errors.Is(err, io.EOF):
		a.state = "pending"
	case err != nil:
		a.err = err
	case response.GetOutcome() != nil:
		a.outcome = response.GetOutcome()
		a.state = sdk.OutcomeState(a.outcome.GetState()).String()
	default:
		a.id = response.GetAccepted().GetId()
	}
}

func (a *asking) finish() *asking {
	for a.state == "" && a.err == nil {
		a.next()
	}
	return a
}

func (a *asking) expect(t testing.TB, state string) *asking {
	t.Helper()
	a.finish()
	if a.state != state {
		t.Fatalf("the call is %q (error: %v), want %s", a.state, a.err, state)
	}
	return a
}

// ask makes a call that must end in the given state.
func (h *host) ask(name, state string) *asking {
	h.t.Helper()
	return h.begin(h.call(name)).expect(h.t, state)
}

// wait makes a call that waits whether or not anyone is attached.
func (h *host) wait(name string) *asking {
	request := h.call(name)
	request.Attended = true
	return h.begin(request)
}

func (h *host) answer(id string, answer sdk.Answer) (*pluginv1.Grant, error) {
	response, err := h.approver.Answer(h.t.Context(), convert.AnswerToProto(answer, id))
	return response.GetGrant(), err
}

func (h *host) approve(id string, scope sdk.Scope) *pluginv1.Grant {
	h.t.Helper()
	grant, err := h.answer(id, sdk.Answer{Approve: true, Scope: scope, Approver: "operator"})
	h.must(err)
	return grant
}

func (h *host) deny(id, note string) {
	h.t.Helper()
	_, err := h.answer(id, sdk.Answer{Note: note})
	h.must(err)
}

func (h *host) list() []*pluginv1.ApprovalRequest {
	h.t.Helper()
	response, err := h.approver.List(h.t.Context(), &pluginv1.ListRequest{})
	h.must(err)
	return response.GetRequests()
}

func (h *host) awaitEmpty() {
	h.t.Helper()
	testkit.Eventually(h.t, "the queue is empty", func() bool { return len(h.list()) == 0 })
}

func (h *host) grants(session *sdk.Session) []*pluginv1.Grant {
	h.t.Helper()
	request := &pluginv1.GrantsRequest{}
	if session != nil {
		request.Session = &pluginv1.Session{Id: session.ID, Agent: session.Agent, Workspace: []byte(session.Workspace)}
	}
	response, err := h.approver.Grants(h.t.Context(), request)
	h.must(err)
	return response.GetGrants()
}

// attach returns once the host holds a lease, which it renews if asked to.
func (h *host) attach(renew bool) (pluginv1.Approver_WatchClient, context.CancelFunc) {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(h.t.Context(), testkit.Timeout)
	stream, err := h.approver.Watch(ctx)
	h.must(err)
	_, err = stream.Recv()
	h.must(err)
	if renew {
		go func() {
			for stream.Send(&pluginv1.WatchRequest{}) == nil {
				time.Sleep(200 * time.Millisecond)
			}
		}()
	}
	return stream, cancel
}

func expectCode(t *testing.T, err error, want codes.Code) {
	t.Helper()
	if status.Code(err) != want {
		t.Errorf("got %v, want %v", err, want)
	}
}
