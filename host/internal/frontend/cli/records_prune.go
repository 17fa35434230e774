package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/record"
)

func (a *program) recordsPruneCommand() *cobra.Command {
	var limits record.Limits
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove the calls that are past the record's limits",
		Long: `Bring the record within retain_days and max_bytes, as running hosts do now and
then. To make room, old output goes before any call. Running calls are spared.
The history of changed files is pruned too.`,
		Example: "  errand records prune\n  errand records prune --until 7d",
		Args:    cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("max-bytes") && limits.MaxBytes <= 0 {
				return errors.New("--max-bytes must be 1 or more; --until 0s empties the record")
			}
			return nil
		},
		RunE: withRecord(func(ctx context.Context, store *record.Store, _ []string) error {
			cfg, err := a.loadConfig()
			if err != nil {
				return err
			}
			limits.RetainDays = cfg.Record.RetainDays
			limits.MaxBytes = cmp.Or(limits.MaxBytes, cfg.Record.MaxBytes)
			done, err := store.Prune(ctx, limits)
			if err != nil {
				return err
			}
			historyFreed, err := a.pruneHistory(ctx, limits.Before)
			if err != nil {
				return fmt.Errorf("the record was pruned, but not the history: %w", err)
			}
			if a.json {
				return printJSON(struct {
					record.Pruned
					HistoryFreedBytes int64 `json:"history_freed_bytes"`
				}{done, historyFreed})
			}
			if historyFreed > 0 {
				defer fmt.Printf("Freed %s of history.\n", humanize.IBytes(uint64(historyFreed)))
			}
			trimmed := ""
			if done.Trimmed > 0 {
				trimmed = ", dropped the output or long input of " + english.Plural(int(done.Trimmed), "other", "") + ","
			}
			_, err = fmt.Printf("Removed %s%s and freed %s. The record takes %s.\n",
				english.Plural(int(done.Removed), "call", ""), trimmed, humanize.IBytes(uint64(done.FreedBytes)), humanize.IBytes(uint64(done.Bytes)))
			return err
		}),
	}
	cmd.Flags().Var(recordTime{&limits.Before}, "until", "also remove all calls before `WHEN`: an age (7d) or a date (2026-01-31)")
	cmd.Flags().Int64Var(&limits.MaxBytes, "max-bytes", 0, "keep at most `N` bytes, in place of max_bytes")
	return cmd
}

func (a *program) pruneHistory(ctx context.Context, before time.Time) (freed int64, err error) {
	host, err := a.openHost()
	if err != nil {
		return 0, err
	}
	return operate.PruneHistory(ctx, host, before)
}
