//go:build soak && linux

package soak

import (
	"fmt"
	"strings"

	"github.com/errand/errand/internal/testkit"
)

// forever outlasts any wait, so that a command which is not stopped is seen.
const forever = "sleep 3600"

const asks = "approval_required"

func (t *task) command(rest string) testkit.Input {
	return testkit.Input{"command": t.ledger.command(t.token, rest)}
}

// exec runs a command that ends by itself.
func (t *task) exec(rest string, expected ...string) result {
	r := t.call("local_exec", t.command(rest), expected...)
	if r.ok() {
		t.claims.add(&t.claims.done, t.token)
	}
	return r
}

func (t *task) run() {
	code := t.dice.IntN(3)
	r := t.exec(fmt.Sprintf("echo out %s; echo err >&2; exit %d", t.token, code))
	t.expect(r, r.Fields["exit_code"] == float64(code) && r.Str("stdout") == "out "+t.token+"\n" && r.Str("stderr") == "err\n",
		"the command's own output and code")
}

// flood prints more than a result holds, and more than the record keeps in its database.
func (t *task) flood() {
	r := t.exec("seq 20000")
	t.expect(r, r.Fields["truncated"] == true && strings.HasPrefix(r.Str("stdout"), "1\n2\n") && strings.HasSuffix(r.Str("stdout"), "\n20000\n"),
		"both ends of the output")
	if r.ok() {
		// On a full disk the record drops output, but it never has other output in its place.
		kept := t.call("read_output", testkit.Input{"call_id": r.Str("call_id"), "limit": 6})
		t.expect(kept, kept.Fields["offset"] != 0.0 || strings.HasPrefix("1\n2\n3\n", kept.Str("content")), "the start of the output")
	}
}

func (t *task) abandonChildren() {
	r := t.exec(fmt.Sprintf("setsid %s & (%[1]s &)", forever))
	stopped, _ := r.Fields["stopped_processes"].(float64)
	t.expect(r, stopped >= 2, "two processes stopped")
}

func (t *task) timeOut() {
	input := t.command(forever)
	input["timeout_seconds"] = 0.05
	r := t.call("local_exec", input)
	t.expect(r, r.Str("status") == "timed_out", "a time-out")
}

// cancelCommand cancels a command once it runs, or anywhere on its way there.
func (t *task) cancelCommand() {
	moment := t.soon()
	if t.dice.IntN(2) == 0 {
		moment = t.ledger.watch(t.token)
	}
	r := t.callUntil(moment, "local_exec", t.command(fmt.Sprintf("setsid %s & %[1]s", forever)))
	t.expect(r, false, "no answer to a canceled command")
}

func (t *task) runDenied() {
	t.claims.add(&t.claims.refused, t.token)
	t.expect(t.exec(deniedProgram, "denied"), false, "a refusal")
}

// runWithApproval has a command approved once: by the client's form if it shows
// any, or else by the operator, after which two calls race for that one approval.
func (t *task) runWithApproval() {
	first := t.exec(askedProgram, asks)
	if first.answer != asks {
		return
	}
	if t.host.showsForms || t.dice.IntN(4) == 0 {
		_, _ = t.operate("approvals", "deny", first.RequestID()) // a fault may keep it from that
		if !t.host.showsForms {
			t.claims.add(&t.claims.refused, t.token)
			t.exec(askedProgram, asks, "denied")
		}
		return
	}
	if _, err := t.operate("approvals", "approve", first.RequestID()); err == nil {
		t.tally.add(audited, "approvals raced for", 1)
	}
	rival := make(chan result)
	go func() { rival <- t.exec(askedProgram, asks) }()
	for _, r := range []result{t.exec(askedProgram, asks), <-rival} {
		if r.answer == asks {
			_, _ = t.operate("approvals", "deny", r.RequestID()) // to keep the queue short
		}
	}
}

// useTerminal talks to a program. The terminal is lost if its plugin is killed,
// and may be left for the audit to stop if commands are switched off.
func (t *task) useTerminal() {
	const lost, ended = "not_found", "conflict"
	started := t.call("terminal_start", t.command(fmt.Sprintf(`setsid %s & while read -r line; do echo "got $line."; done`, forever)), "too_large")
	if !started.ok() {
		return
	}
	id := started.Str("terminal_id")
	if t.call("terminal_write", testkit.Input{"terminal_id": id, "input": id + "\n"}, lost, ended).ok() {
		r := t.call("terminal_read", testkit.Input{"terminal_id": id, "until": `got \S+\.`, "wait_seconds": callTimeout.Seconds() / 2}, lost)
		t.expect(r, strings.Contains(r.Str("output"), "got "+id+".") || r.Fields["running"] == false, "the program's answer")
	}
	r := t.call("terminal_stop", testkit.Input{"terminal_id": id}, lost)
	t.expect(r, r.Fields["running"] == false, "a stopped terminal")
}

// stopTerminals stops what faults kept useTerminal from stopping.
func (t *task) stopTerminals() result {
	listing := t.call("terminal_list", testkit.Input{})
	terminals, _ := listing.Fields["terminals"].([]any)
	for _, terminal := range terminals {
		if fields := terminal.(map[string]any); fields["running"] == true {
			if r := t.call("terminal_stop", testkit.Input{"terminal_id": fields["terminal_id"]}, "not_found"); !r.ok() {
				return r
			}
		}
	}
	return listing
}
