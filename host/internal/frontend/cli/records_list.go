package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) recordsListCommand() *cobra.Command {
	var filter record.Filter
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List calls, newest first",
		Example: "  errand records list --since 2h --decision deny\n  errand records list --agent builder --contains 'git push'",
		Args:    cobra.NoArgs,
		RunE: withRecord(func(ctx context.Context, store *record.Store, _ []string) error {
			rows, err := store.List(ctx, filter)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(rows)
			case len(rows) == 0:
				fmt.Fprintln(os.Stderr, "No calls found.")
				return nil
			}
			width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 for a pipe
			if err := printRecordTable(rows, width); err != nil {
				return err
			}
			if len(rows) == filter.Limit && !filter.OldestFirst && width > 0 {
				fmt.Fprintf(os.Stderr, "For older calls, add --before %s\n", rows[len(rows)-1].CallID)
			}
			return nil
		}),
	}
	a.addRecordFilter(cmd, &filter, 50)
	return cmd
}

// printRecordTable keeps each row to one line of a terminal that has a width.
func printRecordTable(rows []record.Row, width int) error {
	const narrow, shortestSummary = 110, 16
	columns := func(id, when, agent, tool, decision, outcome, took string) string {
		if 0 < width && width < narrow {
			return strings.Join([]string{id, when, tool, outcome, ""}, "\t")
		}
		return strings.Join([]string{id, when, agent, tool, decision, outcome, took, ""}, "\t")
	}
	// Times alone will do while all the calls are of today.
	layout := time.TimeOnly
	for _, r := range rows {
		if r.Time.Local().Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
			layout = "2006-01-02 15:04"
		}
	}
	var table strings.Builder
	align := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprintln(align, columns("ID", "TIME", "AGENT", "TOOL", "DECISION", "OUTCOME", "TOOK"))
	for _, r := range rows {
		fmt.Fprintln(align, columns(r.CallID, r.Time.Local().Format(layout), recordCell(r.Agent), recordCell(r.Tool),
			recordCell(r.Decision), recordCell(cmp.Or(r.Outcome, string(r.State))), recordDuration(r)))
	}
	align.Flush()

	out := bufio.NewWriter(os.Stdout)
	for i, line := range strings.Split(table.String(), "\n")[:len(rows)+1] {
		summary := "CALL"
		if i > 0 {
			summary = rows[i-1].Summary
		}
		if width > 0 {
			summary = plaintext.Fit(summary, max(width-utf8.RuneCountInString(line), shortestSummary))
		}
		fmt.Fprintln(out, line+summary)
	}
	return out.Flush()
}

// recordCell keeps one odd name from widening the whole table.
func recordCell(text string) string { return plaintext.Fit(plaintext.Line(cmp.Or(text, "-")), 24) }

func recordDuration(r record.Row) string {
	switch {
	case r.State != record.Finished:
		return "-"
	case r.Duration < time.Millisecond:
		return "<1ms"
	case r.Duration < time.Second:
		return r.Duration.Round(time.Millisecond).String()
	}
	return r.Duration.Round(100 * time.Millisecond).String()
}

func (a *program) recordsExportCommand() *cobra.Command {
	var filter record.Filter
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Print whole rows as JSON Lines, newest first",
		Long:    "Print whole rows as JSON Lines, newest first. With --json they form one array.",
		Example: "  errand records export --since 7d >week.jsonl",
		Args:    cobra.NoArgs,
		RunE: withRecord(func(ctx context.Context, store *record.Store, _ []string) error {
			out := bufio.NewWriter(os.Stdout)
			return errors.Join(exportRecords(ctx, out, store, filter, a.json), out.Flush())
		}),
	}
	a.addRecordFilter(cmd, &filter, 0)
	return cmd
}

// exportRecords writes row by row, since the record may be larger than memory.
// out keeps its first error, so only the rows' writes are checked.
func exportRecords(ctx context.Context, out io.Writer, store *record.Store, filter record.Filter, array bool) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if array {
		fmt.Fprint(out, "[")
	}
	separator := ""
	err := store.Each(ctx, filter, func(row record.Row) error {
		line.Reset()
		line.WriteString(separator)
		if array {
			separator = ","
		}
		if err := encoder.Encode(row); err != nil {
			return err
		}
		_, err := out.Write(plaintext.JSON(line.Bytes()))
		return err
	})
	if array && err == nil {
		fmt.Fprintln(out, "]")
	}
	return err
}
