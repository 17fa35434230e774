package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/frontend/prompt"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

const showDeniedUsage = "also show the content of files that the agent may not read, and secrets"

func (a *program) changesCommand() *cobra.Command {
	var opts operate.DiffOptions
	var showDiff bool
	cmd := &cobra.Command{
		Use:   "changes [PATH...]",
		Short: "Show what calls changed in this workspace",
		Long: `Show the files that calls created, modified or deleted in this workspace, oldest
call first. Without --call, --session or --since, those of the last day.`,
		Example: "  errand changes\n  errand changes --session last --diff\n  errand changes --since 2h src/",
		RunE: func(cmd *cobra.Command, paths []string) error {
			host, err := a.openHost()
			if err != nil {
				return err
			}
			if !host.Config().History.Enabled {
				fmt.Fprintln(os.Stderr, "History is switched off, so only what was kept before that is shown.")
			}
			selection := &opts.Selection
			if selection.CallID == "" && selection.SessionID == "" && selection.Since.IsZero() {
				selection.Since = time.Now().Add(-24 * time.Hour)
			}
			if err := a.completeSelection(host, selection, paths); err != nil {
				return err
			}
			if showDiff {
				return a.printDiffs(cmd.Context(), host, opts)
			}
			return a.printChanges(cmd.Context(), host, *selection)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Selection.CallID, "call", "", "only the call with this `ID`, or last")
	flags.StringVar(&opts.Selection.SessionID, "session", "", "only the session with this `ID`, or last")
	flags.Var(recordTime{&opts.Selection.Since}, "since", "only calls since `WHEN`: an age (90m, 7d) or a date (2026-01-31T09:30)")
	flags.BoolVar(&showDiff, "diff", false, "show the net diff")
	flags.BoolVar(&opts.ShowDenied, "show-denied", false, showDeniedUsage)
	return cmd
}

// completeSelection adds the workspace, as a session would have it, and the paths.
func (a *program) completeSelection(host *app.Host, selection *sdk.Selection, paths []string) (err error) {
	selection.Workspace, selection.Paths, err = operate.Locate(host, a.sessionOptions(), ".", paths)
	return err
}

func (a *program) printChanges(ctx context.Context, host *app.Host, selection sdk.Selection) error {
	progress := startProgress("Reading the history")
	changes, err := operate.Changes(ctx, host, selection)
	progress.stop()
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(changes)
	}
	if len(changes) == 0 {
		fmt.Fprintln(os.Stderr, "No changes found.")
	}
	style := prompt.StyleFor(os.Stdout)
	out := bufio.NewWriter(os.Stdout)
	for i, change := range changes {
		if i == 0 || change.CallID != changes[i-1].CallID {
			if i > 0 {
				fmt.Fprintln(out)
			}
			heading := fmt.Sprintf("%s  %s  %s  %s", change.CallID, change.Time.Format(time.DateTime), plaintext.Line(change.Tool), change.Summary)
			fmt.Fprintln(out, style.Heading(strings.TrimSpace(heading)))
		}
		fmt.Fprintln(out, changeLine(style, change.Change, change.Path, change.Folder)+style.Warning(remarks(change)))
	}
	return out.Flush()
}

// changeLine is a line like those of `git status`.
func changeLine(style prompt.Style, kind sdk.ChangeKind, path string, folder bool) string {
	if folder {
		path += "/"
	}
	return "    " + style.Change(kind, fmt.Sprintf("%-10s%s", plaintext.Line(string(kind))+":", plaintext.Line(path)))
}

// remarks returns what sets a change apart, in parentheses, or nothing.
func remarks(change operate.FileChange) string {
	var list []string
	if change.Flagged != "" {
		list = append(list, fmt.Sprintf("the rule %q would have asked or refused", change.Flagged))
	}
	if change.NotKept != "" {
		list = append(list, "not kept: "+change.NotKept)
	}
	if change.Withheld {
		list = append(list, withheldRemark)
	}
	if change.Masked {
		list = append(list, maskedRemark)
	}
	if change.Uncertain {
		list = append(list, "may be someone else's change")
	}
	if change.Undone {
		list = append(list, "undone")
	}
	if len(list) == 0 {
		return ""
	}
	return "  (" + plaintext.Line(strings.Join(list, "; ")) + ")"
}

const (
	withheldRemark = "the agent may not read it; --show-denied shows its diff"
	maskedRemark   = "secrets are masked; --show-denied gives a diff that is fit to apply"
)

// printDiffs prints each diff as it comes. What a diff cannot show goes on a line
// that starts with #, which `git apply` passes over.
func (a *program) printDiffs(ctx context.Context, host *app.Host, opts operate.DiffOptions) error {
	style := prompt.StyleFor(os.Stdout)
	progress := startProgress("Comparing files")
	defer progress.stop()
	changes := []operate.FileChange{}
	done := 0
	err := operate.Diff(ctx, host, opts, func(change operate.FileChange, total int) error {
		done++
		progress.count(done, total)
		if a.json {
			changes = append(changes, change)
			return nil
		}
		text := style.Diff(change.Diff)
		if filepath.IsAbs(change.Path) {
			text = commentOut(text) // git would look for the file in the workspace
		}
		if said := remarks(change); said != "" || change.Diff == "" || filepath.IsAbs(change.Path) {
			line := changeLine(prompt.Style{}, change.Change, change.Path, change.Folder)
			text = style.Warning("# "+strings.TrimSpace(line)+said) + "\n" + text
		}
		return progress.print(text)
	})
	progress.stop()
	switch {
	case err != nil:
		return err
	case a.json:
		return printJSON(changes)
	case done == 0:
		fmt.Fprintln(os.Stderr, "No changes found.")
	}
	return nil
}

func commentOut(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		out.WriteString("# " + line)
	}
	return out.String()
}
