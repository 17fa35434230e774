package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/statedir"
)

func (a *program) recordsCommand() *cobra.Command {
	return group("records", "Look through the record of calls",
		a.recordsListCommand(), a.recordsShowCommand(), a.recordsOutputCommand(), a.recordsExportCommand(), a.recordsPruneCommand())
}

// recordDir returns the folder of the record, which is the operator's: an
// agent's command is refused.
func recordDir() (string, error) {
	dir, err := statedir.Path()
	if err != nil {
		return "", err
	}
	return dir, state.RefuseUnderHost(dir, "open the record")
}

// withRecord opens the record without a host, so that it can be read while the
// configuration is broken, and reading never prunes.
func withRecord(run func(ctx context.Context, store *record.Store, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		dir, err := recordDir()
		if err != nil {
			return err
		}
		store, err := record.Open(dir, record.Options{})
		if err != nil {
			return err
		}
		defer store.Close()
		return run(cmd.Context(), store, args)
	}
}

// findRecord returns the row with that ID, or for "last" the newest.
func (a *program) findRecord(ctx context.Context, store *record.Store, id string) (record.Row, error) {
	if id == "last" {
		filter := record.Filter{Limit: 1}
		if err := a.completeFilter(&filter); err != nil {
			return record.Row{}, err
		}
		rows, err := store.List(ctx, filter)
		if err != nil {
			return record.Row{}, err
		} else if len(rows) == 0 {
			return record.Row{}, errors.New("the record has no calls")
		}
		id = rows[0].CallID
	}
	row, err := store.Get(ctx, id)
	if errors.Is(err, record.ErrNotFound) {
		err = fmt.Errorf("%w; `errand records list` shows the calls that have not been pruned", err)
	}
	if err != nil {
		return record.Row{}, err
	}
	return row, a.requireSelected(id, row.Agent, row.Workspace)
}

// completeFilter checks a filter from a command's flags, and adds the global flags.
func (a *program) completeFilter(f *record.Filter) error {
	if f.Limit < 0 {
		return errors.New("--limit cannot be negative; 0 takes all")
	}
	selected, err := a.selection()
	f.Agent, f.Workspace = selected.agent, selected.workspace
	return err
}

// addRecordFilter adds the flags that fill in f.
func (a *program) addRecordFilter(cmd *cobra.Command, f *record.Filter, limit int) {
	flags := cmd.Flags()
	flags.StringVar(&f.Tool, "tool", "", "only calls of the tool `NAME`")
	addChoice(cmd, "decision", &f.Decision, "allow", "ask", "deny")
	addChoice(cmd, "state", &f.State, record.States...)
	flags.Var(recordTime{&f.Since}, "since", "only calls since `WHEN`: an age (90m, 7d) or a date (2026-01-31, 2026-01-31T09:30)")
	flags.Var(recordTime{&f.Until}, "until", "only calls before `WHEN`")
	flags.StringVar(&f.Session, "session", "", "only calls of the session `ID`")
	flags.StringVar(&f.Contains, "contains", "", "only calls whose summary or command holds `TEXT`")
	flags.StringVar(&f.Before, "before", "", "only calls older than the call `ID`, for the next page")
	flags.IntVar(&f.Limit, "limit", limit, "at most `N` calls; 0 for all")
	flags.BoolVar(&f.OldestFirst, "oldest-first", false, "start from the oldest call")
	cmd.PreRunE = func(*cobra.Command, []string) error { return a.completeFilter(f) }
}

// recordTime is a flag for an age or a date.
type recordTime struct{ value *time.Time }

func (recordTime) Type() string   { return "time" }
func (recordTime) String() string { return "" }

func (t recordTime) Set(text string) (err error) {
	*t.value, err = record.ParseTime(text, time.Now())
	return err
}
