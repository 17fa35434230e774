//go:build unix

package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
	"github.com/errand/errand/sdk"
)

func manyRules(count int) string {
	var b strings.Builder
	b.WriteString(allowAll)
	for n := range count {
		fmt.Fprintf(&b, "deny \"r%[1]d\" {\nrun = [\"tool%[1]d *\"]\nread = [\"**/secret%[1]d\"]\n}\n", n)
	}
	return b.String()
}

func BenchmarkJudge(b *testing.B) {
	w := newWorld(b)
	plans := map[string]sdk.Plan{
		"read":     sdk.Effects(w.effect("read work/main.go")),
		"write":    sdk.Effects(w.effect("write work/main.go")),
		"pipeline": sdk.Effects(w.effect("read work"), w.effect("cat main.go"), w.effect("read work/main.go"), w.effect("grep -n x"), w.effect("sort -u"), w.effect("head -20")),
	}
	for _, count := range []int{50, 1000} {
		j := w.judge(manyRules(count) + `presets = ["inspect"]`)
		for name, plan := range plans {
			b.Run(fmt.Sprintf("%s/%d rules", name, count), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if j.Judge(b.Context(), CommandTool, plan).Decision != Allow {
						b.Fatal("not allowed")
					}
				}
				spawn := testkit.Seconds(50, func() { testkit.SpawnBash(b) })
				b.ReportMetric(b.Elapsed().Seconds()/float64(b.N)/spawn, "spawns/op")
			})
		}
	}
}

func BenchmarkReadable(b *testing.B) {
	w := newWorld(b)
	var paths []string
	for n := range 1000 {
		name := fmt.Sprintf("work/pkg%d/file%d.go", n/20, n)
		w.put(name)
		paths = append(paths, w.at(name))
	}
	j := w.judge(manyRules(50))
	for b.Loop() {
		j.Readable(Verdict{}, paths)
	}
}

func BenchmarkListedTree(b *testing.B) {
	w := newWorld(b)
	e := sdk.Effect{Kind: sdk.KindRead, Path: w.at("work"), Tree: true, Listed: true}
	for n := range 10_000 {
		e.Files = append(e.Files, fmt.Sprintf("cmd/internal/pkg%d/file%d.go", n/10, n))
	}
	j := w.judge(`deny "d" { read = ["**/.env", "**/*.pem"] }`)
	for b.Loop() {
		w.verdict(j, e)
	}
}

func BenchmarkLoad(b *testing.B) {
	w := newWorld(b)
	for name, body := range map[string]string{"50 rules": manyRules(50), "inspect": `presets = ["inspect"]`} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				w.judge(body)
			}
		})
	}
}
