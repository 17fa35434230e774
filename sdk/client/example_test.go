//go:build unix

package client_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/client"
)

func Example() {
	ctx := context.Background()
	errand, err := client.Dial(ctx, "")
	if err != nil {
		log.Fatal(err)
	}
	defer errand.Close()
	session, err := errand.Open(ctx, client.SessionOptions{Agent: "builder"})
	if err != nil {
		log.Fatal(err)
	}

	command, err := session.Exec(ctx, "echo hello", client.WithOutput(os.Stdout, os.Stderr))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(command.Status, command.ExitCode)
	// Output:
	// hello
	// exited 0
}

// connect is how the first example starts.
func connect() (context.Context, *client.Client, *client.Session) {
	ctx := context.Background()
	errand, err := client.Dial(ctx, "")
	if err != nil {
		log.Fatal(err)
	}
	session, err := errand.Open(ctx, client.SessionOptions{})
	if err != nil {
		log.Fatal(err)
	}
	return ctx, errand, session
}

// A model's call goes in as it came, and the result goes back, refused or not.
func ExampleSession_Call() {
	ctx, errand, session := connect()
	defer errand.Close()

	result, err := session.Call(ctx, "read_file", json.RawMessage(`{"file_path": ".env"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Err.Code, result.Ran) // result.Text tells the model why
	// Output: denied false
}

func ExampleSession_Do() {
	ctx, errand, session := connect()
	defer errand.Close()

	var file struct{ Content string }
	if err := session.Do(ctx, "read_file", client.Input{"file_path": "notes.txt"}, &file); err != nil {
		log.Fatal(err)
	}
	fmt.Print(file.Content)
	// Output: Water the plants.
}

func ExampleSession_Check() {
	ctx, errand, session := connect()
	defer errand.Close()

	check, err := session.Check(ctx, "local_exec", client.Input{"command": "echo done && git push"})
	if err != nil {
		log.Fatal(err)
	}
	for _, judged := range check.GetEffects() {
		if judged.GetEffect().GetKind() == "run" {
			fmt.Println(judged.GetDecision(), judged.GetEffect().GetSummary())
		}
	}
	// Output:
	// DECISION_ALLOW run echo done
	// DECISION_ASK run git push
}

func ExampleSession_Events() {
	ctx, errand, session := connect()
	defer errand.Close()

	for event, err := range session.Events(ctx) {
		switch {
		case err != nil:
			log.Fatal(err)
		case event.GetWatching() != nil:
			go func() {
				defer session.Close(ctx)
				if _, err := session.Exec(ctx, "echo secret; exit 3"); err != nil {
					log.Fatal(err)
				}
			}()
		case event.GetCallEnded() != nil:
			ended := event.GetCallEnded()
			fmt.Println(ended.GetTool(), ended.GetEnding(), ended.GetExitCode())
		}
	}
	// Output: local_exec ENDING_COMPLETED 3
}

func ExampleSession_CreateAgent() {
	ctx, errand, session := connect()
	defer errand.Close()

	scout, err := session.CreateAgent(ctx, "scout", "search")
	if err != nil {
		log.Fatal(err)
	}
	_, err = scout.Exec(ctx, "echo hello")
	fmt.Println(scout.Agent, sdk.AsError(err).Code)
	// Output: builder/scout not_granted
}

func ExampleWithApprover() {
	ctx, errand, session := connect()
	defer errand.Close()

	askUser := func(_ context.Context, request *errandv1.ApprovalRequest) sdk.Answer {
		fmt.Printf("Allow %q?\n", request.GetPreview().GetBody())
		return sdk.Answer{Approve: false, Note: "Not on a Friday."}
	}
	_, err := session.Exec(ctx, "git push", client.WithApprover(askUser))
	fmt.Println(err)
	// Output:
	// Allow "git push"?
	// The approver denied this call, with the note: Not on a Friday.
}
