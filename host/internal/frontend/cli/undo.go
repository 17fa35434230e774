package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) undoCommand() *cobra.Command {
	var opts operate.UndoOptions
	var paths []string
	cmd := &cobra.Command{
		Use:   "undo {CALL_ID|last | --session ID|last | --since WHEN}",
		Short: "Put back the files that calls changed",
		Long: `Put back the files that a call, a session or all calls since a time changed, all
or none. What anyone else changed is left alone. If a file to restore has changed
since, nothing is done and the exit code is 1. An undo can be undone by its own ID.

"last" is the newest call that changed something, is not undone, and is no undo.`,
		Example: "  errand undo last\n  errand undo --session last --dry-run --diff\n  errand undo --since 10m --path src/main.go",
		Args:    someOperands(0, 1, "one CALL_ID; name paths with --path"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				opts.Selection.CallID = args[0]
			}
			if opts.Selection.CallID == "" && opts.Selection.SessionID == "" && opts.Selection.Since.IsZero() {
				return errors.New("name what to undo: a CALL_ID, last, --session or --since; `errand changes` lists the calls")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, err := a.openHost()
			if err != nil {
				return err
			}
			if err := a.completeSelection(host, &opts.Selection, paths); err != nil {
				return err
			}
			progress := startProgress("Putting files back")
			result, err := operate.Undo(cmd.Context(), host, opts)
			progress.stop()
			if err != nil {
				return err
			}
			return a.printUndo(result, opts)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Selection.SessionID, "session", "", "undo the session with this `ID`, or last")
	flags.Var(recordTime{&opts.Selection.Since}, "since", "undo all calls since `WHEN`: an age (90m, 7d) or a date (2026-01-31T09:30)")
	flags.StringArrayVar(&paths, "path", nil, "only this file or folder `PATH`; may be repeated")
	flags.BoolVar(&opts.DryRun, "dry-run", false, "only show what would be done")
	flags.BoolVar(&opts.Diffs, "diff", false, "show the diff of each file")
	flags.BoolVar(&opts.ShowDenied, "show-denied", false, showDeniedUsage)
	flags.BoolVar(&opts.Force, "force", false, "also replace files that have changed since")
	flags.BoolVar(&opts.Uncertain, "uncertain", false, "also undo changes that may be someone else's, as while a terminal ran")
	return cmd
}

// printUndo fails if there are conflicts, or if all there was had to be skipped.
func (a *program) printUndo(result operate.UndoResult, opts operate.UndoOptions) error {
	var err error
	if a.json {
		err = printJSON(result)
	} else {
		err = printUndoText(result, opts)
	}
	if err == nil && (len(result.Conflicts) > 0 || len(result.Files) == 0 && len(result.Skipped) > 0) {
		return exitCode(exitFailure)
	}
	return err
}

func printUndoText(result operate.UndoResult, opts operate.UndoOptions) error {
	style := prompt.StyleFor(os.Stdout)
	out := bufio.NewWriter(os.Stdout)
	printReasons := func(heading string, reasons []operate.PathReason) {
		if len(reasons) > 0 {
			fmt.Fprintln(out, style.Heading(heading))
		}
		for _, r := range reasons {
			fmt.Fprintln(out, "    "+style.Warning(plaintext.Line(r.Path+": "+r.Reason)))
		}
	}
	if len(result.Conflicts) > 0 {
		printReasons("Nothing was undone, because of these paths:", result.Conflicts)
		if !opts.Force {
			fmt.Fprintln(out, "Leave them out with --path, or replace them with --force, which can be undone too.")
		}
		return out.Flush()
	}

	calls := english.Plural(len(result.Calls), "call", "")
	switch {
	case len(result.Files) == 0:
		fmt.Fprintln(out, "There is nothing to put back.")
	case opts.DryRun:
		fmt.Fprintln(out, style.Heading("Undoing "+calls+" would change:"))
	default:
		fmt.Fprintln(out, style.Heading("Undid "+calls+":"))
	}
	for _, file := range result.Files {
		line := changeLine(style, file.Change, file.Path, file.Folder)
		if file.Withheld {
			line += style.Warning("  (" + withheldRemark + ")")
		}
		if file.Masked {
			line += style.Warning("  (" + maskedRemark + ")")
		}
		fmt.Fprintln(out, line)
	}
	for _, file := range result.Files {
		fmt.Fprint(out, style.Diff(file.Diff))
	}
	printReasons("Left as they are:", result.Skipped)
	if result.CallID != "" {
		fmt.Fprintf(out, "To take this back: errand undo %s\n", result.CallID)
	}
	return out.Flush()
}
