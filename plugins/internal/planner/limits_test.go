//go:build unix

package planner

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/errand/errand/sdk"
)

// hugeCommands are of about size bytes, or expand to far more. Each ends by running rm.
func hugeCommands(size int) map[string]string {
	fill := func(piece string) string { return strings.Repeat(piece, size/len(piece)) }
	nest := func(open, inner, end string, depth int) string {
		depth = min(depth, size/len(open+end))
		return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
	}
	numbered := func(format string) string {
		var b strings.Builder
		for i := 0; b.Len() < size; i++ {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	return map[string]string{
		"statements":    fill("a;") + "rm x",
		"distinct":      numbered("echo %d\n") + "rm x",
		"chain":         fill("a&&") + "rm x",
		"pipe":          fill("a|") + "rm x",
		"words":         "cat " + fill("a ") + "$(rm x)",
		"operands":      "tool " + numbered("%d ") + "; rm x",
		"options":       "grep -r " + fill("-e a ") + "; rm x",
		"word":          "echo " + fill("a") + "; rm x",
		"parts":         "echo " + fill("$a~=") + "; rm x",
		"document":      "cat <<E\n" + fill("line $x\n") + "E\nrm x",
		"variables":     numbered("v%d=1||") + "rm x",
		"doubling":      "a=aaaa;" + fill("a=$a$a;") + "rm x",
		"values":        "a=" + strings.Repeat("a", 4000) + "; echo " + fill("$a") + "; rm x",
		"folders":       fill("cd a;") + "rm x",
		"globs":         "ls " + fill("*/[a]* ") + "; rm x",
		"braces":        "echo " + fill("{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b} ") + "; rm x",
		"links":         numbered("ln -s a %d;") + "rm x",
		"copies":        numbered("cp -r sub %d;") + "rm x",
		"wrappers":      nest("env ", "rm x", "", size),
		"evals":         nest("eval ", "rm x", "", size),
		"commands":      nest("command ", "rm x", "", size),
		"subshells":     nest("( ", "rm x", " )", size),
		"substitutions": nest("echo $(", "rm x", ")", 1000),
		"loops":         nest("for i in 1 2 3; do ", "rm x", "; done", 40),
		"whiles":        nest("while a; do cd a; ", "rm x", "; done", 40),
		"sum":           "echo $((" + fill("1+") + "1)); rm x",
		"tests":         "[[ " + fill("a && ") + "a ]]; rm x",
		"unparsable":    "! ! " + fill("a;") + "rm x",
		"elements":      "a " + fill(`{b["1"]}>f `) + "; rm x",
		"moves":         "git " + fill("-C a ") + "; rm x",
		"backups":       "sed " + fill("-ia p ") + "; rm x",
		"filters":       "grep -r x " + fill("--include=a . ") + "; rm x",
		"sed":           "sed '" + fill("w a\n") + "'; rm x",
		"awk":           "awk '" + fill("print ") + "'; rm x",
		"find":          "find " + numbered("%d ")[:size/2] + strings.Repeat(" -delete", size/16) + "; rm x",
	}
}

func TestHugeCommands(t *testing.T) {
	opts := workspace(t)
	for name, command := range hugeCommands(64 << 10) {
		effects := Plan(t.Context(), command, opts)
		if len(effects) > 6*maxEffects {
			t.Errorf("%s: %d effects", name, len(effects))
		}
		if !slices.ContainsFunc(effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindRun && e.Words[0].Text == "rm" }) {
			t.Errorf("%s: the rm at the end is missing", name)
		}
	}
}

func TestRepeatsPastTheLimitHideNothing(t *testing.T) {
	opts := workspace(t)
	if got := render(Plan(t.Context(), strings.Repeat("a;", 2*maxSteps)+"b;a", opts), opts); got != "a · b · UNANALYZED" {
		t.Errorf("the plan is %.200s", got)
	}
}

func TestACopyThroughALinkedFolderIsUnanalyzed(t *testing.T) {
	opts := workspace(t)
	for command, want := range map[string]bool{"cp -r . ../copy": true, "cp -rL sub ../copy": true, "cp -rL . ../copy": false} {
		if effects := Plan(t.Context(), command, opts); analyzed(effects) != want {
			t.Errorf("%s: %s", command, render(effects, opts))
		}
	}
}

func TestALongDocumentIsAnalyzed(t *testing.T) {
	command := "cat > out/a <<'EOF'\n" + strings.Repeat("a line; $(of) text\n", 50_000) + "EOF"
	opts := workspace(t)
	if got := render(Plan(t.Context(), command, opts), opts); got != "W:out/a · cat" {
		t.Errorf("the plan is %.200s", got)
	}
}

func TestACanceledPlanIsUnanalyzed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if analyzed(Plan(ctx, strings.Repeat("ls;", 2000), workspace(t))) {
		t.Error("a plan that was cut short counts as complete")
	}
}

// FuzzPlan plans any text, and runs none of it.
func FuzzPlan(f *testing.F) {
	files, err := filepath.Glob("testdata/plans/*.txt")
	must(f, err)
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(f, err)
		for line := range strings.Lines(string(content)) {
			command, _, _ := strings.Cut(line, "  ⇒")
			f.Add(strings.ReplaceAll(command, "⏎", "\n"))
		}
	}
	opts := workspace(f)
	f.Fuzz(func(t *testing.T, command string) {
		for _, e := range Plan(t.Context(), command, opts) {
			if e.Kind == sdk.KindRun && len(e.Words) == 0 || e.Kind == sdk.KindUnanalyzed && e.Reason == "" ||
				(e.Kind == sdk.KindRead || e.Kind == sdk.KindWrite) && !filepath.IsAbs(e.Path) {
				t.Errorf("%q has the malformed effect %#v", command, e)
			}
		}
	})
}

func BenchmarkPipeline(b *testing.B) {
	opts := workspace(b)
	const spawns = 20
	begin := time.Now()
	for range spawns {
		must(b, exec.Command("bash", "--noprofile", "--norc", "-c", "true").Run())
	}
	spawn := time.Since(begin) / spawns
	b.ReportAllocs()
	for b.Loop() {
		Plan(b.Context(), `git status --short && grep -n "func main" main.go 2>&1 | sort | head -20`, opts)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(spawn), "spawns/op")
}

func BenchmarkHuge(b *testing.B) {
	opts := workspace(b)
	for name, command := range hugeCommands(1 << 20) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Plan(b.Context(), command, opts)
			}
		})
	}
}
