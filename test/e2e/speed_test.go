//go:build linux

package e2e

import (
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// These benchmarks go over MCP, with 50 rules and the record on. Each reports
// a ratio to doing the same directly in the same run, and the direct time.

func speedScratch(b *testing.B) *testkit.Scratch {
	rules := testkit.AllowAll
	for n := range 50 {
		rules += fmt.Sprintf("deny \"r%d\" {\nrun = [\"tool%[1]d *\"]\nread = [\"**/secret%[1]d\"]\n}\n", n)
	}
	s := testkit.New(b)
	s.Set(testkit.Setup{Policy: rules})
	return s
}

func compare(b *testing.B, runs int, ours, direct func()) {
	ours()
	var ratios []float64
	for b.Loop() {
		ratios = append(ratios, testkit.Ratio(runs, ours, direct))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Median(ratios), "x-direct")
	b.ReportMetric(1000*testkit.Seconds(min(runs, 50), direct), "direct-ms")
}

func drain(b *testing.B, program string, args ...string) {
	cmd := exec.Command(program, args...)
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	_, _ = io.CopyBuffer(struct{ io.Writer }{io.Discard}, struct{ io.Reader }{stdout}, make([]byte, 64<<10))
	if err := cmd.Wait(); err != nil {
		b.Fatal(err)
	}
}

func BenchmarkMCPTrue(b *testing.B) {
	m := speedScratch(b).MCP()
	compare(b, 500, func() { m.Exec("true") }, func() { testkit.SpawnBash(b) })
}

func BenchmarkMCPRead4KiB(b *testing.B) {
	s := speedScratch(b)
	s.Put("page", strings.Repeat(strings.Repeat("x", 63)+"\n", 64))
	m := s.MCP()
	compare(b, 500, func() { m.OK("read_file", testkit.Input{"file_path": "page"}) }, func() { testkit.SpawnBash(b) })
}

func BenchmarkMCPSearchGoSource(b *testing.B) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		b.Fatal(err)
	}
	source := strings.TrimSpace(string(root)) + "/src"
	m := speedScratch(b).MCP()
	compare(b, 20,
		func() { m.OK("search", testkit.Input{"pattern": "ErrDeadlineExceeded", "path": source}) },
		func() { drain(b, "rg", "-n", "--hidden", "ErrDeadlineExceeded", source) })
}

func BenchmarkMCPFlood200MB(b *testing.B) {
	const flood = `head -c 200000000 /dev/zero | tr '\0' x`
	m := speedScratch(b).MCP()
	m.Exec("true")
	before := testkit.Mebibytes(m.Process.Pid)
	compare(b, 5, func() { m.Exec(flood) }, func() { drain(b, "bash", "--noprofile", "--norc", "-c", flood) })
	b.ReportMetric(testkit.Mebibytes(m.Process.Pid)-before, "MiB-growth")
}

func BenchmarkMCPLaunchToFirstResult(b *testing.B) {
	s := speedScratch(b)
	var m *testkit.MCP
	launch := func() {
		m = s.MCP()
		m.Tools()
		m.Exec("true")
	}
	var ratios, memory []float64
	for b.Loop() {
		ours := testkit.Seconds(1, launch)
		ratios = append(ratios, ours/testkit.Seconds(15, func() { testkit.SpawnBash(b) }))
		memory = append(memory, testkit.Mebibytes(m.Process.Pid))
		if err := m.Close(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Median(ratios), "x-direct")
	b.ReportMetric(testkit.Median(memory), "MiB-all-processes")
}
