// Command memo is a plugin whose preview has a format of its own.
package main

import (
	"context"

	"github.com/errand/errand/sdk"
)

type memo struct {
	Text string `json:"text"`
}

func main() {
	sdk.Serve(sdk.Plugin{Name: "memo", Tools: []sdk.AnyTool{sdk.Tool[memo, memo]{
		Name: "memo", Description: "Repeat a text.",
		Plan: func(_ context.Context, _ *sdk.Call, in *memo) (sdk.Plan, error) {
			return sdk.Plan{Preview: sdk.Preview{Body: in.Text, Format: "plain text"}}, nil
		},
		Run: func(_ context.Context, _ *sdk.Call, in *memo) (memo, error) { return *in, nil },
	}}})
}
