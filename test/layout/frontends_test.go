package layout

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// A front end reads a request and shows the outcome. What lies between has one
// home, so that all front ends give the same answer.
func TestFrontEndsHoldNoLogic(t *testing.T) {
	homes := map[string]*regexp.Regexp{
		"operate.Check":      regexp.MustCompile(`[sS]ession\.(Check|Offered)\(`),
		"operate.Editor":     regexp.MustCompile(`\bedit\.File\b`),
		"operate.OpenDraft":  regexp.MustCompile(`\bopts\.Config\b|app\.Options\{[^}]*\bConfig:`),
		"record.ParseEnding": regexp.MustCompile(`json:"(exit_code|signal)"|"timed_out"`),
	}
	files, err := filepath.Glob(filepath.Join(testkit.Root(), "host", "internal", "frontend", "*", "*.go"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no front ends: %v", err)
	}
	for _, file := range files {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for home, bypass := range homes {
			if at := bypass.FindIndex(source); at != nil {
				line := 1 + bytes.Count(source[:at[0]], []byte("\n"))
				t.Errorf("%s:%d: use %s in place of %s", file, line, home, source[at[0]:at[1]])
			}
		}
	}
}

func TestLayersBelowTheFrontEndsDoNotImportThem(t *testing.T) {
	for _, layer := range []string{"operate", "config", "policy"} {
		forbid(t, "./host/internal/"+layer+"/...", "Deps", "./host/internal/frontend")
	}
}

func TestTheEvaluatorReadsNoHCL(t *testing.T) {
	forbid(t, "./host/internal/policy", "Imports", "./host/internal/config", "github.com/hashicorp/hcl/v2/")
}
