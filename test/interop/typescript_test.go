//go:build interop && unix

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// TestTypeScriptSDK runs typescript/src/mcp.test.ts, as ./setup compiled it.
func TestTypeScriptSDK(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", filepath.Join(testkit.Root(), ".build/interop/typescript/out/mcp.test.js"))
	cmd.Env = append(os.Environ(), "ERRAND="+filepath.Join(testkit.BinDir(t), "errand"))
	output, err := cmd.CombinedOutput()
	t.Logf("\n%s", output)
	if err != nil {
		t.Fatalf("%v; `make test-interop` installs what this needs", err)
	}
}
