package sdk_test

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/errand/errand/sdk"
)

// A whole plugin: a setting, and a tool whose plan names the file that it writes.
func ExampleServe() {
	type settings struct {
		Signature string `json:"signature,omitempty"`
	}
	type input struct {
		Path string `json:"path" jsonschema:"the file to write"`
		Text string `json:"text"`
	}
	sdk.Serve(sdk.Plugin{
		Name:     "notes",
		Settings: settings{Signature: "an agent"},
		Tools: []sdk.AnyTool{sdk.Tool[input, struct{}]{
			Name:        "write_note",
			Description: "Write a signed note.",
			Plan: func(_ context.Context, call *sdk.Call, in *input) (sdk.Plan, error) {
				return sdk.Effects(sdk.Write(call.Path(in.Path))), nil
			},
			Run: func(_ context.Context, call *sdk.Call, in *input) (struct{}, error) {
				path, err := call.Judged(call.Path(in.Path))
				if err == nil {
					err = os.WriteFile(path, []byte(in.Text+"\n-- "+sdk.Settings[settings](call.Config).Signature), 0o644)
				}
				return struct{}{}, err
			},
		}},
	})
}

// Struct tags make the schema, and input that does not fit never reaches the tool.
func ExampleTool() {
	type input struct {
		Title    string `json:"title" jsonschema:"one line"`
		Priority string `json:"priority,omitempty" enum:"low,high"`
	}
	tool := sdk.Tool[input, struct{}]{Name: "file_ticket"}
	for _, text := range []string{`{"title": "Disk full"}`, `{"priority": "low"}`, `{"title": "Disk full", "priority": "now"}`} {
		fmt.Println(tool.Decode([]byte(text)))
	}
	// Output:
	// &{Disk full } <nil>
	// <nil> file_ticket: the field "title" is required
	// <nil> file_ticket: the field "priority" must be one of ["low" "high"], not "now"
}

// The host judges each effect alone, and the call gets the strictest answer.
func ExampleEffects() {
	sources := sdk.Read("/app/src")
	sources.Tree = true
	plan := sdk.Effects(sources, sdk.Write("/app/src.tar"), sdk.Run("git", "tag", "-m", "a release"), sdk.Unanalyzed("a hook may run"))
	for _, effect := range plan.Effects {
		fmt.Println(effect)
	}
	// Output:
	// read /app/src and all below it
	// write /app/src.tar
	// run git tag -m "a release"
	// unanalyzed: a hook may run
}

func ExampleCall_Path() {
	// A tool is handed its Call. This one stands in for it.
	call := &sdk.Call{Session: sdk.Session{Workspace: "/app"}, Config: &sdk.Config{Home: "/home/ada"}}
	for _, name := range []string{"main.go", "~/.profile", "link/../main.go"} {
		fmt.Println(filepath.ToSlash(call.Path(name)))
	}
	// Output:
	// /app/main.go
	// /home/ada/.profile
	// /app/link/../main.go
}

func ExampleAsError() {
	for _, err := range []error{
		sdk.Errorf(sdk.CodeConflict, "The ticket has changed. Read it again."),
		fmt.Errorf("notes.txt: %w", fs.ErrNotExist),
		fmt.Errorf("out of cheese"),
	} {
		fmt.Printf("%s: %s\n", sdk.AsError(err).Code, err)
	}
	// Output:
	// conflict: The ticket has changed. Read it again.
	// not_found: notes.txt: file does not exist
	// internal: out of cheese
}
