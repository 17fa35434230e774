//go:build unix

package lsp

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
)

// BenchmarkWarmLookup reports what errand adds to gopls's own time for a
// definition, over MCP and in a project of 1,000 files, in spawns of Bash.
func BenchmarkWarmLookup(b *testing.B) {
	s := testkit.New(b)
	s.UseLanguageServers()
	s.Set(testkit.Setup{Capabilities: []string{capability}})
	s.Put("go.mod", "module example.invalid/app\n\ngo 1.22\n")
	for i := range 1000 {
		s.Put(fmt.Sprintf("p%d/f%d.go", i/10, i), fmt.Sprintf("package p\n\nfunc F%d() {}\n", i))
	}
	path := s.Put("p0/use.go", "package p\n\nvar Use = F1\n")

	m := s.MCP()
	ours := func() { m.OK("code_lookup", at("definition", path, 3, "F1")) }
	direct := directLookup(b, s, path, "F1")
	bash := func() {
		if err := exec.CommandContext(b.Context(), "bash", "-c", "true").Run(); err != nil {
			b.Fatal(err)
		}
	}
	testkit.Seconds(200, ours) // until both servers have finished with the project
	testkit.Seconds(200, direct)
	var added []float64
	for b.Loop() {
		added = append(added, (testkit.Seconds(20, ours)-testkit.Seconds(20, direct))/testkit.Seconds(20, bash))
	}
	b.ReportMetric(testkit.Median(added), "bash-spawns-added")
	b.ReportMetric(0, "ns/op")
}

// directLookup starts a gopls of its own, and returns a function that asks it for a definition.
func directLookup(b *testing.B, s *testkit.Scratch, path, symbol string) func() {
	ctx := b.Context()
	gopls := exec.CommandContext(ctx, filepath.Join(testkit.LanguageServers(), "bin", "gopls"), "serve")
	gopls.Dir, gopls.Env = s.Work, s.Env
	input, inputErr := gopls.StdinPipe()
	output, outputErr := gopls.StdoutPipe()
	file, readErr := source.Read(path)
	if err := errors.Join(inputErr, outputErr, readErr, gopls.Start()); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = gopls.Wait() }) // the context has killed it
	c := client.New(output, input, client.Options{Root: s.Work})
	if err := errors.Join(c.Initialize(ctx), c.Open(ctx, file, "go")); err != nil {
		b.Fatal(err)
	}
	place := client.Place{File: file, Offset: file.Find(symbol, 0, len(file.Text))[0]}
	return func() {
		if found, err := c.Definition(ctx, place); err != nil || len(found) != 1 {
			b.Fatalf("gopls found %v (%v)", found, err)
		}
	}
}
