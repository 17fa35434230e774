//go:build clients && linux

package clients

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"testing"
)

func TestCodexStillRunsAHookThatTheUserAddedLater(t *testing.T) {
	m := newMachine(t, &codex)
	m.OK("connect", m.name)
	path := filepath.Join(m.Home, m.settingsFile)
	const command = "echo my own hook says no >&2; exit 2"
	identity := `{"event_name":"pre_tool_use","hooks":[{"async":false,"command":"` + command + `","timeout":9,"type":"command"}]}`
	m.Put(path, m.Get(path)+fmt.Sprintf(`
[[hooks.PreToolUse]]
hooks = [{type = "command", command = %q, timeout = 9}]

[hooks.state."%s:pre_tool_use:1:0"]
trusted_hash = "sha256:%x"
`, command, path, sha256.Sum256([]byte(identity))))

	write := m.write(m.Path("a.txt"), "a\n").wanting("my own hook says no")
	for _, flag := range []string{"--scope=user", "--agent=builder", "--remove"} {
		calls := len(m.rows())
		m.OK("connect", m.name, flag)
		m.drive(m.allowEdits, []step{write})
		if judged := len(m.rows()) > calls; judged == (flag == "--remove") {
			t.Errorf("after connect %s, errand's hook ran: %t", flag, judged)
		}
	}
}
