package scaffold

import (
	"bytes"
	"go/format"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/errand/errand/host/internal/plugin/launcher"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

func TestAnyValidNameGivesWellFormedFiles(t *testing.T) {
	for _, name := range []string{"a", "9-lives", "func", "Mixed_Case.v2.", strings.Repeat("n", 64)} {
		p, err := New(Options{Name: name, Dir: filepath.Join(t.TempDir(), "new", "folder")})
		if err != nil {
			t.Fatal(err)
		}
		tool := &pluginv1.Tool{Name: p.Tool, InputSchema: []byte(`{"type":"object"}`)}
		if err := launcher.CheckDescription(&pluginv1.DescribeResponse{Tools: []*pluginv1.Tool{tool}}); err != nil {
			t.Error(err)
		}
		for _, file := range p.Files {
			text, _ := os.ReadFile(filepath.Join(p.Dir, file))
			if len(text) == 0 || bytes.Contains(text, []byte("@")) {
				t.Errorf("%s of %s holds %q", file, name, text)
			}
			if formatted, err := format.Source(text); filepath.Ext(file) == ".go" && !bytes.Equal(formatted, text) {
				t.Errorf("%s of %s is not formatted: %v", file, name, err)
			}
			if err := module.CheckImportPath(modfile.ModulePath(text)); file == "go.mod" && err != nil {
				t.Error(err)
			}
		}
	}
}

func TestOnlyAReleaseRequiresItsOwnVersion(t *testing.T) {
	for version, want := range map[string]int{"v1.2.3": 1, "dev": 0, "v1.2.3-4-gabcdef0": 0, "v1.2.3+dirty": 0} {
		mod, err := modfile.Parse("go.mod", publishedModule("plugin", version), nil)
		if err != nil || len(mod.Require) != want {
			t.Errorf("%s gave %v, %v", version, mod, err)
		}
	}
}
