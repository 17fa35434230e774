//go:build unix

package operate

import (
	"fmt"
	"testing"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/testkit"
)

// BenchmarkPlanAndJudge checks a pipeline against 1,000 rules, with the real
// shell plugin. x-spawn is all of that as a ratio to a spawn of Bash, and
// x-spawn-net is what it takes beyond the check of an empty command, which pays
// for the same trip to the plugin.
func BenchmarkPlanAndJudge(b *testing.B) {
	rules := `presets = ["inspect"]` + "\n"
	for n := range 1000 {
		rules += fmt.Sprintf("deny \"r%[1]d\" {\nrun = [\"tool%[1]d *\"]\nread = [\"**/secret%[1]d\"]\n}\n", n)
	}
	s := testkit.New(b)
	s.Put("main.go", "")
	s.Set(testkit.Setup{Policy: rules, Capabilities: []string{"local_execution"}, Extra: fmt.Sprintf("plugin \"shell\" { directory = %q }", testkit.BinDir(b))})
	cfg, err := config.Load(s.Config)
	if err != nil {
		b.Fatal(err)
	}
	host, err := app.Open(app.Options{Config: cfg, StateDir: s.State})
	if err != nil {
		b.Fatal(err)
	}
	defer host.Close()
	checker := newChecker(host)
	defer checker.close()
	check := func(command string) func() {
		input := policy.CommandInput(command)
		return func() {
			if verdict, err := checker.check(b.Context(), "", "", policy.CommandTool, input); err != nil || verdict.Decision != policy.Allow {
				b.Fatalf("got %v, %v", verdict, err)
			}
		}
	}
	pipeline, empty := check(`git status --short && grep -n "func main" main.go 2>&1 | sort | head -20`), check("#")
	pipeline()
	var whole, net []float64
	for b.Loop() {
		ours, trip := testkit.Seconds(50, pipeline), testkit.Seconds(50, empty)
		spawn := testkit.Seconds(20, func() { testkit.SpawnBash(b) })
		whole, net = append(whole, ours/spawn), append(net, (ours-trip)/spawn)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(testkit.Median(whole), "x-spawn")
	b.ReportMetric(testkit.Median(net), "x-spawn-net")
}
