package process_test

import (
	"context"
	"io"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

// This plugin has a tool that sorts text with the program sort.
func Example() {
	type text struct {
		Text string `json:"text"`
	}
	runner := process.NewRunner()
	command := process.Command{Program: "sort"}
	tool := sdk.Tool[text, text]{
		Name: "sort_lines", Description: "Sort lines of text.", Capability: "sorting", RunsCommands: true,
		Plan: func(ctx context.Context, call *sdk.Call, _ *text) (sdk.Plan, error) {
			return runner.Plan(ctx, call, command)
		},
		Run: func(ctx context.Context, call *sdk.Call, in *text) (text, error) {
			p, err := runner.Start(ctx, call, command)
			if err != nil {
				return text{}, err
			}
			defer p.Close()
			go func() {
				defer p.Stdin.Close()
				_, _ = io.WriteString(p.Stdin, in.Text)
			}()
			go func() { _, _ = io.Copy(io.Discard, p.Stderr) }()
			sorted, err := io.ReadAll(p.Stdout)
			if exit := p.Wait(); exit.Code != 0 {
				return text{}, sdk.Errorf(sdk.CodeUnavailable, "sort ended with code %d", exit.Code)
			}
			return text{Text: string(sorted)}, err
		},
	}
	sdk.Serve(sdk.Plugin{Name: "sorter", Tools: []sdk.AnyTool{tool}, EndSession: runner.EndSession, Close: runner.Close})
}
