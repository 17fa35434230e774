package terminal

import (
	"cmp"
	"context"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/plugins/internal/command"
	"github.com/errand/errand/sdk"
)

const defaultCols, defaultRows = 120, 40

// terminalType is what the screen emulates. Full-screen programs refuse to run under
// the TERM=dumb of other commands.
const terminalType = "xterm-256color"

type startInput struct {
	Command   string   `json:"command"`
	Directory string   `json:"directory,omitempty"`
	Connect   []string `json:"connect,omitempty" jsonschema:"Hosts to ask for, as in blocked_hosts"`
	Cols      int      `json:"cols,omitempty" minimum:"1" maximum:"9999"`
	Rows      int      `json:"rows,omitempty" minimum:"1" maximum:"9999"`

	planned *command.Planned
}

type startResult struct {
	TerminalID string `json:"terminal_id"`
	Sandbox    string `json:"sandbox,omitempty"`

	// brief is for a model that reads only the text, and leaves out the sandbox.
	brief bool
}

func startTool(runner *command.Runner, all *registry) sdk.Tool[startInput, startResult] {
	return sdk.Tool[startInput, startResult]{
		Name:  "terminal_start",
		Title: "Start a terminal",
		Description: "Start a Bash command on a terminal and leave it running: a server, watcher or REPL. " +
			"It runs until it exits, terminal_stop or the end of the session. Keep servers in the foreground.",
		Capability:   capability,
		OpenWorld:    true,
		RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *startInput) (_ sdk.Plan, err error) {
			in.planned, err = runner.Plan(ctx, call, command.Request{Command: in.Command, Directory: in.Directory, Connect: in.Connect})
			if err != nil {
				return sdk.Plan{}, err
			}
			in.planned.Plan.Background = true
			return in.planned.Plan, nil
		},
		Run: func(ctx context.Context, call *sdk.Call, in *startInput) (startResult, error) {
			job, err := in.planned.Job(call)
			if err != nil {
				return startResult{}, err
			}
			if _, set := call.Config.Environment.Set["TERM"]; !set {
				// On an xterm, Python's REPL would add its own indentation to what is typed.
				job.Env = executor.WithVariables(job.Env, []string{"TERM=" + terminalType, "PYTHON_BASIC_REPL=1"})
			}
			t := newTerminal(call, in.Command)
			if err := all.add(t); err != nil {
				return startResult{}, err
			}
			err = t.start(job, cmp.Or(in.Cols, defaultCols), cmp.Or(in.Rows, defaultRows))
			// A caller that has canceled will not learn the ID, and could never stop the terminal.
			if err == nil {
				err = canceled(ctx)
			}
			if err != nil {
				all.end(func(other *terminal) bool { return other == t })
				return startResult{}, err
			}
			all.background.assign(t, call.ID)
			return startResult{TerminalID: t.id, Sandbox: command.DescribeSandbox(call, job), brief: call.TextOnly}, nil
		},
	}
}

func canceled(ctx context.Context) error {
	if ctx.Err() == nil {
		return nil
	}
	return sdk.Errorf(sdk.CodeUnavailable, "the call was canceled")
}

func (r *startResult) Text() string {
	text := "Started terminal " + r.TerminalID + ". Call terminal_read for its output.\n"
	if r.Sandbox != "" && !r.brief {
		text += "Sandbox: " + r.Sandbox + "\n"
	}
	return text
}
