package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// maxReadOutput bounds one answer of read_output. A larger limit is cut to it.
const maxReadOutput = 1 << 20

// lastCall stands for the call ID of the session's latest command.
const lastCall = "last"

type readOutputInput struct {
	CallID  string `json:"call_id" jsonschema:"Or last"`
	Stream  string `json:"stream,omitempty" enum:"stdout,stderr"`
	Pattern string `json:"pattern,omitempty" jsonschema:"Regex; only matching lines"`
	Offset  int64  `json:"offset,omitempty" minimum:"0" jsonschema:"In bytes"`
	Limit   int64  `json:"limit,omitempty" minimum:"1" jsonschema:"In bytes"`
}

// readOutputOutput has Content last, so that a client that cuts it keeps the way to go on.
type readOutputOutput struct {
	CallID       string `json:"of_call"` // call_id is that of this call itself
	NextOffset   *int64 `json:"next_offset"`
	Offset       int64  `json:"offset"`
	TotalBytes   int64  `json:"total_bytes"`
	DroppedBytes int64  `json:"dropped_bytes,omitempty"`
	Running      bool   `json:"running,omitempty"`
	Note         string `json:"note,omitempty"`
	Content      string `json:"content"`

	searched bool
}

func (o readOutputOutput) Text() string {
	var facts []string
	if o.NextOffset == nil {
		facts = append(facts, fmt.Sprintf("the end, of %d bytes", o.TotalBytes))
	} else {
		facts = append(facts, fmt.Sprintf("of %d bytes; go on with call_id %s and offset %d", o.TotalBytes, o.CallID, *o.NextOffset))
	}
	if o.Running {
		facts = append(facts, "the command still runs")
	}
	if o.DroppedBytes > 0 {
		facts = append(facts, fmt.Sprintf("%d bytes were not kept; this starts at offset %d", o.DroppedBytes, o.Offset))
	}
	if o.searched && o.Content == "" {
		facts = append(facts, "no line matches")
	} else if o.searched {
		facts = append(facts, "each line follows its offset")
	}
	if o.Note != "" {
		facts = append(facts, o.Note)
	}
	return "[" + strings.Join(facts, "; ") + "]\n" + o.Content
}

func (h *Host) readOutputTool() sdk.Tool[readOutputInput, readOutputOutput] {
	return sdk.Tool[readOutputInput, readOutputOutput]{
		Name:        "read_output",
		Title:       "Read a command's output",
		Description: "Read or search the whole output of an earlier or running command, without running it again.",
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
	var pattern *regexp.Regexp
	if in.Pattern != "" {
		pattern, err = regexp.Compile(in.Pattern)
		if err != nil {
			return out, sdk.Errorf(sdk.CodeInvalidArgument, "pattern is not a regular expression: %s", plaintext.Clip(err.Error(), 300))
		}
	}
	if in.CallID == lastCall {
		in.CallID, err = latestCommand(ctx, store, call.Session)
		if err != nil {
			return out, err
		}
	}
	// Whose call it is comes first: not even a complaint about the range may tell
	// of another agent's.
	owner, err := store.ReadOutput(ctx, in.CallID, record.Stdout, 0, 1)
	if errors.Is(err, record.ErrNotFound) || err == nil && owner.Agent != call.Session.Agent {
		return out, sdk.Errorf(sdk.CodeNotFound, "The record has no call %q of yours. Use the call_id from a result of local_exec.", plaintext.Clip(in.CallID, 80))
	}
	if err != nil {
		return out, err
	}
	limit := min(cmp.Or(in.Limit, int64(h.Config().Execution.OutputBytes)), maxReadOutput)
	note := in.stderrNote(ctx, store, pattern)
	for {
		out, err = in.read(ctx, store, pattern, limit)
		out.Note = note
		excess := call.Overflow(&out)
		if err != nil || excess == 0 || limit == 1 {
			return out, err
		}
		// JSON escapes can make the excess larger than the content itself.
		limit = min(limit, int64(len(out.Content)))
		limit = max(limit-int64(excess), limit/2, 1)
	}
}

// stderrNote tells a search that names no stream of matches in the one that it leaves out.
func (in *readOutputInput) stderrNote(ctx context.Context, store *record.Store, pattern *regexp.Regexp) string {
	if pattern == nil || in.Stream != "" || in.Offset > 0 {
		return ""
	}
	stderr := readOutputInput{CallID: in.CallID, Stream: record.Stderr}
	out, err := stderr.read(ctx, store, pattern, 1<<10)
	if err != nil || out.Content == "" {
		return ""
	}
	return "this is stdout; set stream to stderr for the lines that match there"
}

// read returns up to limit bytes of the output, or of its lines that match.
func (in *readOutputInput) read(ctx context.Context, store *record.Store, pattern *regexp.Regexp, limit int64) (readOutputOutput, error) {
	readSize := limit
	if pattern != nil {
		readSize = math.MaxInt64 // all that the record has kept in one piece
	}
	chunk, err := store.ReadOutput(ctx, in.CallID, cmp.Or(in.Stream, record.Stdout), in.Offset, readSize)
	if errors.Is(err, record.ErrRange) {
		return readOutputOutput{}, &sdk.Error{Code: sdk.CodeInvalidArgument, Message: err.Error()}
	}
	if err != nil {
		return readOutputOutput{}, err
	}
	out := readOutputOutput{
		CallID: in.CallID, Offset: chunk.Offset, TotalBytes: chunk.Total, DroppedBytes: chunk.Dropped,
		Running: chunk.State == record.Running, searched: pattern != nil,
	}
	next := chunk.Next
	if pattern != nil {
		out.Content, next = matchingLines(chunk, pattern, int(limit))
	} else {
		out.Content = strings.ToValidUTF8(string(chunk.Data), "\uFFFD")
	}
	if next < chunk.Total || out.Running {
		out.NextOffset = &next
	}
	return out, nil
}

// latestCommand returns the ID of the last call of local_exec that a session was allowed.
func latestCommand(ctx context.Context, store *record.Store, session sdk.Session) (string, error) {
	filter := record.Filter{Agent: session.Agent, Session: session.ID, Tool: "local_exec", Limit: 1}
	for {
		rows, err := store.List(ctx, filter)
		if err != nil {
			return "", err
		}
		if len(rows) == 0 {
			return "", sdk.Errorf(sdk.CodeNotFound, "This session has run no command. Use the call_id from a result of local_exec.")
		}
		if rows[0].State != record.Refused {
			return rows[0].CallID, nil
		}
		filter.Before = rows[0].CallID
	}
}
