package cli

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/frontend/hook"
	"github.com/errand/errand/host/internal/operate/connect"
	"github.com/errand/errand/internal/plaintext"
)

// exitBlocked is the one code by which a hook's failure blocks a call, in every client.
const exitBlocked = 2

// A client lets a call go on when it gives up on a hook, so the hook gives up
// first. Its answer may have to wait a minute for an approver.
const (
	hookStartTimeout  = 10 * time.Second
	hookAnswerTimeout = 80 * time.Second
)

func (a *program) hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook CLIENT",
		Short: "Judge a call of a client's own tool",
		Long: `Read one hook event of a client on stdin, and answer it in that client's format.
"errand connect" installs this command. On any error it exits with 2, which blocks
the call.`,
		ValidArgs: connect.Clients(),
		Args:      someOperands(1, 1, "CLIENT"),
		RunE: func(cmd *cobra.Command, args []string) error {
			watchdog := time.AfterFunc(hookStartTimeout, func() {
				fmt.Fprintln(os.Stderr, "errand: the call is blocked, because judging it took too long. The operator can run `errand doctor`.")
				os.Exit(exitBlocked)
			})
			event, err := hook.Read(args[0], os.Stdin)
			if err == nil && event.NeedsAnswer() {
				err = a.answerHook(cmd.Context(), event, watchdog)
			}
			if err == nil || event != nil && event.IsAfterCall() {
				return err
			}
			fmt.Fprintf(os.Stderr, "errand: the call is blocked: %s\n", plaintext.Text(err.Error()))
			return exitCode(exitBlocked)
		},
	}
}

func (a *program) answerHook(ctx context.Context, event *hook.Event, watchdog *time.Timer) error {
	debug.SetGCPercent(400) // else one collection takes a sixth of a short life
	// The built-in defaults must not take the place of a policy that has gone missing.
	path, explicit, err := config.Locate(a.configFlag)
	if err == nil && explicit {
		_, err = os.Stat(path)
	}
	if err != nil {
		return fmt.Errorf("there is no configuration: %w", err)
	}
	host, err := a.openHost()
	if err != nil {
		return err
	}
	session, err := event.Join(host, a.sessionOptions())
	if err != nil {
		return err
	}
	watchdog.Reset(hookAnswerTimeout)
	return event.Answer(ctx, session, os.Stdout)
}
