//go:build unix && languageservers

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTheScriptRenamesAcrossFiles(t *testing.T) {
	s := testkit.New(t)
	if err := os.CopyFS(s.Work, os.DirFS("testdata/project")); err != nil {
		t.Fatal(err)
	}
	s.UseLanguageServers()
	server := s.Serve("--console", "off", "--config", testkit.Root()+"/examples/runtime/config.hcl")

	if err := run(server.Socket, s.Work, rename("Sum", "Total")); err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{"sum.go": "// Total adds numbers up.\nfunc Total(", "sum_test.go": "got := Total("} {
		if code := s.Get(file); !strings.Contains(code, want) {
			t.Errorf("%s lacks %q:\n%s", file, want, code)
		}
	}
}
