package gate

import (
	"context"
	"fmt"
	"sort"
	"strings"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

// MinResultBytes is the lowest limit that leaves room for advice and some content.
const MinResultBytes = 1024

// Format says what a caller can pass on to its model.
type Format struct {
	// TextOnly says that the model sees [Result.Text] and never [Result.JSON].
	TextOnly bool
	// MaxBytes bounds each of those that the model may see. It is zero for no
	// limit, and else at least [MinResultBytes].
	MaxBytes int
}

// forTool returns the format for the tool's own part of the result. It reserves
// room for the call's id and the host's fields.
func (f Format) forTool() Format {
	const minReserved, maxReserved = 320, 1024
	if f.MaxBytes > 0 {
		f.MaxBytes -= min(max(f.MaxBytes/16, minReserved), maxReserved)
	}
	return f
}

func (f Format) fits(result Result) bool {
	return f.MaxBytes == 0 || len(result.Text) <= f.MaxBytes && (f.TextOnly || len(result.JSON) <= f.MaxBytes)
}

// fit returns a result within the caller's limit. The record keeps the whole.
// entry is nil for a call that has no open row.
func (c *call) fit(ctx context.Context, whole Result, entry Entry) Result {
	if c.Format.fits(whole) {
		return whole
	}
	// A tool that kept to its room has chosen where to cut, so the host's own
	// fields give way first.
	if whole.Err == nil && len(c.fields) > 0 {
		shorter, ok := c.largestThatFits(func(size int) Result { return c.success(c.reply, shortenFields(c.fields, size)) })
		if ok {
			shorter.Ran = whole.Ran
			return shorter
		}
	}

	advise := c.keepRest(ctx, whole.Text, entry)
	cut, _ := c.largestThatFits(func(size int) Result {
		start := startOf(whole.Text, size)
		advice := fmt.Sprintf("This is the first %d of the result's %d bytes. %s", len(start), len(whole.Text), advise(len(start)))
		return c.cutResult(whole, advice, start)
	})
	return cut
}

// largestThatFits returns the largest result of build that is within the limit.
// If there is none, it returns the smallest and false.
func (c *call) largestThatFits(build func(size int) Result) (Result, bool) {
	tooLarge := sort.Search(c.Format.MaxBytes, func(size int) bool { return !c.Format.fits(build(size)) })
	return build(max(0, tooLarge-1)), tooLarge > 0
}

// keepRest stores a text as output of the call, if the agent can read that. It
// returns a function that says how to get what follows the bytes shown.
func (c *call) keepRest(ctx context.Context, text string, entry Entry) func(shown int) string {
	reader, err := c.session.Lookup(context.WithoutCancel(ctx), "read_output")
	if entry == nil || c.output == nil || err != nil || reader.NotOffered != nil {
		return func(int) string {
			return fmt.Sprintf("Ask for less at a time, or ask the operator, who sees the rest with `errand records show %s`.", c.CallID)
		}
	}
	// What the tool itself wrote to stdout stays as it is.
	stream, offset := record.Stdout, int64(0)
	if c.output.stdoutBytes > 0 {
		stream, offset = record.Stderr, c.output.stderrBytes
	}
	entry.Output(stream, []byte(text), 0)
	return func(shown int) string {
		return fmt.Sprintf("For the rest, call read_output with call_id %q, stream %q and offset %d.", c.CallID, stream, offset+int64(shown))
	}
}

// cutResult puts advice and the start of a result's text in the place of the whole.
func (c *call) cutResult(whole Result, advice, start string) Result {
	cut := whole
	cut.Text = "[" + advice + "]\n" + start
	if whole.Err != nil {
		err := *whole.Err
		err.Message = cut.Text
		cut.Err = &err
		cut.JSON = fmt.Appendf(nil, `{"call_id":%q,"error":%s}`, c.CallID, encode(err))
		return cut
	}
	cut.JSON = fmt.Appendf(nil, `{"call_id":%q,"partial_result":%s}`, c.CallID, encode(cut.Text))
	return cut
}

// startOf returns at most size bytes of text, in whole lines if that costs little.
func startOf(text string, size int) string {
	start := plaintext.Prefix(text, size)
	lineEnd := strings.LastIndexByte(start, '\n') + 1
	if len(start) < len(text) && lineEnd > len(start)*7/8 {
		return start[:lineEnd]
	}
	return start
}

// shortenFields keeps about size bytes of each field that is a list, and says
// how many items are left out.
func shortenFields(fields []Field, size int) []Field {
	var shortened []Field
	for _, field := range fields {
		items, _ := field.Value.([]string)
		kept, used := 0, 0
		for kept < len(items) && used+len(items[kept]) < size {
			used += len(items[kept]) + 1
			kept++
		}
		if kept == len(items) {
			shortened = append(shortened, field)
			continue
		}
		omitted := len(items) - kept
		text := fmt.Sprintf("%s: %s and %d more, which are in the record", field.Name, encode(items[:kept]), omitted)
		shortened = append(shortened,
			Field{Name: field.Name, Value: items[:kept], Text: text},
			Field{Name: field.Name + "_only_in_record", Value: omitted})
	}
	return shortened
}
