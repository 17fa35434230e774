package sdk

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// Call is one call of a tool. Its methods may be used from many goroutines,
// until Run returns.
type Call struct {
	// ID names the call in results and in the record.
	ID string
	// Session is who calls, and where.
	Session Session
	// Execution holds the operator's limits, for a tool with RunsCommands.
	Execution Execution
	// Config is the configuration that was in force when the call was planned.
	Config *Config
	// WantPreview says that an approver is about to see the plan.
	WantPreview bool
	// ChangedFiles has, for a tool with WantsChangedFiles, the absolute paths that
	// the session's calls have created or modified, the latest first. It is empty
	// while history is off. Some may be gone, or not [Call.Readable].
	ChangedFiles []string
	// ResultBytes is the room for the result's text and, unless TextOnly, for
	// its JSON. It is zero for no limit. The host cuts a result that is larger,
	// but a tool can usually choose a better place: see [Call.Overflow].
	ResultBytes int
	// TextOnly says that the model is shown the result's text, and not its JSON.
	TextOnly bool
	// OfferedTools names the tools that the agent has. See [Call.Offers].
	OfferedTools []string

	run *runState // nil until the host says run
}

// Session is one agent in one workspace.
type Session struct {
	// ID is what [Plugin.EndSession] is later called with.
	ID string
	// Agent is the agent's name.
	Agent string
	// Workspace is the absolute folder at which relative paths start.
	Workspace string
}

// Execution holds the operator's limits on a command.
type Execution struct {
	// Timeout is zero for no limit.
	Timeout time.Duration
	// OutputBytes is the budget for stdout and stderr together, in the result.
	OutputBytes int
	// Sandbox is nil unless commands must run in one.
	Sandbox *Sandbox
	// Unset and Set are what the workspace's project files change in the
	// environment: patterns of names to remove, then NAME=VALUE entries.
	Unset, Set []string
	// Direnv is what the workspace's .envrc changes after that: NAME=VALUE, or a
	// NAME to remove. With a Sandbox, no process outside it may get these.
	Direnv []string
}

// Sandbox is the boundary to put around a command. Its paths are absolute.
type Sandbox struct {
	// Writable is what may be written besides the workspace and TempDir.
	Writable []string
	// Hidden is neither readable nor writable. It includes the state folder.
	Hidden []string
	// Protected is never writable: errand's configuration, plugins and binaries.
	Protected []string
	// Network allows the machine's network.
	Network bool
	// TempDir is the session's $TMPDIR, which exists when a call runs.
	TempDir string
	// Namespaces says that commands run in the session's namespaces. These also
	// guard what the policy denies, and without Network they have a loopback of
	// their own. Package sdk/process starts programs in them.
	Namespaces bool
	// Connect says that commands reach the hosts that the policy allows.
	Connect bool
}

// Offers reports whether the agent has a tool, so that advice names no other.
// If the host has not said which it has, the answer is yes.
func (c *Call) Offers(tool string) bool {
	return len(c.OfferedTools) == 0 || slices.Contains(c.OfferedTools, tool)
}

// Overflow returns by how many bytes a result exceeds [Call.ResultBytes], or
// zero if it fits. Pass a pointer to what Run would return.
func (c *Call) Overflow(out any) int {
	if c.ResultBytes == 0 {
		return 0
	}
	result, err := resultProto(out)
	if err != nil {
		return 0 // the call fails with this error once Run returns
	}
	size := len(result.GetText())
	if !c.TextOnly || size == 0 {
		size = max(size, len(result.GetOutput()))
	}
	return max(0, size-c.ResultBytes)
}

// Path makes a path from the input absolute: a relative one starts at the
// workspace, and `~/` at the home folder. It keeps each `..`, whose meaning
// depends on symbolic links that the host resolves.
func (c *Call) Path(name string) string {
	const separator = string(filepath.Separator)
	base := c.Session.Workspace
	switch {
	case filepath.IsAbs(name):
		return name
	case name == "" || name == ".":
		return base
	case name == "~":
		return c.Config.Home
	case name[0] == '~' && os.IsPathSeparator(name[1]):
		base, name = c.Config.Home, name[2:]
	case runtime.GOOS == "windows" && os.IsPathSeparator(name[0]):
		return filepath.VolumeName(base) + name
	}
	return strings.TrimSuffix(base, separator) + separator + name
}

// Rel returns an absolute path as results show it: relative when it is inside
// the workspace, and unchanged otherwise.
func (c *Call) Rel(path string) string {
	if rel, err := filepath.Rel(c.Session.Workspace, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// Judged returns where a path that the plan reads or writes led when the host
// judged it, with symbolic links resolved. Opening that, and following no link
// on the way, opens what was judged even if a link has been swapped since.
// It fails for any other path, and before Run.
func (c *Call) Judged(path string) (string, error) {
	if c.run != nil {
		for _, judged := range c.run.paths {
			if string(judged.GetPath()) == path {
				return string(judged.GetResolved()), nil
			}
		}
	}
	return "", Errorf(CodeInternal, "the plugin asked for %s, which its plan did not name", path)
}

// Readable asks the host which of some absolute paths the caller may read, and
// returns an answer for each. A tool that searches or lists leaves out the
// others, before it applies limits or counts. It works only during Run.
func (c *Call) Readable(ctx context.Context, paths []string) ([]bool, error) {
	if c.run == nil {
		return nil, errors.New("sdk: Call.Readable works only during Run")
	}
	if len(paths) == 0 {
		return nil, nil
	}
	return c.run.readable(ctx, paths)
}

// Stdout is where Run streams raw output, for whoever watches and for the
// record. It is no part of the result. Before Run, it discards what it is given.
func (c *Call) Stdout() io.Writer {
	if c.run == nil {
		return io.Discard
	}
	return &c.run.stdout
}

// Stderr is like [Call.Stdout], for the second stream.
func (c *Call) Stderr() io.Writer {
	if c.run == nil {
		return io.Discard
	}
	return &c.run.stderr
}

// sandboxEntry is nil unless the call is running and may enter its session's namespaces.
func (c *Call) sandboxEntry() *pluginv1.SandboxEntry {
	if c.run == nil {
		return nil
	}
	return c.run.sandboxEntry
}

func newCall(config *Config, session *pluginv1.Session, execution *pluginv1.Execution) *Call {
	call := &Call{
		Config:  config,
		Session: sessionFromProto(session),
		Execution: Execution{
			Timeout:     time.Duration(execution.GetTimeoutMs()) * time.Millisecond,
			OutputBytes: int(execution.GetOutputBytes()),
			Unset:       execution.GetUnset(),
			Set:         wire.Strings(execution.GetSet()),
			Direnv:      wire.Strings(execution.GetDirenv()),
		},
	}
	if s := execution.GetSandbox(); s != nil {
		call.Execution.Sandbox = &Sandbox{
			Writable:   wire.Strings(s.GetWritable()),
			Hidden:     wire.Strings(s.GetHidden()),
			Protected:  wire.Strings(s.GetProtected()),
			Network:    s.GetNetwork(),
			TempDir:    string(s.GetTempDir()),
			Namespaces: s.GetNamespaces(),
			Connect:    s.GetConnect(),
		}
	}
	return call
}
