package shell

import (
	"cmp"
	"fmt"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

type result struct {
	Status           supervisor.Status `json:"status" enum:"exited,signaled,timed_out,canceled"`
	ExitCode         *int              `json:"exit_code"`
	Signal           *string           `json:"signal"`
	DurationMS       int64             `json:"duration_ms"`
	StdoutBytes      int64             `json:"stdout_bytes"`
	StderrBytes      int64             `json:"stderr_bytes"`
	Truncated        bool              `json:"truncated"`
	StoppedProcesses int               `json:"stopped_processes"`
	// Sandbox says what was enforced, when the operator has switched one on.
	Sandbox string `json:"sandbox,omitempty"`
	// Notes say what a model should know or do next. They are in the JSON
	// because some clients show a model nothing else, and before the output
	// because some keep only the start.
	Notes  []string `json:"notes,omitempty"`
	Stdout string   `json:"stdout"`
	Stderr string   `json:"stderr"`

	// notFound explains a "command not found" for an alias or function of the user's shell.
	notFound string
	// brief is for a model that reads only the text. It leaves out the duration,
	// headings that are not needed, and the sandbox unless blamesSandbox is set.
	brief bool
	// blamesSandbox says that a note names the sandbox as a possible cause of an error.
	blamesSandbox bool
}

func newResult(call *sdk.Call, outcome supervisor.Outcome, took time.Duration, output *transcript.Capture) result {
	r := result{
		Status: outcome.Status, DurationMS: took.Milliseconds(), StoppedProcesses: outcome.Stopped,
		StdoutBytes: output.Stdout.Size(), StderrBytes: output.Stderr.Size(),
		brief: call.TextOnly,
	}
	if outcome.Status == supervisor.Exited {
		r.ExitCode = &outcome.ExitCode
	}
	if outcome.Signal != "" {
		r.Signal = &outcome.Signal
	}
	return r
}

// addOutput fills in as much output as the operator's budget and the client's
// limit allow, and the notes, which depend on it.
func (r *result) addOutput(call *sdk.Call, job *executor.Job, outcome supervisor.Outcome, output transcript.Cleaned) {
	fitsWith := func(budget int) bool {
		r.Stdout, r.Stderr, r.Truncated = output.Within(budget)
		r.Notes = nil
		r.addNotes(call, job, outcome)
		return call.Overflow(r) == 0
	}
	budget := call.Execution.OutputBytes
	if call.ResultBytes > 0 {
		budget = min(budget, call.ResultBytes)
	}
	if fitsWith(budget) {
		return
	}
	// In JSON a byte of output takes from one to six, so the budget is searched for.
	tooLarge := sort.Search(budget, func(budget int) bool { return !fitsWith(budget) })
	fitsWith(max(0, tooLarge-1))
}

// addNotes tells the model what happened besides the output, and what to do next.
func (r *result) addNotes(call *sdk.Call, job *executor.Job, outcome supervisor.Outcome) {
	note := func(format string, args ...any) { r.Notes = append(r.Notes, fmt.Sprintf(format, args...)) }
	withTerminal := func(advice string) string {
		if call.Offers("terminal_start") {
			return advice
		}
		return ""
	}
	if r.Status == supervisor.TimedOut {
		note("The command was stopped at its time limit of %v. Split the work%s.", job.Timeout, withTerminal(", or run it with terminal_start"))
	}
	if r.notFound != "" {
		note("%s", r.notFound)
	}
	if outcome.Lost {
		note("The errand process that supervised the command was killed, so the command was killed too.")
	}
	if r.StoppedProcesses > 0 && r.Status == supervisor.Exited {
		note("errand stopped %s that the command left running: nothing outlives a call, and nothing crashed.%s",
			processes(r.StoppedProcesses), withTerminal(" To keep a server or watcher running, use terminal_start."))
	} else if r.StoppedProcesses > 0 {
		note("errand also stopped %s that the command had started.", processes(r.StoppedProcesses))
	}
	if outcome.Survivors > 0 {
		note("errand could not stop %s, which may belong to another user or be stuck in the kernel. Tell the operator.", processes(outcome.Survivors))
	}
	if job.Sandbox != nil {
		explanation := r.explainSandbox(call.Execution.Sandbox)
		r.blamesSandbox = explanation != ""
		if r.blamesSandbox {
			note("%s To leave the sandbox, call with unsandboxed: true and a justification, which asks the operator.", explanation)
		}
	}
	if strings.ContainsRune(r.Stdout, utf8.RuneError) {
		note("stdout shows U+FFFD where it was not UTF-8. Pipe text in another encoding through iconv, and binary data through base64.")
	}
	if r.Truncated {
		note("The output was truncated: stdout had %d bytes and stderr %d. Call read_output with call_id %q for more.", r.StdoutBytes, r.StderrBytes, call.ID)
	}
}

// explainSandbox says how the sandbox may have stopped the command, or returns "".
func (r *result) explainSandbox(box *sdk.Sandbox) string {
	if r.Signal != nil && *r.Signal == "SIGSYS" {
		return command.Explain(box, "Bad system call")
	}
	return cmp.Or(command.Explain(box, r.Stderr), command.Explain(box, r.Stdout))
}

func processes(n int) string {
	if n == 1 {
		return "1 process"
	}
	return fmt.Sprintf("%d processes", n)
}

// Text puts how the command ended first, where its output cannot imitate it.
func (r *result) Text() string {
	var b strings.Builder
	switch r.Status {
	case supervisor.Exited:
		fmt.Fprintf(&b, "Exit code %d", *r.ExitCode)
	case supervisor.Signaled:
		fmt.Fprintf(&b, "Killed by signal %s", *r.Signal)
	case supervisor.TimedOut:
		b.WriteString("Timed out")
	case supervisor.Canceled:
		b.WriteString("Canceled")
	}
	if !r.brief {
		fmt.Fprintf(&b, " after %d ms", r.DurationMS)
	}
	b.WriteByte('.')
	if r.Stdout == "" && r.Stderr == "" {
		b.WriteString(" No output.")
	}
	b.WriteByte('\n')
	if r.Sandbox != "" && (!r.brief || r.blamesSandbox) {
		b.WriteString("Sandbox: " + r.Sandbox + "\n")
	}
	for _, note := range r.Notes {
		b.WriteString(note + "\n")
	}
	if r.brief && r.Stderr == "" && len(r.Notes) == 0 {
		return b.String() + r.Stdout
	}
	for _, stream := range [][2]string{{"stdout", r.Stdout}, {"stderr", r.Stderr}} {
		name, text := stream[0], stream[1]
		if text != "" {
			b.WriteString("--- " + name + " ---\n")
			b.WriteString(text)
			if !strings.HasSuffix(text, "\n") {
				b.WriteByte('\n')
			}
		}
	}
	return b.String()
}
