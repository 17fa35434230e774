package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTheLoginShellIsAskedAgainAfterTheShellPluginFailed(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	s.Set(testkit.Setup{Environment: "login_shell = true"})
	// The login shell's parent is its supervisor, whose parent is the plugin.
	s.Put(filepath.Join(s.Home, ".bash_profile"), `export DEPLOY_TOKEN=`+madeUpToken+`
read -r _ _ _ plugin _ </proc/$PPID/stat
if [ ! -e ~/mended ] && [[ $(readlink /proc/$plugin/exe) == */errand-plugin-shell ]]; then kill -9 $plugin; fi
`)
	s.Put("deploy.sh", madeUpToken)
	s.Put("other", "")
	m := s.MCP()
	m.OK("read_file", testkit.Input{"file_path": "other"})
	if !strings.Contains(m.Log(), "the plugin failed") {
		t.Fatalf("the shell plugin did not fail: %s", m.Log())
	}

	s.Put(filepath.Join(s.Home, "mended"), "")
	testkit.Eventually(t, "the token is masked", func() bool {
		return m.OK("read_file", testkit.Input{"file_path": "deploy.sh"}).Str("content") == "[secret DEPLOY_TOKEN]"
	})
}
