package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/frontend/jsonobject"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

// How much `records show` prints of each end of a value or stream.
const (
	shownBytes = 4 << 10
	shownLines = 40 // of a stream
)

func (a *program) recordsShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "show ID",
		Short: "Show one call with its decision and output",
		Long:  `Show one call with its decision and output. The ID "last" stands for the newest call.`,
		Args:  operands("ID"),
		RunE: withRecord(func(ctx context.Context, store *record.Store, args []string) error {
			row, err := a.findRecord(ctx, store, args[0])
			if err != nil {
				return err
			} else if a.json {
				return printJSON(row)
			}
			out := bufio.NewWriter(os.Stdout)
			showRecord(out, row)
			return errors.Join(showStream(ctx, out, store, row.CallID, record.Stdout),
				showStream(ctx, out, store, row.CallID, record.Stderr), out.Flush())
		}),
	}
}

func showRecord(out io.Writer, r record.Row) {
	field := func(name, value string) {
		if value != "" {
			fmt.Fprintf(out, "%-11s%s\n", name, plaintext.Line(value))
		}
	}
	field("Call", r.CallID)
	field("Time", r.Time.Local().Format("2006-01-02 15:04:05 MST"))
	field("Agent", r.Agent)
	field("Client", r.Client)
	field("Session", r.Session)
	field("Workspace", r.Workspace)
	field("Tool", r.Tool)
	if r.Rule != nil {
		r.Decision += ", by rule " + policy.Rule(*r.Rule).String()
	}
	field("Decision", cmp.Or(r.Decision, "none: refused before the policy"))
	field("Approver", r.Approver)
	field("State", string(r.State))
	if r.State == record.Finished {
		r.Outcome += ", after " + recordDuration(r)
	}
	field("Outcome", r.Outcome)
	field("Missing", strings.Join(r.Omitted, ", "))

	showValue(out, "Input", r.Input)
	if len(r.Effects) > 0 {
		fmt.Fprint(out, "\nEffects\n")
		for _, j := range r.Judgments() {
			fmt.Fprintf(out, "  %s\n", plaintext.Line(fmt.Sprintf("%-5s  %s: %s", j.Decision, j.Subject(), j.Why)))
		}
	}
	shown := []string{"call_id", "duration_ms", "stdout_bytes", "stderr_bytes"}
	if r.StdoutBytes+r.StderrBytes > 0 {
		shown = append(shown, record.Stdout, record.Stderr) // below, as they were printed
	}
	showValue(out, "Result", r.Result, shown...)
}

// showValue prints a JSON value under a title. An object gets a line for each
// field, in its own order, but for those to skip.
func showValue(out io.Writer, title string, value json.RawMessage, skip ...string) {
	if len(value) == 0 {
		return
	}
	fmt.Fprintf(out, "\n%s\n", title)
	if !showFields(out, value, "  ", skip) {
		showBlock(out, "  ", valueText(value))
	}
}

// showFields reports whether value is an object.
func showFields(out io.Writer, value json.RawMessage, indent string, skip []string) bool {
	members, isObject := jsonobject.Members(value)
	for _, member := range members {
		name, field := member.Name, member.Value
		if slices.Contains(skip, name) || string(field) == "null" {
			continue
		}
		label := indent + plaintext.Line(plaintext.Fit(name, 80)) + ":"
		text := valueText(field)
		if name == "error" && field[0] == '{' && indent == "  " {
			fmt.Fprintln(out, label)
			showFields(out, field, indent+"  ", nil)
		} else if strings.Contains(text, "\n") {
			fmt.Fprintln(out, label)
			showBlock(out, indent, text)
		} else {
			fmt.Fprintln(out, label, plaintext.Line(cmp.Or(text, `""`)))
		}
	}
	return isObject
}

// valueText returns the ends of a string's content, or of any other value's JSON.
func valueText(value json.RawMessage) string {
	text := string(value)
	_ = json.Unmarshal(value, &text) // only a string is unquoted
	if len(text) <= 2*shownBytes {
		return text
	}
	return fmt.Sprintf("%s\n[%d more bytes, which --json shows]\n%s",
		strings.ToValidUTF8(text[:shownBytes], ""), len(text)-2*shownBytes, strings.ToValidUTF8(text[len(text)-shownBytes:], ""))
}

// showBlock prints text behind a bar, so that none of it can pass for a field.
func showBlock(out io.Writer, indent, text string) {
	for line := range strings.Lines(plaintext.Text(text)) {
		fmt.Fprintf(out, "%s│ %s\n", indent, strings.TrimSuffix(line, "\n"))
	}
}

// showStream prints both ends of a stream, if the call printed to it.
func showStream(ctx context.Context, out io.Writer, store *record.Store, id, stream string) error {
	head, err := store.ReadOutput(ctx, id, stream, 0, shownBytes)
	if err != nil || head.Total == 0 {
		return err
	}
	tail, err := store.ReadOutput(ctx, id, stream, max(head.Next, head.Total-shownBytes), shownBytes)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "\n%s%s (%d bytes)\n", strings.ToUpper(stream[:1]), stream[1:], tail.Total)
	if len(head.Data)+len(tail.Data) == 0 {
		fmt.Fprintln(out, "  The record no longer holds it.")
		return nil
	}
	first, last := slices.Collect(strings.Lines(string(head.Data))), slices.Collect(strings.Lines(string(tail.Data)))
	if head.Offset == 0 && tail.Offset == head.Next {
		all := string(head.Data) + string(tail.Data)
		first = slices.Collect(strings.Lines(all))
		if len(first) <= 2*shownLines {
			showBlock(out, "  ", all)
			return nil
		}
		last = first
	}
	top := strings.Join(first[:min(len(first), shownLines)], "")
	bottom := strings.Join(last[max(len(last)-shownLines, 0):], "")
	showBlock(out, "  ", top)
	fmt.Fprintf(out, "  … %d bytes not shown: errand records output %s --stream %s\n", tail.Total-int64(len(top)+len(bottom)), id, stream)
	showBlock(out, "  ", bottom)
	return nil
}
