package terminal

import (
	"context"

	"github.com/errand/errand/sdk"
)

type stopInput struct {
	TerminalID string `json:"terminal_id"`
}

type stopResult struct {
	state
}

func stopTool(all *registry) sdk.Tool[stopInput, stopResult] {
	return sdk.Tool[stopInput, stopResult]{
		Name:         "terminal_stop",
		Title:        "Stop a terminal",
		Description:  "Stop a terminal's command and all that it started.",
		Capability:   capability,
		Idempotent:   true,
		RunsCommands: true,
		Plan:         planNoEffect[stopInput],
		Run: func(_ context.Context, call *sdk.Call, in *stopInput) (stopResult, error) {
			t, err := all.find(call, in.TerminalID)
			if err != nil {
				return stopResult{}, err
			}
			t.stop()
			<-t.ended
			t.stoppedByCaller.Store(true)
			return stopResult{t.state()}, nil
		},
	}
}

func (r *stopResult) Text() string {
	return "The command " + r.String() + ". terminal_read has any output not yet read.\n"
}
