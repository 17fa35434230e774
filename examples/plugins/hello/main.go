// Command hello is the smallest plugin. Build it as errand-plugin-hello.
package main

import (
	"context"

	"github.com/errand/errand/sdk"
)

type input struct {
	Name string `json:"name"`
}

type output struct {
	Greeting string `json:"greeting"`
}

func main() {
	sdk.Serve(sdk.Plugin{Name: "hello", Tools: []sdk.AnyTool{sdk.Tool[input, output]{
		Name: "hello", Description: "Greet someone by name.",
		Run: func(_ context.Context, _ *sdk.Call, in *input) (output, error) {
			return output{Greeting: "Hello, " + in.Name + "!"}, nil
		},
	}}})
}
