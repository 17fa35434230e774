package command

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/interpreter"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/plugins/internal/planner"
	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// Limits on a request, in bytes.
const (
	maxCommand       = 1 << 20
	maxDirectory     = 4095 // PATH_MAX, less its NUL
	maxJustification = 4 << 10
)

// maxHosts is how many hosts a request may name.
const maxHosts = 100

// Request is a command as a caller gives it.
type Request struct {
	Command string
	// Directory is a path as tools take it. Empty means the workspace.
	Directory string
	// Unsandboxed asks to leave the sandbox, if one is in force, and
	// Justification tells the approver why.
	Unsandboxed   bool
	Justification string
	// Connect names the hosts that the command needs, as HOST or HOST:PORT.
	Connect []string
}

// Planned is a command with all that was assumed in planning it.
type Planned struct {
	// Plan is for the host to judge.
	Plan sdk.Plan

	text, dir string
	env       []string
	shell     interpreter.Shell
	executor  *executor.Executor
}

// Plan checks a request and says what it would do.
func (r *Runner) Plan(ctx context.Context, call *sdk.Call, req Request) (*Planned, error) {
	if err := req.check(); err != nil {
		return nil, err
	}
	dir := call.Path(req.Directory)
	if len(dir) > maxDirectory {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "the directory is %d bytes, which is too long for a path", len(dir))
	}
	settings, err := r.settingsOf(call.Config)
	if err != nil {
		return nil, err
	}
	setup, err := r.Setup(ctx, call.Config)
	if err != nil {
		return nil, err
	}
	leaving := call.Execution.Sandbox != nil && req.Unsandboxed
	if leaving && strings.TrimSpace(req.Justification) == "" {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "unsandboxed needs a justification: tell the approver why the command cannot run in the sandbox")
	}
	box := call.Execution.Sandbox
	if leaving {
		box = nil
	}
	p := &Planned{text: req.Command, dir: workingDirectory(dir), env: setup.EnvIn(call, box), shell: setup.Shell, executor: r.Executor}
	p.Plan.Variables = setup.FromLogin
	p.Plan.Sandboxed = box != nil
	p.Plan.Effects = planner.Plan(ctx, p.text, planner.Options{
		Dir: p.dir, Workspace: call.Session.Workspace, Home: call.Config.Home, Shell: p.shell.Path, Env: p.env, Settings: settings,
		// The lister's programs run outside the sandbox.
		Lister: listing.New(ctx, setup.EnvIn(call, nil), call.Session.Workspace, &r.listings),

		Unwritable: unwritableIn(box, call.Session.Workspace),
	})
	p.Plan.Effects, err = planConnections(p.Plan.Effects, req.Connect, box)
	if err != nil {
		return nil, err
	}
	p.Plan.ReadOnly = programs.OnlyRead(p.Plan.Effects)
	title := "run in " + p.dir
	if leaving {
		title += ", outside the sandbox"
		p.Plan.Effects = append(p.Plan.Effects, sdk.Effect{Kind: sdk.KindEscalation, Reason: req.Justification})
	}
	if call.WantPreview {
		p.Plan.Preview = sdk.Preview{Title: title, Body: p.text, Format: sdk.FormatCommand}
	}
	return p, nil
}

func (req *Request) check() error {
	switch {
	case len(req.Command) > maxCommand:
		return sdk.Errorf(sdk.CodeTooLarge, "the command is %d bytes, and the limit is 1 MiB; write its data or script to a file, and use that", len(req.Command))
	case strings.TrimSpace(req.Command) == "":
		return sdk.Errorf(sdk.CodeInvalidArgument, "the command is blank; give a shell command")
	case strings.ContainsRune(req.Command, 0):
		return sdk.Errorf(sdk.CodeInvalidArgument, `the command holds a NUL byte, which a shell cannot take; have it print one, as with printf '\0'`)
	case strings.ContainsRune(req.Directory, 0):
		return sdk.Errorf(sdk.CodeInvalidArgument, "the directory holds a NUL byte, which no path can")
	case len(req.Connect) > maxHosts:
		return sdk.Errorf(sdk.CodeTooLarge, "connect has %d hosts, and the limit is %d; name those in blocked_hosts", len(req.Connect), maxHosts)
	case slices.ContainsFunc(req.Connect, func(host string) bool { return host == "" || strings.ContainsAny(host, "/* ") }):
		return sdk.Errorf(sdk.CodeInvalidArgument, "connect takes HOST or HOST:PORT, such as example.com, with no scheme, path or wildcard")
	case len(req.Justification) > maxJustification:
		return sdk.Errorf(sdk.CodeTooLarge, "the justification is %d bytes, and the limit is 4 KiB; a sentence or two will do", len(req.Justification))
	}
	return nil
}

// workingDirectory returns the name that the shell will know its directory by.
// Bash takes `cd ..` from that name, so the planner must start from the same one,
// and it must hold no `..` for Bash and the kernel to read differently.
func workingDirectory(path string) string {
	if !slices.Contains(strings.Split(filepath.ToSlash(path), "/"), "..") {
		return filepath.Clean(path)
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Job returns the planned command, to run where the host judged it to be.
func (p *Planned) Job(call *sdk.Call) (*executor.Job, error) {
	dir, err := call.Judged(p.dir)
	if err != nil {
		return nil, err
	}
	if err := checkDirectory(p.dir, call.Rel(p.dir)); err != nil {
		return nil, err
	}
	cmd := supervisor.Command{Path: p.shell.Path, Dir: dir, Env: append(slices.Clip(p.env), "PWD="+p.dir)}
	cmd.Args, cmd.Script = p.shell.Invocation(p.text)
	return p.executor.NewJob(call, cmd, p.Plan.Sandboxed)
}

// checkDirectory gives a clear error for a bad working directory. The error from
// starting the shell there would name the shell instead.
func checkDirectory(dir, shown string) error {
	if shown == "." {
		shown = dir
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		return sdk.Errorf(sdk.CodeInvalidArgument, "the directory %s is a file; give a folder", shown)
	} else if err == nil {
		_, err = os.Stat(dir + string(filepath.Separator) + ".") // needs the right to enter it
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return sdk.Errorf(sdk.CodeNotFound, "the directory %s does not exist; create it, or give another", shown)
	case errors.Is(err, fs.ErrPermission):
		return sdk.Errorf(sdk.CodeDenied, "the system does not let errand's user enter the directory %s; give another", shown)
	}
	return sdk.Errorf(sdk.CodeInvalidArgument, "the directory %s cannot be used: %v", plaintext.Clip(shown, 200), errors.Unwrap(err))
}
