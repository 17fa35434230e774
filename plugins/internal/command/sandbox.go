package command

import (
	"path/filepath"

	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/sdk"
)

// SandboxHint goes with output that [sandbox.Rules.Explains].
const SandboxHint = "The sandbox may have caused this: it blocks writes outside the workspace and $TMPDIR, " +
	"reads of hidden paths and listings of the folders above them, and the network unless that is allowed."

// Confinement says for a result what is enforced on cmd, or "" if the operator asks for nothing.
func Confinement(call *sdk.Call, cmd *supervisor.Command) string {
	switch {
	case cmd.Sandbox != nil:
		return cmd.Sandbox.String()
	case call.Execution.Sandbox != nil:
		return "none; the command was approved to run unsandboxed"
	}
	return ""
}

// prepareSandbox is called for every command, since links and folders change.
func prepareSandbox(call *sdk.Call, env []string) (*sandbox.Rules, error) {
	box := call.Execution.Sandbox
	spec := &sandbox.Spec{
		Workspace: call.Session.Workspace, TempBase: environ.Get(env, "TMPDIR"),
		Writable: box.Writable, Hidden: box.Hidden, Protected: box.Protected, Network: box.Network,
	}
	if !filepath.IsAbs(spec.TempBase) {
		spec.TempBase = "/tmp"
	}
	return sandbox.Prepare(spec)
}
