package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
)

// operands is cobra.ExactArgs with a message that names what is wanted.
func operands(names ...string) cobra.PositionalArgs {
	return someOperands(len(names), len(names), strings.Join(names, " and ")+", and nothing more")
}

// someOperands is the same for cobra.RangeArgs.
func someOperands(least, most int, wanted string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || len(args) > most {
			return fmt.Errorf("%s takes %s", cmd.CommandPath(), wanted)
		}
		return nil
	}
}

// readFileOperand reads a file, or stdin for -, up to the size of a configuration.
func readFileOperand(name string) ([]byte, error) {
	if name == "-" {
		return readStdin(config.Read)
	}
	return config.ReadFile(name)
}

// choiceFlag is a flag with few values, which refuses any other, since a typo would silently match nothing.
type choiceFlag[T ~string] struct {
	value   *T
	choices []string
}

func addChoice[T ~string](cmd *cobra.Command, name string, value *T, choices ...T) {
	flag := choiceFlag[T]{value: value}
	for _, choice := range choices {
		flag.choices = append(flag.choices, string(choice))
	}
	cmd.Flags().Var(flag, name, fmt.Sprintf("the `%s`: %s", strings.ToUpper(name), strings.Join(flag.choices, ", ")))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(flag.choices, cobra.ShellCompDirectiveNoFileComp))
}

func (c choiceFlag[T]) Type() string   { return "string" }
func (c choiceFlag[T]) String() string { return string(*c.value) }

func (c choiceFlag[T]) Set(text string) error {
	if !slices.Contains(c.choices, text) {
		return fmt.Errorf("use one of %s", strings.Join(c.choices, ", "))
	}
	*c.value = T(text)
	return nil
}
