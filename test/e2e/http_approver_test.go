//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

func TestTheHTTPApproverTakesTheRole(t *testing.T) {
	// The endpoint replies with what the command would echo, or never.
	requests, hungUp := make(chan sdk.ApprovalRequest, 16), make(chan struct{}, 16)
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request sdk.ApprovalRequest
		if body, err := io.ReadAll(r.Body); err != nil || json.Unmarshal(body, &request) != nil {
			t.Errorf("the endpoint got %s, %v", body, err)
		}
		requests <- request
		switch word := strings.Fields(request.Preview.Body)[1]; word {
		case "fail":
			http.Error(w, `{"decision": "approve"}`, http.StatusInternalServerError)
		case "hang":
			<-r.Context().Done()
			hungUp <- struct{}{}
		default:
			fmt.Fprintf(w, `{"decision": %q, "approver": "the endpoint", "note": "its note"}`, word)
		}
	}))
	t.Cleanup(endpoint.Close)
	dir := testkit.BuildPlugin(t, "http-approver", "./examples/plugins/http-approver")
	blocks := func(approvals string) string {
		return fmt.Sprintf("plugin \"http-approver\" {\ndirectory = %q\nsettings = { url = %q }\n}\napprovals {\nplugin = \"http-approver\"\n%s\n}",
			dir, endpoint.URL, approvals)
	}
	s := askingScratch(t, blocks(""))
	host := s.MCP()
	call := func(word string) testkit.Result {
		return host.Call("local_exec", testkit.Input{"command": "echo " + word + " >>runs"})
	}

	approved, seen := call("approve"), <-requests
	asks := func(j sdk.Judgment) bool { return j.Decision == "ask" && j.Effect.Kind == sdk.KindWrite && j.Why != "" }
	if approved.IsError || seen.Agent != "builder" || seen.Tool != "local_exec" || !slices.ContainsFunc(seen.Effects, asks) {
		t.Errorf("the endpoint saw %+v, and the call gave %v", seen, approved.Fields)
	}
	if row := s.OK("records", "show", approved.Str("call_id"), "--json"); !strings.Contains(row, "the endpoint") {
		t.Errorf("the record names no approver: %s", row)
	}

	first, again := call("pending"), call("pending")
	seen = <-requests
	if first.Code() != "approval_required" || again.RequestID() == "" || seen.Fingerprint != (<-requests).Fingerprint {
		t.Errorf("a pending call gave %v, and then %v", first.Fields, again.Fields)
	}
	for word, want := range map[string][2]string{
		"deny": {"denied", "its note"}, "maybe": {"unavailable", "maybe"}, "fail": {"unavailable", "500"},
	} {
		if result := call(word); result.Code() != want[0] || !strings.Contains(result.Message(), want[1]) {
			t.Errorf("%s gave %v", word, result.Fields)
		}
		<-requests
	}

	hanging := host.Start("local_exec", testkit.Input{"command": "echo hang >>runs"})
	<-requests
	host.Cancel(hanging)
	<-hungUp
	for setting, want := range map[string]string{"wait_seconds = 1": "approval_required", "timeout_seconds = 1": "denied"} {
		s.Set(testkit.Setup{Policy: `default = "ask"`, Extra: blocks(setting)})
		if result := call("hang"); result.Code() != want {
			t.Errorf("with %s, the call gave %v", setting, result.Fields)
		}
	}

	if got := s.Get("runs"); got != "approve\n" {
		t.Errorf("runs holds %q", got)
	}
	if list := s.Run("approvals", "list"); list.Code == 0 || !strings.Contains(list.Stderr, "keeps no queue") {
		t.Errorf("approvals list gave %+v", list)
	}
}
