// Package cli is errand's command line. Each file holds a command, which parses
// its arguments, calls the package that does the work, and prints.
package cli

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/internal/plaintext"
)

// Exit codes. Commands that pass on the code of what they ran keep clear of the
// low ones, as timeout(1) and env(1) do.
const (
	exitFailure  = 1
	exitUsage    = 2
	exitTimedOut = 124
	exitFailed   = 125
	exitRefused  = 126
	exitSignaled = 128 // plus the signal's number
)

// exitCode is an error that only sets the exit code. Its message has been printed already.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// runsTools annotates a command whose own failures exit with exitFailed.
const runsTools = "runs-tools"

// Main runs errand and returns its exit code.
func Main(args []string) int {
	ctx := untilInterrupted()
	a := &program{}
	defer a.close()
	root := a.rootCommand()
	root.SetArgs(args)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := refuseUnusedFlags(cmd)
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[exitCode](err); ok {
		return int(code)
	}
	fmt.Fprintf(os.Stderr, "errand: %s\n", plaintext.Text(err.Error()))
	if !started {
		fmt.Fprintf(os.Stderr, "See `%s --help`.\n", cmd.CommandPath())
	}
	_, passesCodeOn := cmd.Annotations[runsTools]
	switch {
	case passesCodeOn:
		return exitFailed
	case !started:
		return exitUsage
	}
	return exitFailure
}

func (a *program) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "errand",
		Short: "Run an AI agent's commands, edits and searches under a policy",
		Long: `errand runs an AI agent's shell commands, file edits and searches on this
machine, under a policy that you write. Every call is judged before it runs, and
recorded.

Start with "errand config init", then "errand connect" a client.`,
		Version:       buildinfo.Version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.configFlag, "config", "", "the configuration `FILE` (default $ERRAND_CONFIG, else ~/.config/errand/config.hcl)")
	flags.StringVar(&a.agent, "agent", "", "the `NAME` of the agent (default \"default\", else the only one)")
	flags.StringVar(&a.workspace, "workspace", "", "the workspace `FOLDER` (default the agent's, else the current one)")
	flags.BoolVar(&a.json, "json", false, "print one JSON document")
	flags.StringVar(&a.logLevel, "log-level", "", "log to stderr from this `LEVEL` up: debug, info, warn, error or off (default $ERRAND_LOG, else warn)")

	section := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, cmd := range commands {
			cmd.GroupID = id
			root.AddCommand(cmd)
		}
	}
	section("run", "Run tools:", a.execCommand(), a.callCommand(), a.toolsCommand(), a.mcpCommand(), a.serveCommand(), a.hookCommand())
	section("history", "Review and undo:", a.changesCommand(), a.undoCommand(), a.sessionsCommand())
	section("operate", "Operate:", a.configCommand(), a.connectCommand(), a.agentCommand(), a.policyCommand(), a.trustCommand(), a.approvalsCommand(),
		a.recordsCommand(), a.pluginCommand(), a.consoleCommand(), a.doctorCommand())
	root.AddCommand(a.versionCommand())
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		refuseUnknown(completion)
	}
	return root
}

// group returns a command that only holds others.
func group(use, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short}
	cmd.AddCommand(commands...)
	refuseUnknown(cmd)
	return cmd
}

// refuseUnknown makes a mistyped subcommand an error. Left to itself, cobra
// answers one with the help and success.
func refuseUnknown(group *cobra.Command) {
	group.SuggestionsMinimumDistance = 2
	group.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	group.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
			return fmt.Errorf("%s has no command %q; did you mean %q?", cmd.CommandPath(), args[0], similar[0])
		}
		return fmt.Errorf("%s has no command %q", cmd.CommandPath(), args[0])
	}
}
