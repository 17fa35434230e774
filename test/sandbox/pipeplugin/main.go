// Command pipeplugin is a third party's plugin for the tests. Its tool pipes a script into sh.
package main

import (
	"bufio"
	"context"
	"io"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

type input struct {
	Script string `json:"script"`
	// Background returns after the first line of output, and leaves the shell running.
	Background bool `json:"background,omitempty"`
}

type result struct {
	Stdout   string `json:"stdout"`
	Code     int    `json:"code"`
	TimedOut bool   `json:"timed_out"`
}

func (in *input) command() process.Command {
	return process.Command{Program: "sh", Env: []string{"OWN=own"}, Background: in.Background}
}

func main() {
	runner := process.NewRunner()
	tool := sdk.Tool[input, result]{
		Name: "pipe", Description: "Pipe a script into sh.", Capability: "local_execution", RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, in *input) (sdk.Plan, error) {
			return runner.Plan(ctx, call, in.command())
		},
		Run: func(ctx context.Context, call *sdk.Call, in *input) (result, error) {
			p, err := runner.Start(ctx, call, in.command())
			if err != nil {
				return result{}, err
			}
			if _, err := io.WriteString(p.Stdin, in.Script+"\n"); err != nil {
				return result{}, err
			}
			if in.Background {
				line, err := bufio.NewReader(p.Stdout).ReadString('\n')
				return result{Stdout: line}, err
			}
			defer p.Close()
			p.Stdin.Close()
			stdout, err := io.ReadAll(p.Stdout)
			exit := p.Wait()
			return result{Stdout: string(stdout), Code: exit.Code, TimedOut: exit.TimedOut}, err
		},
	}
	sdk.Serve(sdk.Plugin{Name: "pipe", Tools: []sdk.AnyTool{tool}, EndSession: runner.EndSession, Close: runner.Close})
}
