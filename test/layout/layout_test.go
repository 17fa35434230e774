// Package layout tests the shape of the source tree.
package layout

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

const module = "github.com/errand/errand/"

// imports maps each package under pattern to the given field of `go list`.
func imports(t *testing.T, pattern, field string) map[string][]string {
	t.Helper()
	cmd := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, pattern)
	cmd.Dir = testkit.Root()
	out, err := cmd.Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %s: %v", pattern, err)
	}
	byPackage := map[string][]string{}
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "./")) {
		fields := strings.Fields(line)
		byPackage[fields[0]] = fields[1:]
	}
	return byPackage
}

func forbid(t *testing.T, pattern, field string, prefixes ...string) {
	t.Helper()
	for pkg, imported := range imports(t, pattern, field) {
		for _, path := range imported {
			for _, prefix := range prefixes {
				if strings.HasPrefix(path, prefix) {
					t.Errorf("%s imports %s", pkg, path)
				}
			}
		}
	}
}

func TestImportsRunOneWay(t *testing.T) {
	forbid(t, "./proto/...", "Deps", "./sdk", "./host", "./plugins", "./internal")
	forbid(t, "./sdk/...", "Deps", "./host", "./plugins")
	forbid(t, "./internal/...", "Deps", "./host", "./plugins")
	forbid(t, "./plugins/...", "Deps", "./host")
	forbid(t, "./host/...", "Deps", "./plugins")
	forbid(t, "./examples/...", "Imports", "./host", "./plugins", "./internal")
}

func TestTheHostKnowsNothingOfBash(t *testing.T) {
	forbid(t, "./host/...", "Deps", "mvdan.cc/sh", "github.com/creack/pty")
}

func TestPluginsNeedOnlyTheSDK(t *testing.T) {
	for _, pattern := range []string{"./plugins/...", "./examples/plugins/..."} {
		forbid(t, pattern, "Imports", "google.golang.org/grpc", "github.com/hashicorp/go-plugin")
	}
}

// What a plugin links, it pays for at every start.
func TestPluginBinariesStayLight(t *testing.T) {
	forbid(t, "./plugins/cmd/...", "Deps", "github.com/modelcontextprotocol", "github.com/hashicorp/hcl", "github.com/spf13")
	forbid(t, "./plugins/cmd/errand-plugin-shell", "Deps", "modernc.org")
}
