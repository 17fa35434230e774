//go:build interop && unix

package interop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// TestTheTypeScriptRuntimeMendsTheProject runs examples/runtime-typescript, as ./setup compiled it.
func TestTheTypeScriptRuntimeMendsTheProject(t *testing.T) {
	s := testkit.New(t)
	example := filepath.Join(testkit.Root(), "examples/runtime")
	if err := os.CopyFS(s.Work, os.DirFS(example+"/testdata/project")); err != nil {
		t.Fatal(err)
	}
	// The scratch home has no compiled standard library, and no downloaded toolchain.
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	cache, root, _ := strings.Cut(strings.TrimSpace(string(goEnv)), "\n")
	s.Env = append(s.Env, "GOCACHE="+cache, "PATH="+root+"/bin:"+os.Getenv("PATH"), "CGO_ENABLED=0", "GOFLAGS="+os.Getenv("GOFLAGS"))
	server := s.Serve("--console", "off", "--config", example+"/config.hcl")

	cmd := exec.CommandContext(t.Context(), "node", filepath.Join(testkit.Root(), ".build/interop/runtime/out/main.js"), server.Socket, s.Work)
	cmd.Env = []string{"ERRAND_PROTO=" + filepath.Join(testkit.Root(), "proto")}
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v; `make test-interop` installs what this needs\n%s", err, output)
	}
	if !strings.Contains(string(output), "--- FAIL: TestSum") {
		t.Errorf("the output of the tests was not streamed:\n%s", output)
	}
	if code := s.Get("sum.go"); !strings.Contains(code, "i := 0;") {
		t.Errorf("sum.go is not mended:\n%s", code)
	}
}
