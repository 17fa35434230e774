package cli

import (
	"io"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/errand/errand/host/internal/gate"
)

func (a *program) callCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "call TOOL ['JSON' | -]",
		Short: "Call any tool as the agent, and print its result as JSON",
		Long: `Call a tool as the agent would, and print its result as JSON. The input is a JSON
object; - reads it from stdin. "errand tools --json" shows what each tool takes.

The exit code is 0 if the call was carried out, even for a command that failed,
126 if it was refused, and 125 for any other error.`,
		Example: `  errand call read_file '{"file_path": "go.mod"}'
  errand call search '{"pattern": "func main", "glob": "*.go"}'`,
		Annotations: map[string]string{runsTools: ""},
		Args:        someOperands(1, 2, "TOOL and at most one input"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			req := gate.Request{Tool: args[0]}
			if len(args) == 2 {
				req.Input, err = readInput(args[1])
				if err != nil {
					return err
				}
			}
			result, err := a.callWithPrompt(cmd.Context(), req)
			if err != nil {
				return err
			}
			if err := printJSON(result.JSON); err != nil || result.Err == nil {
				return err
			}
			return failureCode(cmd.Context(), result)
		},
	}
}

// readInput returns a tool's input, given as an argument or as - for stdin. It
// stops just past the limit, which the gate then reports.
func readInput(arg string) ([]byte, error) {
	if arg != "-" {
		return []byte(arg), nil
	}
	return readStdin(func(stdin io.Reader) ([]byte, error) {
		// PowerShell and some editors add a BOM, or write UTF-16.
		text := transform.NewReader(stdin, unicode.BOMOverride(transform.Nop))
		return io.ReadAll(io.LimitReader(text, gate.MaxInput+1))
	})
}
