package terminal

import (
	"context"
	"fmt"
	"strings"

	"github.com/errand/errand/sdk"
)

type listResult struct {
	Terminals []listed `json:"terminals"`
}

type listed struct {
	TerminalID string `json:"terminal_id"`
	Command    string `json:"command"`
	state
}

func listTool(all *registry) sdk.Tool[struct{}, listResult] {
	return sdk.Tool[struct{}, listResult]{
		Name:         "terminal_list",
		Title:        "List terminals",
		Description:  "List this session's terminals.",
		Capability:   capability,
		ReadOnly:     true,
		Idempotent:   true,
		RunsCommands: true,
		Plan:         planNoEffect[struct{}],
		Run: func(_ context.Context, call *sdk.Call, _ *struct{}) (listResult, error) {
			r := listResult{Terminals: []listed{}}
			for _, t := range all.of(call.Session.ID) {
				if !t.stoppedByCaller.Load() {
					r.Terminals = append(r.Terminals, listed{TerminalID: t.id, Command: t.title, state: t.state()})
				}
			}
			return r, nil
		},
	}
}

func (r *listResult) Text() string {
	if len(r.Terminals) == 0 {
		return "This session has no terminals.\n"
	}
	var b strings.Builder
	for _, t := range r.Terminals {
		fmt.Fprintf(&b, "%s %s: %q\n", t.TerminalID, t.state, t.Command)
	}
	return b.String()
}
