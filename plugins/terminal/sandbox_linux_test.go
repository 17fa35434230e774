package terminal

import (
	"strings"
	"testing"

	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestSandbox(t *testing.T) {
	t.Parallel()
	if _, err := sandbox.Mechanism(); err != nil {
		t.Skip("this machine cannot test the sandbox:", err)
	}
	p := plugintest.Start(t, plugintest.Options{})
	before := open(t, p, "cat")
	p.Execution.Sandbox = &sdk.Sandbox{Hidden: []string{p.StateDir}, TempDir: t.TempDir()}
	u := open(t, p, "PS1= bash --norc -i")
	u.send("touch in $TMPDIR/in && stty -F /dev/tty size >/dev/stdout; touch ~/out; exit\n")
	r := u.finish()
	if !strings.Contains(r.Output, "40 120") || !strings.Contains(r.Output, "out': Permission denied") || !strings.Contains(r.Text(), "The sandbox may") {
		t.Errorf("got %s", r.Text())
	}
	for id, want := range map[string]bool{u.id: true, before.id: false} {
		if plan, err := p.Plan("terminal_write", fields{"terminal_id": id, "input": "x"}); err != nil || plan.Sandboxed != want {
			t.Errorf("want Sandboxed %v, got %+v, %v", want, plan, err)
		}
	}
	p.Execution.Sandbox.Hidden = []string{p.Workspace + "/.env"}
	wantRefusal(t, p.Call("terminal_start", fields{"command": "cat"}), sdk.CodeDenied, ".env is inside the workspace")
}
