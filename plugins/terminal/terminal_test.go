//go:build unix

package terminal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, Main) }

type fields = map[string]any

// user works one terminal.
type user struct {
	*plugintest.Plugin
	t  *testing.T
	id string
}

func open(t *testing.T, p *plugintest.Plugin, command string) user {
	t.Helper()
	var r startResult
	p.Call("terminal_start", fields{"command": command}).Decode(&r)
	return user{Plugin: p, t: t, id: r.TerminalID}
}

func (u user) call(tool string, input fields) plugintest.Result {
	input["terminal_id"] = u.id
	return u.Call(tool, input)
}

func (u user) read(until string) (r readResult) {
	u.t.Helper()
	u.call("terminal_read", fields{"until": until, "wait_seconds": 60}).Decode(&r)
	return r
}

// expect returns the output up to a match.
func (u user) expect(until string) string {
	u.t.Helper()
	r := u.read(until)
	if !*r.Matched {
		u.t.Fatalf("waiting for %q: %s", until, r.Text())
	}
	return r.Output
}

// finish returns the rest of the output, when the command has ended.
func (u user) finish() readResult { return u.read(`\bnever\b`) }

func (u user) send(input string) {
	u.t.Helper()
	u.call("terminal_write", fields{"input": input}).Decode(new(writeResult))
}

// pids returns the numbers on the line that ends with "ready".
func (u user) pids() (pids []int) {
	for word := range strings.FieldsSeq(u.expect("ready$")) {
		if pid, err := strconv.Atoi(word); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func list(p *plugintest.Plugin) []listed {
	var r listResult
	p.Call("terminal_list", fields{}).Decode(&r)
	return r.Terminals
}

func wantGone(t *testing.T, pids []int) {
	t.Helper()
	if len(pids) == 0 || slices.ContainsFunc(pids, func(pid int) bool { return !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) }) {
		t.Errorf("not all of %v are gone", pids)
	}
}

func wantRefusal(t *testing.T, got plugintest.Result, code sdk.Code, part string) {
	t.Helper()
	if got.Code() != code || !strings.Contains(got.Err.Message, part) {
		t.Errorf("want %s about %q, got %s: %v %s", code, part, got.Code(), got.Err, got.Output)
	}
}

func TestDialogue(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{Environment: sdk.Environment{Set: map[string]string{"GREETING": "hello"}}})
	u := open(t, p, `printf '\033[1mname? \033[0m'; read -r name </dev/tty; echo "$GREETING $name from $PWD"; exit 3`)
	if got := u.expect(`name\? $`); got != "name? " {
		t.Errorf("the prompt is %q", got)
	}
	if got := list(p); len(got) != 1 || !got[0].Running || got[0].TerminalID != u.id {
		t.Errorf("the list is %+v", got)
	}
	u.send("wörld\n")
	if r := u.finish(); r.Output != "wörld\nhello wörld from "+p.Workspace+"\n" || r.Running || *r.ExitCode != 3 || *r.Matched {
		t.Errorf("got %s", r.Text())
	}
	if r := u.finish(); r.Output != "" || *r.ExitCode != 3 {
		t.Errorf("a second read gave %s", r.Text())
	}
	wantRefusal(t, u.call("terminal_write", fields{"input": "x"}), sdk.CodeConflict, "exited with code 3")
}

func TestSizeAndDirectory(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	var r startResult
	p.Call("terminal_start", fields{"command": "stty size; pwd", "cols": 100, "rows": 7, "directory": "~"}).Decode(&r)
	if got := (user{p, t, r.TerminalID}).finish().Output; got != "7 100\n"+p.Home+"\n" {
		t.Errorf("got %q", got)
	}
	long := open(t, p, "stty size; wc -c <<'E'\n"+strings.Repeat("x", 200_000)+"\nE")
	if got := strings.Fields(long.finish().Output); !slices.Equal(got, []string{"40", "120", "200001"}) {
		t.Errorf("got %q", got)
	}
}

