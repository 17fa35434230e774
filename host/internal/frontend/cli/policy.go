package cli

import (
	"fmt"
	"path/filepath"

	"github.com/mitchellh/go-homedir"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/policy/claudecode"
	"github.com/errand/errand/host/internal/policy/preset"
)

func (a *program) policyCommand() *cobra.Command {
	return group("policy", "Explain, test and improve the policy", a.policyCheckCommand(), a.policyTestCommand(),
		a.policyReplayCommand(), a.policySuggestCommand(), a.policyImportCommand(), a.policyPresetCommand())
}

func (a *program) policyTestCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "test",
		Short: "Run the policy's test blocks",
		Long: `Judge the call of each test block, and compare the decision with what the block
expects. Nothing runs, and remembered approvals play no part. The exit code is 1
if a test fails.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, err := a.openHost()
			if err != nil {
				return err
			}
			results, err := operate.RunTests(cmd.Context(), host, a.sessionOptions())
			if err != nil {
				return err
			}
			failed := 0
			for _, result := range results {
				if !result.Passed {
					failed++
				}
				if !a.json {
					fmt.Print(result)
				}
			}
			switch {
			case a.json:
				err = printJSON(results)
			case len(results) == 0:
				fmt.Println("The policy has no test blocks.")
			default:
				fmt.Printf("%d passed, %d failed\n", len(results)-failed, failed)
			}
			if err == nil && failed > 0 {
				return exitCode(exitFailure)
			}
			return err
		},
	}
}

func (a *program) policyImportCommand() *cobra.Command {
	var from string
	cmd := &cobra.Command{
		Use:   "import --from claude-code FILE",
		Short: "Print another tool's permission rules as a policy",
		Long: `Print the permissions of a Claude Code settings file as a policy block, with a
comment for each rule that has no exact equivalent. Nothing is changed.`,
		Example: `  errand policy import --from claude-code .claude/settings.json > draft.hcl
  errand policy replay draft.hcl`,
		Args: operands("FILE"),
		RunE: func(_ *cobra.Command, args []string) error {
			if from == "" {
				return fmt.Errorf("say whose rules %s holds: --from claude-code", args[0])
			}
			settings, err := readFileOperand(args[0])
			if err != nil {
				return err
			}
			text, err := importSettings(settings, args[0])
			if err != nil {
				return fmt.Errorf("cannot import %s: %w", args[0], err)
			}
			return a.printPolicyText(text)
		},
	}
	addChoice(cmd, "from", &from, "claude-code")
	cmd.Flag("from").Usage = "the `CLIENT` whose settings FILE holds: claude-code"
	return cmd
}

// importSettings translates the settings that were read from a file, or from standard input if its name is "-".
func importSettings(settings []byte, name string) (string, error) {
	if name == "-" {
		return claudecode.Import(settings, "", "")
	}
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	home, err := homedir.Dir()
	if err != nil {
		return "", err
	}
	return claudecode.Import(settings, path, home)
}

func (a *program) policyPresetCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "preset NAME",
		Short:     "Print the rules of a preset",
		Example:   "  errand policy preset inspect",
		ValidArgs: preset.Names(),
		Args:      operands("NAME"),
		RunE: func(_ *cobra.Command, args []string) error {
			text, err := preset.Source(args[0])
			if err != nil {
				return err
			}
			return a.printPolicyText(string(text))
		},
	}
}

func (a *program) printPolicyText(text string) error {
	if a.json {
		return printJSON(map[string]string{"hcl": text})
	}
	_, err := fmt.Print(text)
	return err
}
