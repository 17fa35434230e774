//go:build soak && linux

package soak

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"time"

	"github.com/errand/errand/internal/testkit"
)

// mix is what callers do, each with its share in a thousand. What starts a
// language server or a whole errand has a small one, or it would take most of the time.
var mix = []struct {
	share int
	do    func(*task)
}{
	{140, (*task).run}, {12, (*task).flood}, {25, (*task).abandonChildren}, {5, (*task).timeOut},
	{35, (*task).cancelCommand}, {30, (*task).runDenied}, {10, (*task).runWithApproval}, {15, (*task).useTerminal},
	{253, (*task).read}, {100, (*task).write}, {20, (*task).cancelWrite}, {90, (*task).edit}, {40, (*task).patch},
	{40, (*task).list}, {35, (*task).search}, {15, (*task).find}, {30, (*task).showSecrets},
	{30, (*task).dig}, {20, (*task).writeAndUndo}, {8, (*task).writeAsClient}, {4, (*task).readSecretAsClient},
	{35, inSandbox((*task).fetch)}, {7, inSandbox((*task).publishPort)}, {1, (*task).useLanguageServer},
}

// inSandbox has a host with no sandbox do a read instead.
func inSandbox(do func(*task)) func(*task) {
	return func(t *task) {
		if t.host.workspace.agent == sandboxedAgent {
			do(t)
		} else {
			t.read()
		}
	}
}

// task is a few calls to one host that belong together.
type task struct {
	*soak
	token string
	// dice is the task's own, so that its choices depend on the seed alone.
	dice *rand.Rand
	host *host
}

func (s *soak) newTask(h *host, number int) *task {
	return &task{soak: s, host: h, token: tokenOf(number), dice: rand.New(rand.NewPCG(s.seed, uint64(number)))}
}

func (t *task) perform() {
	roll := t.dice.IntN(1000)
	for _, kind := range mix {
		roll -= kind.share
		if roll < 0 {
			kind.do(t)
			return
		}
	}
}

// The answers that are no error codes.
const (
	answerOK        = "ok"
	answerHostEnded = "lost with their host"
	answerCanceled  = "canceled"
	// answerCutShort is for a command whose supervisor or sandbox was killed.
	answerCutShort = "cut short"
)

// result is a tool's result, with its error code or one of the answers above.
type result struct {
	testkit.Result
	answer string
}

func (r result) ok() bool { return r.answer == answerOK }

// call makes a call. Faults may keep any call from being carried out; any other
// error fails the soak unless its code is among those expected.
func (t *task) call(tool string, input testkit.Input, expected ...string) result {
	return t.callUntil(nil, tool, input, expected...)
}

// callUntil is like call, and cancels the call when cancel is closed.
func (t *task) callUntil(cancel <-chan struct{}, tool string, input testkit.Input, expected ...string) result {
	t.calls.Add(1)
	t.tally.add(tools, tool, 1)
	id, reply := t.host.request("tools/call", testkit.Input{"name": tool, "arguments": input})
	message, err := t.host.awaitUntil(cancel, reply)
	if errors.Is(err, errCanceled) { // a canceled call gets no answer
		t.tally.add(faults, "calls canceled", 1)
		t.host.cancel(id)
	}
	r, err := decode(message, err)
	if err == nil && t.host.ending.Load() {
		r = result{answer: answerHostEnded} // a host that is hung up on cuts its calls short, and answers them
	}
	if tool == "local_exec" && r.Str("status") == "signaled" && t.host.role != sheltered {
		r.answer = answerCutShort
	}
	t.tally.add(answers, r.answer, 1)
	switch {
	case err != nil:
		t.t.Errorf("%s %.200v: %v", tool, input, err)
	case r.ok():
		t.claims.add(&t.claims.finished, r.Str("call_id"))
	case !slices.Contains(append(expected, answerHostEnded, answerCanceled, answerCutShort, "unavailable", "disabled"), r.answer):
		t.t.Errorf("%s %.200v: %s: %s", tool, input, r.answer, r.Message())
	}
	return r
}

func decode(message testkit.Message, err error) (r result, _ error) {
	switch {
	case errors.Is(err, errHostEnded):
		return result{answer: answerHostEnded}, nil
	case errors.Is(err, errCanceled):
		return result{answer: answerCanceled}, nil
	case err == nil && message.Error != nil:
		err = fmt.Errorf("a protocol error: %+v", *message.Error)
	case err == nil:
		err = json.Unmarshal(message.Result, &r.Result)
	}
	switch {
	case err != nil:
		r.answer = "broken"
	case r.IsError:
		r.answer = r.Code()
	default:
		r.answer = answerOK
	}
	return r, err
}

// expect fails the soak if a call gave a result, and that is wrong.
func (t *task) expect(r result, right bool, what string) {
	if r.ok() && !right {
		t.t.Errorf("%s: want %s, got %.600v", t.token, what, r.Fields)
	}
}

// soon returns a channel that is closed at some moment in the life of a quick call.
func (t *task) soon() <-chan struct{} {
	moment := make(chan struct{})
	time.AfterFunc(time.Duration(t.dice.IntN(5000))*time.Microsecond, func() { close(moment) })
	return moment
}

// runOrKill runs a short-lived errand, and one time in eight kills it on its way.
func (t *task) runOrKill(cmd *exec.Cmd) (killed bool, err error) {
	limit := callTimeout
	doomed := t.dice.IntN(8) == 0
	if doomed {
		limit = time.Duration(t.dice.IntN(100)) * time.Millisecond
	}
	if err := cmd.Start(); err != nil {
		t.t.Error(err)
		return false, err
	}
	timer := time.AfterFunc(limit, func() { _ = cmd.Process.Kill() })
	err = cmd.Wait()
	killed = !timer.Stop()
	switch {
	case killed && doomed:
		t.tally.add(faults, "hooks and undos killed", 1)
	case killed:
		t.t.Errorf("%q was left hanging", cmd.Args)
	}
	return killed, err
}

// operate runs errand as the operator, from any goroutine. Only an exit code of
// 1 is a failure that a fault may cause, and anything else fails the soak.
func (s *soak) operate(args ...string) (stdout []byte, err error) {
	var out, stderr bytes.Buffer
	cmd := s.scratch.Command(args...)
	cmd.Stdout, cmd.Stderr = &out, &stderr
	err = cmd.Start()
	if err == nil {
		defer time.AfterFunc(callTimeout, func() { _ = cmd.Process.Kill() }).Stop()
		err = cmd.Wait()
	}
	if err == nil {
		return out.Bytes(), nil
	}
	err = fmt.Errorf("errand %q: %w: %.4000s%s", args, err, &out, &stderr)
	if cmd.ProcessState.ExitCode() != 1 {
		s.t.Error(err)
	}
	return nil, err
}