func TestWaiting(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{Execution: sdk.Execution{Timeout: time.Millisecond}})
	u := open(t, p, `stty -echo; echo ready; read -r; printf 'a\303'; read -r; printf '\251\033[3'; read -r; echo 1mb; exec cat`)
	u.expect("ready\n")
	var r readResult
	for _, input := range []fields{{}, {"wait_seconds": 0.05}, {"until": "x", "wait_seconds": 0}} {
		u.call("terminal_read", input).Decode(&r)
		if r.Output != "" || !r.Running || r.ExitCode != nil {
			t.Errorf("%v gave %s", input, r.Text())
		}
	}
	// No read splits a character or an escape sequence.
	for _, want := range []string{"a", "é", "b\n"} {
		u.send("\n")
		u.call("terminal_read", fields{"wait_seconds": 60}).Decode(&r)
		if r.Output != want {
			t.Errorf("want %q, got %q", want, r.Output)
		}
	}

	u.send("kept\n")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	p.CallContext(ctx, "terminal_read", fields{"terminal_id": u.id, "until": "never", "wait_seconds": 60})
	u.expect("kept")
	u.send("\x03")
	r = u.finish()
	if r.Signal != "SIGINT" || r.ExitCode != nil {
		t.Errorf("Ctrl-C gave %s", r.Text())
	}
}

func TestFloodIsBoundedAndCounted(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{Execution: sdk.Execution{OutputBytes: 1000}})
	r := open(t, p, "echo first; head -c 3000000 /dev/zero | tr '\\0' x; echo; echo last").finish()
	marker := "\n[... " + strconv.FormatInt(r.DroppedBytes, 10) + " bytes omitted ...]\n"
	if len(r.Output) > 1000 || !strings.HasPrefix(r.Output, "first\n") || !strings.HasSuffix(r.Output, "\nlast\n") ||
		!strings.Contains(r.Output, marker) || int64(len(r.Output)-len(marker))+r.DroppedBytes != 3_000_012 {
		t.Errorf("got %s", r.Text())
	}
}

func TestStopEndsTheWholeTree(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, "PS1= bash --norc -i")
	u.send("nohup sleep 600 >/dev/null 2>&1 & echo $$ $! rea''dy\n")
	pids := u.pids()
	var r stopResult
	for range 2 {
		u.call("terminal_stop", fields{}).Decode(&r)
		if r.Running || r.StoppedProcesses == 0 {
			t.Errorf("got %s", r.Text())
		}
	}
	wantGone(t, pids[len(pids)-2:])
	if len(list(p)) != 0 || u.finish().Running {
		t.Errorf("after the stop, the list is %+v", list(p))
	}
}

func TestTerminalsBelongToTheirSession(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	other := *p
	other.Session.ID = "other"
	const command = "sleep 600 & echo $$ $! ready; cat"
	ours, theirs := open(t, p, command), open(t, &other, command)
	ourPIDs, theirPIDs := ours.pids(), theirs.pids()

	intruder := user{p, t, theirs.id}
	for tool, input := range map[string]fields{"terminal_read": {}, "terminal_write": {"input": "x"}, "terminal_stop": {}} {
		wantRefusal(t, intruder.call(tool, input), sdk.CodeNotFound, theirs.id)
	}
	p.EndSession()
	wantGone(t, ourPIDs)
	if got := list(&other); len(list(p)) != 0 || len(got) != 1 || !got[0].Running {
		t.Errorf("the other session has %+v", got)
	}
	p.Conn.Close()
	wantGone(t, theirPIDs)
}

func TestNumberIsBounded(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	for range maxEnded + 3 {
		open(t, p, "true").finish()
	}
	var last user
	for range maxRunning {
		last = open(t, p, "cat")
	}
	if got := len(list(p)); got != maxEnded+maxRunning {
		t.Errorf("%d terminals are listed", got)
	}
	wantRefusal(t, p.Call("terminal_start", fields{"command": "cat"}), sdk.CodeTooLarge, "terminal_stop")
	last.call("terminal_stop", fields{})
	open(t, p, "cat")
}

func TestTheLastToEndIsTheLastForgotten(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	server := open(t, p, "read -r; exit 3")
	for range maxEnded {
		open(t, p, "true").finish()
	}
	server.send("\n")
	server.finish()
	open(t, p, "true")
	if r := server.finish(); *r.ExitCode != 3 {
		t.Errorf("got %s", r.Text())
	}
}

