//go:build linux

package e2e

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/errand/errand/internal/testkit"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/client"
)

// lingering writes its pid to a file and stays until it is stopped.
func lingering(pidFile string) string { return "echo so far; echo $$ >" + pidFile + "; exec sleep 600" }

// grpcRuntime is a server, and a client with a session.
type grpcRuntime struct {
	*testkit.Scratch
	t       testing.TB
	ctx     context.Context
	server  *testkit.Server
	client  *client.Client
	session *client.Session
}

func newGRPCRuntime(t testing.TB, setup testkit.Setup) *grpcRuntime {
	t.Helper()
	r := &grpcRuntime{Scratch: testkit.New(t), t: t}
	r.Set(setup)
	r.server = r.Serve("--console", "off")
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithTimeout(t.Context(), 3*testkit.Timeout)
	t.Cleanup(cancel)
	r.client, r.session = r.connect()
	return r
}

func (r *grpcRuntime) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *grpcRuntime) connect() (*client.Client, *client.Session) {
	r.t.Helper()
	c, err := client.Dial(r.ctx, r.server.Socket)
	r.check(err)
	r.t.Cleanup(func() { c.Close() })
	session, err := c.Open(r.ctx, client.SessionOptions{})
	r.check(err)
	return c, session
}

// start runs a command in the background, and returns the way to wait for it.
func (r *grpcRuntime) start(ctx context.Context, session *client.Session, command string, options ...client.CallOption) func() (client.Command, error) {
	var result client.Command
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = session.Exec(ctx, command, options...)
		ended <- err
	}()
	return func() (client.Command, error) {
		err := <-ended
		return result, err
	}
}

// rawExec starts a command in a session of its own, and reads none of its stream.
func (r *grpcRuntime) rawExec(input client.Input) errandv1.Host_CallClient {
	r.t.Helper()
	encoded, err := json.Marshal(input)
	r.check(err)
	stream, err := r.client.Host().Call(r.ctx, &errandv1.CallRequest{Tool: "local_exec", Input: string(encoded), StreamOutput: true})
	r.check(err)
	return stream
}

// drain reads a call's stream to its end, and counts the output that it accounts for.
func (r *grpcRuntime) drain(stream errandv1.Host_CallClient) (result *errandv1.Result, received, skipped int64) {
	r.t.Helper()
	for {
		message, err := stream.Recv()
		if errors.Is(err, io.EOF) && result != nil {
			return result, received, skipped
		}
		r.check(err)
		result = message.GetResult()
		received += int64(len(message.GetOutput().GetData()))
		skipped += message.GetOutput().GetSkipped()
	}
}

type grpcRow struct {
	CallID                 string `json:"call_id"`
	Agent, State, Approver string
	Result                 struct{ Status string }
}

func (r *grpcRuntime) rows() (rows []grpcRow) {
	r.t.Helper()
	r.JSON(&rows, "records", "list", "--limit", "100000")
	return rows
}

func wantCode(t *testing.T, err error, code sdk.Code, phrase string) {
	t.Helper()
	if got := sdk.AsError(err); got == nil || got.Code != code || !strings.Contains(got.Message, phrase) {
		t.Errorf("got %#v, want %s with %q", got, code, phrase)
	}
}

func TestGRPCStreamsRawOutputWhileTheCommandRuns(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{})
	stdout, live := io.Pipe()
	var stderr strings.Builder
	wait := r.start(r.ctx, r.session, `printf '\xff'; until [ -e seen ]; do sleep 0.01; done; echo oops >&2; exit 3`, client.WithOutput(live, &stderr))
	first := make([]byte, 1)
	_, err := stdout.Read(first)
	r.check(err)
	r.Put("seen", "")
	command, err := wait()
	if err != nil || first[0] != 0xff || stderr.String() != "oops\n" || command.ExitCode != 3 || command.Stderr != "oops\n" {
		t.Errorf("streamed %q and %q, then %+v, %v", first, &stderr, command, err)
	}
}

func TestGRPCCheckRunsAndRecordsNothing(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{
		Capabilities: []string{"local_execution"},
		Policy:       testkit.AllowAll + "deny \"no-push\" {\nrun = [\"git push *\"]\nreason = \"Never.\"\n}",
	})
	for _, c := range []struct {
		tool, input string
		decision    errandv1.Decision
		code, says  string
	}{
		{"local_exec", `{"command": "touch made $'\\xff'"}`, errandv1.Decision_DECISION_ALLOW, "", "touch made"},
		{"local_exec", `{"command": "touch made; git push"}`, errandv1.Decision_DECISION_DENY, "", "no-push"},
		{"local_exec", `{"command": `, errandv1.Decision_DECISION_DENY, "invalid_argument", ""},
		{"read_file", `{"file_path": "a"}`, errandv1.Decision_DECISION_DENY, "not_granted", "file_read"},
		{"read_file", `{"file_path": "planned.txt"}`, errandv1.Decision_DECISION_DENY, "not_granted", "planned.txt"},
		{"nothing", ``, errandv1.Decision_DECISION_DENY, "not_found", "nothing"},
	} {
		got, err := r.session.Check(r.ctx, c.tool, json.RawMessage(c.input))
		if err != nil || got.GetDecision() != c.decision || got.GetError().GetCode() != c.code || !strings.Contains(got.String(), c.says) {
			t.Errorf("%s %s: %v, %v", c.tool, c.input, got, err)
		}
	}
	if rows, made := r.rows(), r.OK("exec", "ls"); len(rows) > 0 || made != "" {
		t.Errorf("checking left the rows %v and the files %q", rows, made)
	}
}

