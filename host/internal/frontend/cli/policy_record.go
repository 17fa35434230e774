package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

// addPolicyFilter lets a command look at a part of the record, which is the
// operator's: an agent's command is refused.
func (a *program) addPolicyFilter(cmd *cobra.Command, f *record.Filter) {
	cmd.Flags().StringVar(&f.Tool, "tool", "", "only calls of the tool `NAME`")
	cmd.Flags().Var(recordTime{&f.Since}, "since", "only calls since `WHEN`: an age (90m, 7d) or a date (2026-01-31)")
	cmd.Flags().IntVar(&f.Limit, "limit", 0, "only the latest `N` calls; 0 for all")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if err := a.completeFilter(f); err != nil {
			return err
		}
		_, err := recordDir()
		return err
	}
}

func (a *program) policyReplayCommand() *cobra.Command {
	var filter record.Filter
	cmd := &cobra.Command{
		Use:   "replay FILE",
		Short: "Show which recorded calls a draft would decide differently",
		Long: `Judge the recorded calls under a draft, and list those whose decision would
change. FILE is a whole configuration, or a policy block alone to try in place of
the present one. Calls are planned again, against the disk as it is. Nothing runs
and nothing is changed.`,
		Example: `  errand config show > draft.hcl   # then edit it
  errand policy replay draft.hcl --since 7d`,
		Args: operands("FILE"),
		RunE: func(cmd *cobra.Command, args []string) error {
			src, err := readFileOperand(args[0])
			if err != nil {
				return err
			}
			if _, err := a.readablePath(); err != nil {
				return err
			}
			opts, err := a.hostOptions()
			if err != nil {
				return err
			}
			report, err := operate.ReplayFile(cmd.Context(), opts, args[0], src, filter)
			if err != nil {
				return err
			}
			return a.printReplay(report)
		},
	}
	a.addPolicyFilter(cmd, &filter)
	return cmd
}

func (a *program) printReplay(report operate.ReplayReport) error {
	for _, cause := range slices.Sorted(maps.Keys(report.Skipped)) {
		fmt.Fprintf(os.Stderr, "errand: %d not replayed: %s\n", report.Skipped[cause], plaintext.Line(cause))
	}
	if a.json {
		return printJSON(report.Changes)
	}
	for _, c := range report.Changes {
		fmt.Printf("%s -> %s  %s\n", c.Was, c.Decision, plaintext.Line(c.Tool+": "+c.Summary))
		fmt.Printf("  %dx by %s, last as %s\n", c.Count, plaintext.Line(c.Agent), c.CallID)
		fmt.Println(operate.Explain([]policy.Judgment{c.Decisive}, "  "))
	}
	fmt.Printf("%d of %d recorded calls would be decided differently.\n", report.Changed, report.Replayed)
	return nil
}

func (a *program) policySuggestCommand() *cobra.Command {
	var filter record.Filter
	var minimum int
	cmd := &cobra.Command{
		Use:   "suggest",
		Short: "Print rules that would spare the prompts you keep approving",
		Long: `Print the narrowest allow rules that would have spared the prompts which were
approved again and again, for you to paste into the policy block. Nothing is
changed, and nothing that an approver denied is suggested.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if minimum < 1 {
				return errors.New("--min is at least 1")
			}
			host, err := a.openHost()
			if err != nil {
				return err
			}
			suggestions, err := operate.Suggest(cmd.Context(), host, filter, minimum)
			if err != nil {
				return err
			}
			if a.json {
				return printJSON(suggestions)
			}
			if len(suggestions.Rules) == 0 {
				fmt.Print(generate.Comment(fmt.Sprintf("Nothing to suggest: no prompt that a rule would spare has %d or more approvals.", minimum)))
			}
			fmt.Print(suggestions.HCL())
			return nil
		},
	}
	cmd.Flags().IntVar(&minimum, "min", 2, "suggest what was approved at least `N` times")
	a.addPolicyFilter(cmd, &filter)
	return cmd
}
