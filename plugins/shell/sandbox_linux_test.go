package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func sandboxed(t *testing.T) *plugintest.Plugin {
	t.Helper()
	if _, err := sandbox.Mechanism(); err != nil {
		t.Skip("this machine cannot test the sandbox:", err)
	}
	p := plugintest.Start(t, plugintest.Options{Environment: sdk.Environment{Set: map[string]string{"TMPDIR": t.TempDir()}}})
	p.Execution.Sandbox = &sdk.Sandbox{Hidden: []string{p.StateDir}, TempDir: t.TempDir()}
	return p
}

func TestSandboxedResult(t *testing.T) {
	t.Parallel()
	p := sandboxed(t)
	call := p.Call("local_exec", fields{"command": `touch in "$TMPDIR/in"; env | grep -c ^TMPDIR=; echo permission denied`})
	var r result
	call.Decode(&r)
	wantExit(t, r, 0, "1\npermission denied\n")
	if !call.Plan.Sandboxed || r.Notes != nil {
		t.Errorf("got %+v and %s", call.Plan, call.Output)
	}
	wantText(t, r.Sandbox, "Landlock ABI", "no network", p.Workspace, p.StateDir)
	wantText(t, call.Text, r.Sandbox)

	r = execute(p, "touch ~/out")
	wantExit(t, r, 1, "")
	wantText(t, strings.Join(r.Notes, " "), "The sandbox may have caused this", "unsandboxed: true")
	wantText(t, finding(t, p, "sandbox").Detail, "Landlock ABI", "no network")
}

func TestUnsandboxed(t *testing.T) {
	t.Parallel()
	p := sandboxed(t)
	input := fields{"command": "touch ~/out", "unsandboxed": true}
	if call := p.Call("local_exec", input); call.Code() != sdk.CodeInvalidArgument || !strings.Contains(call.Err.Message, "justification") {
		t.Errorf("without a justification: %v", call.Err)
	}
	input["justification"] = "it installs a tool"
	call := p.Call("local_exec", input)
	if last := call.Plan.Effects[len(call.Plan.Effects)-1]; call.Plan.Sandboxed || last.String() != "escalation: it installs a tool" {
		t.Errorf("the plan is %+v", call.Plan)
	}
	wantText(t, string(call.Output), `"exit_code":0`, `"sandbox":"none`)

	// With no sandbox there is nothing to leave, and nothing to ask.
	p.Execution.Sandbox = nil
	call = p.Call("local_exec", input)
	if last := call.Plan.Effects[len(call.Plan.Effects)-1]; last.Kind == sdk.KindEscalation || strings.Contains(string(call.Output), "sandbox") {
		t.Errorf("got %+v and %s", call.Plan, call.Output)
	}
}

func TestSandboxFailsClosed(t *testing.T) {
	t.Parallel()
	p := sandboxed(t)
	for reason, c := range map[string]struct {
		code sdk.Code
		box  sdk.Sandbox
	}{
		"config.hcl is inside the workspace": {sdk.CodeDenied, sdk.Sandbox{Protected: []string{p.Workspace + "/config.hcl"}}},
		"cannot create a writable folder":    {sdk.CodeUnavailable, sdk.Sandbox{Writable: []string{put(t, p.Home+"/file", "") + "/below"}}},
	} {
		p.Execution.Sandbox = &c.box
		if call := p.Call("local_exec", fields{"command": "touch ran"}); call.Code() != c.code || !strings.Contains(call.Err.Message, reason) {
			t.Errorf("want a refusal with %q, got %v", reason, call.Err)
		}
		if f := finding(t, p, "sandbox"); !strings.Contains(f.Detail, reason) || f.Fix == "" {
			t.Errorf("the doctor says %+v", f)
		}
	}
	if _, err := os.Stat(filepath.Join(p.Workspace, "ran")); err == nil {
		t.Error("the command ran")
	}
}
