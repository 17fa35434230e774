package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate/connect"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) connectCommand() *cobra.Command {
	var scope string
	var dryRun, remove bool
	cmd := &cobra.Command{
		Use:   "connect " + strings.Join(connect.Clients(), "|"),
		Short: "Edit a client's settings so that errand governs it",
		Long: `Give a client errand's tools, switch its own shell and content search off, and
have errand judge and record its other tools. The rest of its settings stay as they
are. Run it again after errand has moved or the agent's runtime has changed.`,
		Example: `  errand connect claude-code
  errand connect codex --scope project --dry-run
  errand connect gemini --remove`,
		ValidArgs: connect.Clients(),
		Args:      someOperands(1, 1, "a client: "+strings.Join(connect.Clients(), ", ")),
		RunE: func(cmd *cobra.Command, args []string) error {
			if scope != "user" && scope != "project" {
				return fmt.Errorf("%q is no scope; use user or project", scope)
			}
			opts, err := a.quietHostOptions()
			if err != nil {
				return err
			}
			change := connect.Connect
			if remove {
				change = connect.Remove
			}
			req := connect.Request{Client: args[0], Project: scope == "project", DryRun: dryRun, Host: opts, Session: a.sessionOptions()}
			outcome, err := change(cmd.Context(), req)
			switch {
			case err != nil:
				return err
			case a.json:
				return printJSON(outcome)
			}
			_, err = fmt.Print(plaintext.Text(describeConnect(outcome, req, remove)))
			return err
		},
	}
	cmd.Flags().StringVar(&scope, "scope", "user", "the `SCOPE`: user for every folder, or project for this workspace only")
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes as a diff, and make none")
	cmd.Flags().BoolVar(&remove, "remove", false, "put the client's settings back")
	return cmd
}

func describeConnect(outcome connect.Outcome, req connect.Request, remove bool) string {
	switch {
	case outcome.Unchanged && remove:
		return outcome.Client + " is not connected in this scope, so nothing was changed.\n"
	case outcome.Unchanged:
		return outcome.Client + " is connected already.\n"
	case req.DryRun:
		return outcome.Diff
	}
	changed := listLines("  changed ", outcome.Files)
	if len(outcome.InDoubt) > 0 {
		changed += "errand had lost its list of what it added, so it also took these out. Put back any that were your own:\n"
		changed += listLines("  ", outcome.InDoubt)
	}
	if remove {
		return "Disconnected " + outcome.Client + ".\n" + changed
	}
	text := "Connected " + outcome.Client + ".\n" + changed
	if req.Project {
		text += "These name paths of this machine, so keep them out of version control.\n"
	}
	return text + outcome.Next + "\n"
}

func listLines(prefix string, lines []string) (text string) {
	for _, line := range lines {
		text += prefix + line + "\n"
	}
	return text
}
