package client

import (
	"context"
	"encoding/json"
	"time"
	"unicode/utf8"

	"github.com/errand/errand/internal/plainjson"
	errandv1 "github.com/errand/errand/proto/errand/v1"
	"github.com/errand/errand/sdk"
)

// cancelTimeout is how long the result of a canceled call is waited for.
const cancelTimeout = 30 * time.Second

// Input is a convenient form of a tool's input.
type Input = map[string]any

// Result is how a call ended. Give a model JSON or Text; each is complete.
type Result struct {
	CallID string
	// JSON is an object with call_id, and either the tool's fields or error.
	JSON   json.RawMessage
	Text   string
	Images []sdk.Image
	// Err is why the call could not be carried out, or nil. It is nil for a
	// command that fails or times out.
	Err *sdk.Error
	// Ran says that the call got past the policy, though it may have failed since.
	Ran bool
	// Skipped counts the bytes that the writers of [WithOutput] were too slow for.
	Skipped int64
}

// Call calls a tool. input is anything that encodes as a JSON object; pass a
// model's own text as a [json.RawMessage].
//
// When ctx ends the call is stopped, and Call still returns its result, with a
// command's output so far.
func (s *Session) Call(ctx context.Context, tool string, input any, options ...CallOption) (*Result, error) {
	encoded, err := encode(input)
	if err != nil {
		return nil, err
	}
	c := &call{client: s.client, request: &errandv1.CallRequest{Session: &errandv1.CallRequest_SessionId{SessionId: s.ID}, Tool: tool, Input: encoded}}
	for _, option := range options {
		option(c)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return c.run(ctx)
}

// Do is [Session.Call] for a program rather than a model. It decodes the result
// into out, unless that is nil, and returns [Result.Err] as the error.
func (s *Session) Do(ctx context.Context, tool string, input, out any, options ...CallOption) error {
	result, err := s.Call(ctx, tool, input, options...)
	switch {
	case err != nil:
		return err
	case result.Err != nil:
		return result.Err
	case out != nil:
		if err := json.Unmarshal(result.JSON, out); err != nil {
			return sdk.Errorf(sdk.CodeInvalidArgument, "%s ran, but its result does not fit: %v", tool, err)
		}
	}
	return nil
}

// Command is the result of `local_exec`.
type Command struct {
	CallID string `json:"call_id"`
	// Status is "exited", "signaled", "timed_out" or "canceled".
	Status string `json:"status"`
	// ExitCode is -1 unless the command exited.
	ExitCode int    `json:"exit_code"`
	Signal   string `json:"signal"`
	Stdout   string `json:"stdout"`
	Stderr   string `json:"stderr"`
	// Truncated says that the middle of the output is left out. `read_output` has it.
	Truncated bool `json:"truncated"`
}

// Exec runs a command in the workspace, by [Session.Do].
func (s *Session) Exec(ctx context.Context, command string, options ...CallOption) (Command, error) {
	out := Command{ExitCode: -1}
	err := s.Do(ctx, "local_exec", Input{"command": command}, &out, options...)
	return out, err
}

// encode passes raw JSON on unchecked, so that a model's slip gets a result that
// the model can read.
func encode(input any) (string, error) {
	switch input := input.(type) {
	case nil:
		return "", nil
	case json.RawMessage:
		if !utf8.Valid(input) {
			return "", sdk.Errorf(sdk.CodeInvalidArgument, "the input is not UTF-8")
		}
		return string(input), nil
	}
	encoded, err := plainjson.Marshal(input)
	if err != nil {
		return "", sdk.Errorf(sdk.CodeInvalidArgument, "the input is not JSON: %v", err)
	}
	return string(encoded), nil
}

// run follows the call's stream, which outlasts ctx so as to bring the result.
func (c *call) run(ctx context.Context) (*Result, error) {
	streaming, hangUp := context.WithCancelCause(context.WithoutCancel(ctx))
	defer hangUp(nil)
	accepted := make(chan string, 1)
	defer context.AfterFunc(ctx, func() {
		defer time.AfterFunc(cancelTimeout, func() { hangUp(ctx.Err()) }).Stop()
		select {
		case id := <-accepted:
			if _, err := c.client.host.Cancel(streaming, &errandv1.CancelRequest{CallId: id}); err != nil {
				hangUp(ctx.Err())
			}
			<-streaming.Done()
		case <-streaming.Done():
		}
	})()

	var skipped int64
	dismiss := func() {}
	defer func() { dismiss() }()
	stream, err := c.client.host.Call(streaming, c.request)
	for err == nil {
		var response *errandv1.CallResponse
		response, err = stream.Recv()
		switch message := response.GetMessage().(type) {
		case *errandv1.CallResponse_Accepted:
			accepted <- message.Accepted.GetCallId()
		case *errandv1.CallResponse_Waiting:
			dismiss()
			dismiss = c.ask(ctx, message.Waiting, hangUp)
		case *errandv1.CallResponse_Running:
			dismiss()
		case *errandv1.CallResponse_Output:
			skipped += message.Output.GetSkipped()
			c.write(message.Output)
		case *errandv1.CallResponse_Result:
			return resultFromProto(message.Result, skipped), nil
		}
	}
	if cause := context.Cause(streaming); cause != nil {
		return nil, cause
	}
	return nil, failure(streaming, err)
}

func resultFromProto(r *errandv1.Result, skipped int64) *Result {
	out := &Result{
		CallID: r.GetCallId(), JSON: json.RawMessage(r.GetJson()), Text: r.GetText(),
		Err: errorFromProto(r.GetError()), Ran: r.GetRan(), Skipped: skipped,
	}
	for _, image := range r.GetImages() {
		out.Images = append(out.Images, sdk.Image{MediaType: image.GetMediaType(), Data: image.GetData()})
	}
	return out
}