func TestPlans(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{Environment: sdk.Environment{ShellSettings: json.RawMessage(`{"wrappers":["inside _"]}`)}})
	plan, err := p.Plan("terminal_start", fields{"command": "inside box make serve"})
	if err != nil || !slices.ContainsFunc(plan.Effects, func(e sdk.Effect) bool { return e.String() == "run make serve" }) {
		t.Errorf("the start's plan is %+v, %v", plan, err)
	}
	id := open(t, p, "cat").id
	plan, err = p.Plan("terminal_write", fields{"terminal_id": id, "input": "rm x\n"})
	if err != nil || len(plan.Effects) != 1 || plan.Effects[0].Kind != sdk.KindUse || plan.Sandboxed || plan.Preview.Body != "rm x\n" || !strings.Contains(plan.Preview.Title, "cat") {
		t.Errorf("the write's plan is %+v, %v", plan, err)
	}
	for tool, input := range map[string]fields{"terminal_read": {"terminal_id": id}, "terminal_stop": {"terminal_id": id}, "terminal_list": {}} {
		if plan, err := p.Plan(tool, input); err != nil || !plan.NoEffect {
			t.Errorf("the plan of %s is %+v, %v", tool, plan, err)
		}
	}
}

func TestAWriteSaysHowMuchWasTyped(t *testing.T) {
	t.Parallel()
	u := open(t, plugintest.Start(t, plugintest.Options{}), "cat")
	for input, want := range map[string]string{"y": "Typed 1 byte.", "no": "Typed 2 bytes."} {
		if got := u.call("terminal_write", fields{"input": input}).Text; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, "cat")
	wantRefusal(t, p.Call("terminal_start", fields{"command": " "}), sdk.CodeInvalidArgument, "blank")
	wantRefusal(t, p.Call("terminal_start", fields{"command": "cat", "cols": -1}), sdk.CodeInvalidArgument, "cols")
	wantRefusal(t, p.Call("terminal_start", fields{"command": "cat", "directory": "gone"}), sdk.CodeNotFound, "gone")
	wantRefusal(t, u.call("terminal_read", fields{"until": "("}), sdk.CodeInvalidArgument, "regular expression")
	wantRefusal(t, u.call("terminal_read", fields{"wait_seconds": -1}), sdk.CodeInvalidArgument, "wait_seconds")
	wantRefusal(t, u.call("terminal_write", fields{"input": ""}), sdk.CodeInvalidArgument, "empty")
	wantRefusal(t, u.call("terminal_write", fields{"input": strings.Repeat("\n", maxInput+1)}), sdk.CodeTooLarge, "1 MiB")
	wantRefusal(t, u.call("terminal_write", fields{"input": strings.Repeat("x", 5000) + "\n"}), sdk.CodeTooLarge, "nothing was typed")
	if got := list(p); len(got) != 1 {
		t.Errorf("the list is %+v", got)
	}
}

func TestALineTypedInPartsIsNeverCut(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, "stty -echo; echo ready; head -n 1 | wc -c")
	u.expect("ready")
	u.send(strings.Repeat("x", maxLine-1))
	wantRefusal(t, u.call("terminal_write", fields{"input": "xx\n"}), sdk.CodeTooLarge, "nothing was typed")
	u.send("x\n")
	u.expect(strconv.Itoa(maxLine + 1))
}

func TestLongInputArrivesWhole(t *testing.T) {
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, "stty raw -echo; echo ready; head -c 300000 | wc -c")
	u.expect("ready")
	u.send(strings.Repeat("x", 300_000))
	u.expect("300000")
}

func TestProgramThatDoesNotRead(t *testing.T) {
	testkit.SkipIfShort(t, "it waits out a real time limit")
	t.Parallel()
	p := plugintest.Start(t, plugintest.Options{})
	u := open(t, p, "stty raw -echo; echo ready; sleep 600")
	u.expect("ready")
	wantRefusal(t, u.call("terminal_write", fields{"input": strings.Repeat("x", maxInput)}), sdk.CodeUnavailable, "not reading")
}
