package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/sdk"
)

// maxReadOutput bounds one answer of read_output. A larger limit is cut to it.
const maxReadOutput = 1 << 20

type readOutputInput struct {
	CallID string `json:"call_id"`
	Stream string `json:"stream,omitempty" enum:"stdout,stderr" jsonschema:"Default stdout"`
	Offset int64  `json:"offset,omitempty" minimum:"0" jsonschema:"In bytes, from 0"`
	Limit  int64  `json:"limit,omitempty" minimum:"1" jsonschema:"In bytes"`
}

type readOutputOutput struct {
	Content      string `json:"content"`
	Offset       int64  `json:"offset"`
	NextOffset   *int64 `json:"next_offset"`
	TotalBytes   int64  `json:"total_bytes"`
	DroppedBytes int64  `json:"dropped_bytes,omitempty"`
}

func (o readOutputOutput) Text() string {
	var text strings.Builder
	if o.DroppedBytes > 0 {
		fmt.Fprintf(&text, "[%d bytes were not kept; this starts at offset %d]\n", o.DroppedBytes, o.Offset)
	}
	text.WriteString(o.Content)
	if o.Content != "" && !strings.HasSuffix(o.Content, "\n") {
		text.WriteByte('\n')
	}
	if o.NextOffset == nil {
		fmt.Fprintf(&text, "[the end, of %d bytes]", o.TotalBytes)
	} else {
		fmt.Fprintf(&text, "[of %d bytes; go on with offset %d]", o.TotalBytes, *o.NextOffset)
	}
	return text.String()
}

func (h *Host) readOutputTool() sdk.Tool[readOutputInput, readOutputOutput] {
	return sdk.Tool[readOutputInput, readOutputOutput]{
		Name:        "read_output",
		Title:       "Read a command's output",
		Description: "Read the raw output of one of your earlier commands, such as the middle that was cut from its result, without running it again.",
		Capability:  config.LocalExecution,
		ReadOnly:    true,
		Idempotent:  true,
		Plan:        planNoEffect[readOutputInput],
		Run:         h.readOutput,
	}
}

func (h *Host) readOutput(ctx context.Context, call *sdk.Call, in *readOutputInput) (out readOutputOutput, err error) {
	store, err := h.Record()
	if err != nil {
		return out, err
	}
	// Whose call it is comes first: not even a complaint about the range may tell
	// of another agent's.
	owner, err := store.ReadOutput(ctx, in.CallID, record.Stdout, 0, 1)
	if errors.Is(err, record.ErrNotFound) || err == nil && owner.Agent != call.Session.Agent {
		return out, sdk.Errorf(sdk.CodeNotFound, "The record has no call %.80q of yours. Use the call_id from a result of local_exec.", in.CallID)
	}
	if err != nil {
		return out, err
	}
	limit := min(cmp.Or(in.Limit, int64(h.Config().Execution.OutputBytes)), maxReadOutput)
	chunk, err := store.ReadOutput(ctx, in.CallID, cmp.Or(in.Stream, record.Stdout), in.Offset, limit)
	if errors.Is(err, record.ErrRange) {
		return out, &sdk.Error{Code: sdk.CodeInvalidArgument, Message: err.Error()}
	}
	if err != nil {
		return out, err
	}
	out = readOutputOutput{
		Content: strings.ToValidUTF8(string(chunk.Data), "\uFFFD"), Offset: chunk.Offset, TotalBytes: chunk.Total, DroppedBytes: chunk.Dropped,
	}
	if chunk.Next < chunk.Total || chunk.State == record.Running {
		out.NextOffset = &chunk.Next
	}
	return out, nil
}
