package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/interpreter"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/sdk"
)

// Diagnose reports on the shell, the environment and the sandbox, by trying each.
func (r *Runner) Diagnose(ctx context.Context, call *sdk.Call) (findings []sdk.Finding) {
	shell, err := r.FindShell(call.Config)
	for _, warning := range shell.Warnings {
		findings = append(findings, sdk.Finding{Subject: "shell", Detail: warning, Fix: "Correct the variable, or unset it."})
	}
	if err != nil {
		return append(findings, sdk.Finding{Subject: "shell", Detail: err.Error(), Fix: "Install Bash, or set ERRAND_SHELL."})
	}
	added, login := diagnoseLogin(ctx, r.Login(call.Config, shell))
	env := environ.Build(call.Config.Environment, added)
	findings = append(findings, r.diagnoseShell(ctx, shell, env), login)
	findings = append(findings, diagnoseVariables(call.Config.Environment)...)
	findings = append(findings, diagnoseBinDirs(call.Config.Environment.BinDirs, env)...)
	return append(findings, r.diagnoseSandbox(ctx, call, shell, env))
}

// try runs a command that does nothing.
func (r *Runner) try(ctx context.Context, shell interpreter.Shell, env []string, rules *sandbox.Rules) error {
	const shown = 300
	cmd := &supervisor.Command{Path: shell.Path, Env: env, Dir: filepath.Dir(shell.Path), Timeout: 10 * time.Second, Sandbox: rules}
	cmd.Args, cmd.Script = shell.Invocation("exit 0")
	stderr := transcript.NewStream(shown)
	outcome, err := r.Pool.Run(ctx, cmd, io.Discard, &stderr)
	if err == nil && (outcome.Status != supervisor.Exited || outcome.ExitCode != 0) {
		text, _ := stderr.Text(shown, &sdk.Call{})
		err = fmt.Errorf("`exit 0` ended as %s, with code %d and the message %q", outcome.Status, outcome.ExitCode, text)
	}
	return err
}

func (r *Runner) diagnoseShell(ctx context.Context, shell interpreter.Shell, env []string) sdk.Finding {
	f := sdk.Finding{Subject: "shell", Detail: shell.Path + ", " + shell.Why}
	if err := r.try(ctx, shell, env, nil); err != nil {
		f.Detail += ", does not work: " + err.Error()
		f.Fix = "Set ERRAND_SHELL to the path of a working Bash."
	} else if !shell.IsBash() {
		f.Detail += "; it is not Bash, so the policy may find commands unanalyzed"
	}
	return f
}

func diagnoseLogin(ctx context.Context, login *environ.Login) (added []string, f sdk.Finding) {
	f.Subject = "login environment"
	if login == nil {
		f.Detail = "not probed; commands get the host's own"
		return nil, f
	}
	began := time.Now()
	added, err := login.Probe(ctx)
	if err != nil {
		f.Detail = fmt.Sprintf("cannot be read from %s: %v", login.Shell, err)
		f.Fix = "Have the start-up files skip what is slow or interactive when ERRAND_LOGIN_PROBE is set, or set `login_shell = false` in the environment block."
	} else {
		f.Detail = fmt.Sprintf("read from %s in %d ms", login.Shell, time.Since(began).Milliseconds())
	}
	return added, f
}

func diagnoseVariables(config sdk.Environment) (findings []sdk.Finding) {
	for _, name := range slices.Sorted(maps.Keys(config.Set)) {
		if environ.Barred(name) {
			findings = append(findings, sdk.Finding{
				Subject: "environment", Detail: name + " is in `set`, but never reaches a command: it would change how Bash or a plugin starts",
				Fix: "Remove it from the environment block.",
			})
		}
	}
	return findings
}

// diagnoseBinDirs names each plugin's program that takes the place of another,
// which an allow rule for the usual one then allows.
func diagnoseBinDirs(binDirs, env []string) (findings []sdk.Finding) {
	search := filepath.SplitList(environ.Get(env, "PATH"))
	for _, dir := range binDirs {
		at := slices.Index(search, dir)
		if environ.UnfitForPath(dir) || at < 0 {
			findings = append(findings, sdk.Finding{
				Subject: "plugin programs", Detail: fmt.Sprintf("%s cannot be put on PATH", dir),
				Fix: fmt.Sprintf("Move the plugin to a folder whose path has no %q.", filepath.ListSeparator),
			})
			continue
		}
		entries, _ := os.ReadDir(dir) // what cannot be read shadows nothing
		for _, entry := range entries {
			ours := firstProgram(search[at:at+1], entry.Name())
			if theirs := firstProgram(search[at+1:], entry.Name()); ours != "" && theirs != "" && ours != theirs {
				findings = append(findings, sdk.Finding{
					Subject: "plugin programs", Detail: ours + " shadows " + theirs, Note: true,
					Fix: "Unless that is intended, rename the plugin's program or disable the plugin.",
				})
			}
		}
	}
	return findings
}

func firstProgram(dirs []string, name string) string {
	for _, dir := range dirs {
		if path, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(dir) {
			return path
		}
	}
	return ""
}

func (r *Runner) diagnoseSandbox(ctx context.Context, call *sdk.Call, shell interpreter.Shell, env []string) sdk.Finding {
	f := sdk.Finding{Subject: "sandbox"}
	if call.Execution.Sandbox == nil {
		level, err := sandbox.Mechanism()
		if refusal, ok := errors.AsType[*sandbox.Refusal](err); ok {
			f.Detail = "off, and not available: " + refusal.Reason
		} else {
			f.Detail = "off; this machine offers " + level
		}
		return f
	}
	// The host tries the namespaces, and makes the temporary folder only for a real call.
	spec := executor.Spec(call)
	spec.TempDir = ""
	rules, err := sandbox.Prepare(spec)
	if err == nil {
		err = r.try(ctx, shell, env, rules)
	}
	refusal, refused := errors.AsType[*sandbox.Refusal](err)
	switch {
	case refused:
		f.Detail, f.Fix = "on, and every command is refused: "+refusal.Reason, strings.ToUpper(refusal.Fix[:1])+refusal.Fix[1:]+"."
	case err != nil:
		f.Detail, f.Fix = "on, and commands fail: "+err.Error(), "Remove that obstacle, or set `enabled = false` in the sandbox block."
	default:
		f.Detail = executor.Describe(call.Execution.Sandbox, rules, math.MaxInt)
	}
	return f
}