func TestGRPCCancelStillGivesTheResult(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{Execution: "enabled = true\nmax_concurrent_calls = 1"})
	ctx, cancel := context.WithCancel(r.ctx)
	wait := r.start(ctx, r.session, lingering("pid"))
	pid := r.PIDIn("pid")

	queued := r.rawExec(client.Input{"command": "echo ran >second"})
	first, err := queued.Recv()
	r.check(err)
	id := first.GetAccepted().GetCallId()
	cancelCall := func() bool {
		response, err := r.client.Host().Cancel(r.ctx, &errandv1.CancelRequest{CallId: id})
		r.check(err)
		return response.GetFound()
	}
	found := cancelCall()
	if result, _, _ := r.drain(queued); !found || cancelCall() || result.GetRan() || result.GetCallId() != id {
		t.Errorf("a call that waited its turn: found %v, %v", found, result)
	}

	cancel()
	if command, err := wait(); err != nil || command.Status != "canceled" || command.Stdout != "so far\n" || command.ExitCode != -1 {
		t.Errorf("a running call: %+v, %v", command, err)
	}
	if testkit.Alive(pid) || r.Get("second") != "" {
		t.Error("a canceled command lives or ran")
	}
}

func TestGRPCInputsOfEverySize(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{})
	write := func(size int) (*client.Result, error) {
		return r.session.Call(r.ctx, "write_file", json.RawMessage(`{"file_path": "big", "content": "`+strings.Repeat("x", size)+`"}`))
	}
	if result, err := write(8 << 20); err != nil || result.Err != nil || len(r.Get("big")) != 8<<20 {
		t.Fatalf("at the tool's limit: %+v, %v", result, err)
	}
	for _, size := range []int{8<<20 + 1, 64 << 20} {
		result, err := write(size)
		r.check(err)
		wantCode(t, result.Err, sdk.CodeTooLarge, "MiB")
	}
	_, err := write(128 << 20)
	wantCode(t, err, sdk.CodeTooLarge, "")
	_, err = r.session.Exec(r.ctx, "true")
	r.check(err)
}

func TestGRPCOutputThatWaitsForItsReaderStaysAsPrinted(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{})
	stream := r.rawExec(client.Input{"command": "seq 1000000 | tee printed"})
	testkit.Eventually(t, "the command has ended", func() bool {
		rows := r.rows()
		return len(rows) == 1 && rows[0].State == "finished"
	})
	rest := r.Get("printed")
	for rest != "" {
		message, err := stream.Recv()
		r.check(err)
		output := message.GetOutput()
		var found bool
		rest, found = strings.CutPrefix(rest[output.GetSkipped():], string(output.GetData()))
		if !found {
			t.Fatalf("got %.40q, want %.40q", output.GetData(), rest)
		}
	}
}

func TestGRPCStalledReaderHoldsNothingUp(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{Execution: "enabled = true\nmax_concurrent_calls = 1"})
	stalled := r.rawExec(client.Input{"command": "echo $$ >pid; head -c 30000000 /dev/zero; sleep 600", "timeout_seconds": 1})
	flooded := r.rawExec(client.Input{"command": "head -c 30000000 /dev/zero"})
	testkit.Eventually(t, "both rows are closed", func() bool {
		rows := r.rows()
		return len(rows) == 2 && rows[0].State == "finished" && rows[1].State == "finished"
	})
	_, err := r.session.Exec(r.ctx, "true") // on the same connection, and in need of the only turn
	r.check(err)

	if result, _, _ := r.drain(stalled); !strings.Contains(result.GetJson(), `"timed_out"`) {
		t.Errorf("the command did not time out: %.200s", result.GetJson())
	}
	if _, received, skipped := r.drain(flooded); received+skipped != 30000000 || received > 4<<20 {
		t.Errorf("%d bytes were kept for the reader and %d skipped", received, skipped)
	}
}

func TestGRPCSessionsThatCannotBeHad(t *testing.T) {
	r := newGRPCRuntime(t, testkit.Setup{})
	_, err := r.client.Open(r.ctx, client.SessionOptions{Agent: "bilder"})
	wantCode(t, err, sdk.CodeNotGranted, "builder")
	_, err = r.client.Open(r.ctx, client.SessionOptions{Workspace: r.Path("absent")})
	wantCode(t, err, sdk.CodeNotFound, "absent")
	_, err = r.client.Host().OpenSession(r.ctx, &errandv1.OpenSessionRequest{Options: &errandv1.SessionOptions{Workspace: "work"}})
	if status.Code(err) != codes.InvalidArgument {
		t.Errorf("a relative workspace: %v", err)
	}
	r.session.ID = ""
	_, err = r.session.Exec(r.ctx, "true")
	wantCode(t, err, sdk.CodeNotFound, "no session")
	_, err = client.Dial(r.ctx, r.Path("absent.sock"))
	wantCode(t, err, sdk.CodeUnavailable, "errand serve")
}
