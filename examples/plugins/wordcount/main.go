// Command wordcount is a plugin whose tool reads a file. It knows nothing of
// policy: its plan names the file, and so the operator's rules about that file
// hold. Build it as errand-plugin-wordcount.
package main

import (
	"bufio"
	"context"
	"os"

	"github.com/errand/errand/sdk"
)

type input struct {
	Path string `json:"path" jsonschema:"the file"`
}

type output struct {
	Words int `json:"words"`
}

func main() {
	sdk.Serve(sdk.Plugin{Name: "wordcount", Version: "1.0.0", Tools: []sdk.AnyTool{sdk.Tool[input, output]{
		Name: "count_words", Description: "Count the words in a text file.", ReadOnly: true, Plan: plan, Run: run,
	}}})
}

func plan(_ context.Context, call *sdk.Call, in *input) (sdk.Plan, error) {
	return sdk.Effects(sdk.Read(call.Path(in.Path))), nil
}

func run(ctx context.Context, call *sdk.Call, in *input) (out output, err error) {
	path, err := call.Judged(call.Path(in.Path))
	if err != nil {
		return out, err
	}
	file, err := os.Open(path)
	if err != nil {
		return out, err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })() // a canceled call stops reading

	words := bufio.NewScanner(file)
	words.Split(bufio.ScanWords)
	for words.Scan() {
		out.Words++
	}
	return out, words.Err()
}
