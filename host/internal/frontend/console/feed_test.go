//go:build unix

package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// openFeed returns a function that reads the feed until a snapshot meets a condition.
func (f *fixture) openFeed() (await func(func(snapshot) bool) snapshot, closeFeed func()) {
	request, err := http.NewRequestWithContext(f.t.Context(), http.MethodGet, f.origin+"/api/feed", nil)
	must(f.t, err)
	request.Header = f.header
	response, err := (&http.Client{Timeout: 5 * testkit.Timeout}).Do(request) //nolint:bodyclose // closeFeed does
	must(f.t, err)
	lines := json.NewDecoder(response.Body)
	return func(wanted func(snapshot) bool) snapshot {
		for {
			var n snapshot
			must(f.t, lines.Decode(&n))
			if wanted(n) {
				return n
			}
		}
	}, func() { response.Body.Close() }
}

func TestACallWaitsThroughAReloadButNotForAClosedConsole(t *testing.T) {
	// The test's own host finds no plugins beside its executable.
	f := start(t, testkit.Setup{Policy: `default = "ask"`, Extra: fmt.Sprintf(
		"approvals { wait_seconds = 300 }\nplugin \"approvals\" { directory = %q }", testkit.BinDir(t))})
	f.server.linger = 10 * testkit.Timeout
	agent := f.MCP()
	oneWaits := func(n snapshot) bool { return len(n.Requests) == 1 }

	await, closeFeed := f.openFeed()
	before := await(func(n snapshot) bool { return n.Problem == "" })
	closeFeed()
	call := agent.Start("local_exec", testkit.Input{"command": "uname # " + strings.Repeat("long ", 1000)})
	testkit.Eventually(t, "the request", func() bool {
		queue, _ := f.server.host.Approvals().List(t.Context())
		return len(queue) == 1
	})
	await, closeFeed = f.openFeed()
	defer closeFeed()
	request := await(oneWaits).Requests[0]
	if !strings.HasPrefix(request.Summary, "uname") || len(request.Summary) > 200 {
		t.Errorf("the summary is %q", request.Summary)
	}
	if r := f.post("/api/requests/"+request.ID, testkit.Input{"approve": true}); r.status != http.StatusOK {
		t.Fatalf("approving gave %+v", r)
	}
	if result := agent.Finish(call); result.Code() != "" {
		t.Errorf("the approved call gave %v", result.Fields)
	}
	await(func(n snapshot) bool { return len(n.Requests) == 0 && n.RecordRevision != before.RecordRevision })

	call = agent.Start("local_exec", testkit.Input{"command": "uname -m"})
	await(oneWaits)
	f.server.Close()
	if result := agent.Finish(call); result.Code() != "approval_required" {
		t.Errorf("with the console closed, the call gave %v", result.Fields)
	}
}
