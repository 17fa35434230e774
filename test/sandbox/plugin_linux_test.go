package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAnyPluginStartsProcessesInTheSessionsSandbox(t *testing.T) {
	t.Parallel()
	m := newMachine(t, asRoot())
	plugin := fmt.Sprintf("plugin \"pipe\" {\ndirectory = %q\n}\n", testkit.BuildPlugin(t, "pipe", "./test/sandbox/pipeplugin"))
	m.outside("echo mauve >.env")
	m.start("", "")
	setup := testkit.Setup{
		Environment: "login_shell = false\nset = { SET = \"set\" }", Policy: "sandboxed = \"allow\"\n" + denyRules,
		Extra: "sandbox {\nenabled = true\n}\n" + plugin,
	}
	m.Set(setup)
	pipe := func(script string) testkit.Result { return m.host.OK("pipe", testkit.Input{"script": script}) }

	m.works("echo shared >$TMPDIR/f")
	result := pipe("echo $SET $OWN; cat $TMPDIR/f .env; touch ~/f || exit 7")
	m.want(fmt.Sprint(result.Str("stdout"), result.Fields["code"]), "set own\nshared\n7")
	pipe("setsid sleep 600 & echo $! >left")
	testkit.AwaitEnd(t, m.PIDIn("left"))

	ready := m.host.OK("pipe", testkit.Input{"script": "echo $$ >server; exec serve hello", "background": true}).Str("stdout")
	m.want(m.works("fetch "+strings.TrimPrefix(ready, "ready at ")), "hello")

	setup.Execution = "enabled = true\ntimeout_seconds = 1"
	m.Set(setup)
	m.want(fmt.Sprint(pipe("sleep 600").Fields["timed_out"]), "true")
	server := m.PIDIn("server")
	if err := m.host.Close(); err != nil || testkit.Alive(server) {
		t.Errorf("after the session (%v), the server is alive: %v", err, testkit.Alive(server))
	}
}
