package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/record"
)

func (a *program) recordsPruneCommand() *cobra.Command {
	var limits record.Limits
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the calls that are past the record's limits",
		Long: `Remove the oldest calls until the record is within retain_days and max_bytes, as
running hosts do now and then. Running calls are spared.`,
		Example: "  errand records prune\n  errand records prune --until 7d",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			// The global flag filters the other subcommands; ignoring it would lose calls.
			if a.agent != "" {
				return errors.New("prune removes the calls of all agents; leave out --agent")
			} else if cmd.Flags().Changed("max-bytes") && limits.MaxBytes <= 0 {
				return errors.New("--max-bytes must be 1 or more; --until 0s empties the record")
			}
			return nil
		},
		RunE: withRecord(func(ctx context.Context, store *record.Store, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			if limits.RetainDays = cfg.Record.RetainDays; limits.MaxBytes == 0 {
				limits.MaxBytes = cfg.Record.MaxBytes
			}
			done, err := store.Prune(ctx, limits)
			if err != nil {
				return err
			} else if a.json {
				return printJSON(done)
			}
			calls := "calls"
			if done.Removed == 1 {
				calls = "call"
			}
			_, err = fmt.Printf("Removed %d %s and freed %s. The record takes %s.\n",
				done.Removed, calls, humanize.IBytes(uint64(done.FreedBytes)), humanize.IBytes(uint64(done.Bytes)))
			return err
		}),
	}
	cmd.Flags().Var(recordTime{&limits.Before}, "until", "also remove all calls before `WHEN`: an age (7d) or a date (2026-01-31)")
	cmd.Flags().Int64Var(&limits.MaxBytes, "max-bytes", 0, "keep at most `N` bytes, in place of max_bytes")
	return cmd
}
