package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/plaintext"
)

func (a *program) recordsOutputCommand() *cobra.Command {
	stream, raw := record.Stdout, false
	cmd := &cobra.Command{
		Use:   "output ID",
		Short: "Print all the output that was kept of a call",
		Long: `Print all the output that was kept of a call, with control characters made
visible. The ID "last" stands for the newest call.`,
		Example: "  errand records output last --stream stderr | less\n  errand records output last --raw >build.log",
		Args:    operands("ID"),
		RunE: withRecord(func(ctx context.Context, store *record.Store, args []string) error {
			if a.json {
				return errors.New("output is not JSON; `errand records show ID --json` has the call's result")
			} else if raw && term.IsTerminal(int(os.Stdout.Fd())) {
				return errors.New("raw output could take control of this terminal; send it to a file or a pipe, or leave out --raw")
			}
			row, err := a.findRecord(ctx, store, args[0])
			if err != nil {
				return err
			}
			return printStream(ctx, store, row.CallID, stream, raw)
		}),
	}
	addChoice(cmd, "stream", &stream, record.Stdout, record.Stderr)
	cmd.Flags().BoolVar(&raw, "raw", false, "write the exact bytes, to a file or a pipe")
	return cmd
}

func printStream(ctx context.Context, store *record.Store, id, stream string, raw bool) error {
	for offset := int64(0); ; {
		chunk, err := store.ReadOutput(ctx, id, stream, offset, 1<<20)
		if err != nil || chunk.Next == offset {
			return err
		}
		if chunk.Dropped > 0 && raw {
			fmt.Fprintf(os.Stderr, "errand: %d bytes from offset %d were not kept\n", chunk.Dropped, offset)
		} else if chunk.Dropped > 0 {
			fmt.Printf("\n[%d bytes were not kept]\n", chunk.Dropped)
		}
		if !raw {
			chunk.Data = []byte(plaintext.Text(string(chunk.Data)))
		}
		if _, err := os.Stdout.Write(chunk.Data); err != nil {
			return err
		}
		offset = chunk.Next
	}
}
