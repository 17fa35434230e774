package shell

import (
	"context"
	"io"
	"time"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

type input struct {
	Command        string   `json:"command"`
	Directory      string   `json:"directory,omitempty" jsonschema:"Default: the workspace"`
	TimeoutSeconds float64  `json:"timeout_seconds,omitempty" jsonschema:"Can only shorten the operator's limit"`
	Connect        []string `json:"connect,omitempty" jsonschema:"Hosts to ask for, as in blocked_hosts"`
	Unsandboxed    bool     `json:"unsandboxed,omitempty" jsonschema:"Ask to run outside the sandbox, after it blocked the command"`
	Justification  string   `json:"justification,omitempty" jsonschema:"Why, for the approver"`

	// planned passes from Plan to Run.
	planned *command.Planned
}

func localExec(runner *command.Runner) sdk.Tool[input, result] {
	return sdk.Tool[input, result]{
		Name:  "local_exec",
		Title: "Run a command",
		Description: "Run a Bash command on the user's machine and return its output and exit code. " +
			"Each call is a fresh shell with no stdin or terminal: cd and variables do not carry over. " +
			"All that it starts is stopped when it ends. Use terminal_start for servers. " +
			"If your client gives up on a call, read_output with call_id \"last\" has its output.",
		Capability:   "local_execution",
		OpenWorld:    true,
		RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *input) (_ sdk.Plan, err error) {
			if in.TimeoutSeconds < 0 {
				return sdk.Plan{}, sdk.Errorf(sdk.CodeInvalidArgument, "timeout_seconds must be more than 0; leave it out for the operator's limit")
			}
			request := command.Request{Command: in.Command, Directory: in.Directory, Connect: in.Connect, Unsandboxed: in.Unsandboxed, Justification: in.Justification}
			in.planned, err = runner.Plan(ctx, call, request)
			if err != nil {
				return sdk.Plan{}, err
			}
			return in.planned.Plan, nil
		},
		Run: func(ctx context.Context, call *sdk.Call, in *input) (result, error) {
			return run(ctx, runner, call, in)
		},
	}
}

// notFoundSearchBytes is how much of the output is searched for "command not found".
const notFoundSearchBytes = 4 << 10

// run runs the planned command. Its output goes to the host as it comes, and a
// cleaned excerpt into the result.
func run(ctx context.Context, runner *command.Runner, call *sdk.Call, in *input) (result, error) {
	job, err := in.planned.Job(call)
	if err != nil {
		return result{}, err
	}
	job.Timeout = in.timeout(call.Execution.Timeout)
	output := transcript.NewCapture(call.Execution.OutputBytes)
	began := time.Now()
	outcome, err := job.Pool.Run(ctx, &job.Command, io.MultiWriter(&output.Stdout, call.Stdout()), io.MultiWriter(&output.Stderr, call.Stderr()))
	if err != nil {
		return result{}, executor.StartError(err)
	}
	r := newResult(call, outcome, time.Since(began), output)
	r.Sandbox = command.DescribeSandbox(call, job)
	cleaned := output.Cleaned(call)
	stdout, stderr, _ := cleaned.Within(notFoundSearchBytes)
	r.notFound = runner.ExplainNotFound(ctx, call.Config, stderr+"\n"+stdout)
	r.addOutput(call, job, outcome, cleaned)
	return r, nil
}

// timeout is the shorter of the caller's and the operator's, or zero for none.
func (in *input) timeout(limit time.Duration) time.Duration {
	const century = 100 * 365 * 24 * time.Hour // not far beyond, a Duration overflows
	if in.TimeoutSeconds == 0 || in.TimeoutSeconds > century.Seconds() {
		return limit
	}
	asked := max(time.Duration(in.TimeoutSeconds*float64(time.Second)), time.Millisecond)
	if limit > 0 {
		return min(asked, limit)
	}
	return asked
}
