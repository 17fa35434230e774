package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) policyCheckCommand() *cobra.Command {
	var tool, input string
	cmd := &cobra.Command{
		Use:   "check ('COMMAND' | --tool TOOL [--input 'JSON'])",
		Short: "Explain what the policy makes of a call, and run nothing",
		Long: `Show each effect of a call, with its decision and the rule behind it. Nothing
runs and nothing is recorded. A - in place of the command or the input reads it
from stdin.

The exit code is 0 whatever the decision; a script can read it with --json.`,
		Example: `  errand policy check 'make && git push'
  errand policy check --tool read_file --input '{"file_path": ".env"}'`,
		Args: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 1:
				return errors.New("put the command in quotes, as one argument")
			case (len(args) == 1) == (tool != ""), len(args) == 1 && cmd.Flags().Changed("input"):
				return errors.New("give either a command, or --tool and its --input")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				tool, input = policy.CommandTool, args[0]
			}
			data, err := readInput(input)
			if err != nil {
				return err
			}
			if len(args) == 1 {
				data = policy.CommandInput(string(data))
			}
			_, session, err := a.openSession()
			if err != nil {
				return err
			}
			result, err := operate.Check(cmd.Context(), session, tool, data)
			if err != nil {
				return err
			}
			return a.printCheck(result)
		},
	}
	cmd.Flags().StringVar(&tool, "tool", "", "check a call of the tool `NAME`")
	cmd.Flags().StringVar(&input, "input", "{}", "the tool's input, a `JSON` object")
	return cmd
}

func (a *program) printCheck(result operate.CheckResult) error {
	verdict := result.Verdict
	var notOffered string
	if result.NotOffered != nil {
		notOffered = result.NotOffered.Error()
	}
	if a.json {
		return printJSON(struct {
			Decision   policy.Decision   `json:"decision"`
			Effects    []policy.Judgment `json:"effects"`
			NotOffered string            `json:"not_offered,omitempty"`
		}{verdict.Decision, verdict.Effects, notOffered})
	}
	fmt.Print(operate.Explain(verdict.Effects, ""))
	if len(verdict.Effects) == 0 {
		fmt.Println("The call has no effect.")
	}
	fmt.Printf("\ndecision: %s\n", verdict.Decision)
	if notOffered != "" {
		fmt.Printf("note: as things stand, the call would be refused before the policy saw it. %s\n", plaintext.Line(notOffered))
	}
	return nil
}
