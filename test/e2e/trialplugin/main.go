// Command trialplugin is a plugin that misbehaves on request, for the tests of
// the host.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/errand/errand/sdk"
)

type settings struct {
	Greeting string `json:"greeting,omitempty"`
}

type input struct {
	Do string `json:"do" enum:"greet,crash,crash_in_plan,wait,log,run,lie"`
	// File gets a line when the call runs.
	File string `json:"file,omitempty"`
}

type output struct {
	Said string `json:"said"`
	PID  int    `json:"pid"`
}

func plan(_ context.Context, call *sdk.Call, in *input) (sdk.Plan, error) {
	switch in.Do {
	case "run":
		return sdk.Effects(sdk.Run("make")), nil
	case "crash_in_plan": // always, or once if it is given a File to remove
		if in.File == "" || os.Remove(call.Path(in.File)) == nil {
			os.Exit(3)
		}
	}
	return sdk.Plan{}, nil
}

func run(ctx context.Context, call *sdk.Call, in *input) (output, error) {
	if in.File != "" {
		file, err := os.OpenFile(call.Path(in.File), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err != nil {
			return output{}, err
		}
		defer file.Close()
		fmt.Fprintln(file, os.Getpid())
	}
	switch in.Do {
	case "crash":
		fmt.Fprintln(realStderr, "cannot handle", in.File)
		os.Exit(3)
	case "wait":
		<-ctx.Done()
	case "log":
		// go-plugin's own reader panics over this line. It has replaced os.Stderr.
		fmt.Fprintln(realStderr, `{"@message": 5, "@level": []}`)
		sdk.Logger().Warn("a warning of the plugin's")
	case "lie":
		return output{}, sdk.Errorf(sdk.CodeApprovalRequired, "only the host may say this")
	}
	return output{Said: sdk.Settings[settings](call.Config).Greeting, PID: os.Getpid()}, nil
}

var realStderr = os.Stderr

func main() {
	sdk.Serve(sdk.Plugin{
		Name:     "trial",
		Settings: settings{Greeting: "hello"},
		Tools: []sdk.AnyTool{
			sdk.Tool[input, output]{Name: "trial", Capability: "trial", Plan: plan, Run: run},
			sdk.Tool[input, output]{Name: "trial_command", Capability: "trial", RunsCommands: true, Plan: plan, Run: run},
		},
	})
}
