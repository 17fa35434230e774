//go:build interop && unix

// Package interop drives errand with clients and plugins that others wrote, or
// that are in other languages. `make test-interop` installs them and runs it.
package interop

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// grpcurl knows the protocol only from the server's reflection.
type grpcurl struct {
	t      *testing.T
	socket string
}

func (g grpcurl) command(method, request string) *exec.Cmd {
	args := []string{"-plaintext", "-max-time", "120"}
	if request != "" {
		args = append(args, "-d", request)
	}
	return exec.CommandContext(g.t.Context(), filepath.Join(testkit.Root(), ".build/tools/grpcurl"), append(args, "unix://"+g.socket, method)...)
}

// expect makes a request, whose output must hold each phrase.
func (g grpcurl) expect(method, request string, phrases ...string) {
	g.t.Helper()
	output, err := g.command(method, request).CombinedOutput()
	for _, phrase := range phrases {
		if !strings.Contains(string(output), phrase) {
			g.t.Errorf("%s %s lacks %q: %v\n%s", method, request, phrase, err, output)
		}
	}
}

type grpcurlMessage struct {
	Watching  struct{ ID string }
	Accepted  struct{ CallID string }
	CallEnded struct{ Ending string }
	Result    struct{ JSON string }
	Requests  []struct{ ID string }
}

// stream starts a request. next returns its next message that is wanted.
func (g grpcurl) stream(method, request string) (next func(wanted func(grpcurlMessage) bool) grpcurlMessage, kill func()) {
	cmd := g.command(method, request)
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		g.t.Fatalf("%v; `make test-interop` installs what this needs", err)
	}
	g.t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context kills it
	decoder := json.NewDecoder(stdout)
	return func(wanted func(grpcurlMessage) bool) grpcurlMessage {
		g.t.Helper()
		for {
			var message grpcurlMessage
			if err := decoder.Decode(&message); err != nil {
				g.t.Fatalf("%s: %v", method, err)
			} else if wanted(message) {
				return message
			}
		}
	}, func() { _ = cmd.Process.Kill() }
}

func TestGrpcurl(t *testing.T) {
	s := testkit.New(t)
	s.Set(testkit.Setup{Policy: testkit.AllowAll + `
		ask "careful" { run = ["touch *"] }
		deny "no-push" { run = ["git push *"] }`})
	g := grpcurl{t, s.Serve("--console", "off").Socket}
	const host = "errand.v1.Host/"
	first := func(grpcurlMessage) bool { return true }
	result := func(m grpcurlMessage) bool { return m.Result.JSON != "" }

	g.expect("list", "", "errand.v1.Host", "grpc.health.v1.Health")
	g.expect("describe", "", "rpc Call", "rpc WatchApprovals")
	g.expect("grpc.health.v1.Health/Check", `{"service": "errand.v1.Host"}`, `"SERVING"`)
	g.expect(host+"ListTools", `{"new_session": {"agent": "builder"}}`, `"local_exec"`, `"inputSchema"`)
	g.expect(host+"Check", `{"tool": "local_exec", "input": "{\"command\": \"git push\"}"}`, "DECISION_DENY", `"no-push"`)
	g.expect(host+"Call", `{"tool": "local_exec", "input": "{\"command\": \"echo hi\"}", "stream_output": true}`, `"aGkK"`, `\"stdout\":\"hi\\n\"`)
	g.expect(host+"Call", `{"tool": "local_exec", "input": "{\"command\": \"git push\"}"}`, `"code": "denied"`)
	g.expect(host+"Call", `{"session_id": "", "tool": "list_directory"}`, "NotFound", `"code": "not_found"`)

	// One grpcurl holds a session open for the others, and one is the approver.
	events, killOwner := g.stream(host+"WatchSession", "{}")
	id := events(first).Watching.ID
	queue, _ := g.stream(host+"WatchApprovals", "{}")
	queue(first)
	call, _ := g.stream(host+"Call", `{"session_id": "`+id+`", "tool": "local_exec", "input": "{\"command\": \"touch made; echo $$ >first; sleep 600\"}"}`)
	request := queue(func(m grpcurlMessage) bool { return len(m.Requests) > 0 }).Requests[0]
	g.expect(host+"Answer", `{"request_id": "`+request.ID+`", "approve": true, "scope": "SCOPE_SESSION"}`, "touch made")
	s.PIDIn("first")
	g.expect(host+"Cancel", `{"call_id": "`+call(first).Accepted.CallID+`"}`, `"found": true`)
	if got := call(result).Result.JSON; !strings.Contains(got, `"canceled"`) {
		t.Errorf("the canceled call gave %s", got)
	}
	if got := events(func(m grpcurlMessage) bool { return m.CallEnded.Ending != "" }); got.CallEnded.Ending != "ENDING_CANCELED" {
		t.Errorf("its event is %+v", got)
	}

	call, _ = g.stream(host+"Call", `{"session_id": "`+id+`", "tool": "local_exec", "input": "{\"command\": \"echo $$ >second; sleep 600\"}"}`)
	s.PIDIn("second")
	killOwner()
	if got := call(result).Result.JSON; !strings.Contains(got, `"canceled"`) {
		t.Errorf("when its session's owner died, the call gave %s", got)
	}
}
