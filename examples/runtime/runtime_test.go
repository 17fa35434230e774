//go:build unix

package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestTheScriptMendsTheProject(t *testing.T) {
	s := testkit.New(t)
	if err := os.CopyFS(s.Work, os.DirFS("testdata/project")); err != nil {
		t.Fatal(err)
	}
	s.UseGo()
	server := s.Serve("--console", "off", "--config", testkit.Root()+"/examples/runtime/config.hcl")

	if err := run(server.Socket, s.Work, mend); err != nil {
		t.Fatal(err)
	}
	if code := s.Get("sum.go"); !strings.Contains(code, correction) {
		t.Errorf("sum.go is not mended:\n%s", code)
	}
	var rows []struct{ Tool string }
	s.JSON(&rows, "records", "list")
	var tools []string
	for _, row := range slices.Backward(rows) {
		tools = append(tools, row.Tool)
	}
	if want := []string{"local_exec", "search", "read_file", "edit_file", "local_exec"}; !slices.Equal(tools, want) {
		t.Errorf("the record has %q, want %q", tools, want)
	}
}
