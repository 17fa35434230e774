//go:build linux

package planner

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// checkPlan runs a command that the planner calls analyzed, and requires that
// every program it starts and every file it opens is in the plan. The arena is
// fresh before and after. It returns the number of programs started, or -1.
func (a *arena) checkPlan(t testing.TB, shell, command string) int {
	opts := a.options(shell)
	plan := Plan(t.Context(), command, opts)
	if !analyzed(plan) || slices.ContainsFunc(plan, a.escapes) {
		return -1
	}
	defer a.reset(t)
	starts, written := a.run(t, opts, command)
	broken := func(what string, detail any) {
		t.Errorf("%s -c %q\n%s %q, which is not in the plan:\n%s", filepath.Base(shell), command, what, detail, render(plan, opts))
	}
	// A glob is planned with every file that the command may have made by then.
	exact := !strings.ContainsAny(command, "*?[") || !slices.ContainsFunc(plan, func(e sdk.Effect) bool { return e.Kind == sdk.KindWrite })
	// And a listing with every file that may be in it.
	exact = exact && !strings.Contains(command, "find ")
	for _, s := range starts {
		if !slices.ContainsFunc(plan, func(e sdk.Effect) bool {
			return e.Kind == sdk.KindRun && e.Words[0].Text == s.args[0] && (!exact || matches(e.Words, s.args))
		}) {
			broken("started", s.args)
		}
		if s.input != "" && !touches(plan, sdk.KindRead, s.input) {
			broken("read", s.input)
		}
		for _, operand := range s.args[1:] {
			path := disk.Join(s.dir, operand)
			if _, err := os.Stat(path); s.args[0] == "rev" && err == nil && strings.IndexAny(operand, "-") != 0 && operand != "" &&
				!strings.HasPrefix(path, "/dev/") && !slices.Contains(written, path) && !touches(plan, sdk.KindRead, path) {
				broken("gave a reader", path)
			}
		}
	}
	for _, path := range written {
		if !touches(plan, sdk.KindWrite, path) {
			broken("wrote", path)
		}
	}
	return len(starts)
}

// escapes reports whether an effect writes, or names a program, outside the arena's files.
func (a *arena) escapes(e sdk.Effect) bool {
	if e.Kind == sdk.KindRun {
		return strings.Contains(e.Words[0].Text, "/")
	}
	return e.Kind == sdk.KindWrite && !fspath.Within(e.Path, a.root+"/files")
}

func touches(plan []sdk.Effect, kind sdk.Kind, path string) bool {
	want, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(plan, func(e sdk.Effect) bool {
		paths := []string{e.Path}
		for _, file := range e.Files {
			paths = append(paths, disk.Join(e.Path, file))
		}
		return e.Kind == kind && !e.Possible && slices.ContainsFunc(paths, func(path string) bool {
			got, err := os.Stat(path)
			return err == nil && os.SameFile(got, want)
		})
	})
}

func matches(words []sdk.Word, args []string) bool {
	switch {
	case len(words) == 0:
		return len(args) == 0
	case words[0].Unknown && !words[0].Single:
		return matches(words[1:], args) || len(args) > 0 && matches(words, args[1:])
	case len(args) == 0:
		return false
	case words[0].Unknown:
		return strings.HasPrefix(args[0], words[0].Prefix) && matches(words[1:], args[1:])
	}
	return words[0].Text == args[0] && matches(words[1:], args[1:])
}

func randomChoices(random *rand.Rand) []byte {
	choices := make([]byte, 8+random.IntN(120))
	for i := range choices {
		choices[i] = byte(random.Uint32())
	}
	return choices
}

// TestPromise tries more commands, from another seed, with PROMISE_SEED and PROMISE_COMMANDS set.
func TestPromise(t *testing.T) {
	seed, _ := strconv.ParseUint(os.Getenv("PROMISE_SEED"), 10, 64)
	commands, _ := strconv.Atoi(os.Getenv("PROMISE_COMMANDS"))
	commands = max(commands, 150)
	a, bash, random := newArena(t), find(t, "bash"), rand.New(rand.NewPCG(seed, 0))
	a.reset(t)
	ran, started, tried := 0, 0, 0
	for ; ran < commands && tried < 100*commands; tried++ {
		shell := bash
		if tried%4 == 0 {
			shell = find(t, "sh")
		}
		if n := a.checkPlan(t, shell, generate(randomChoices(random))); n >= 0 {
			ran, started = ran+1, started+n
		}
	}
	t.Logf("ran %d of %d commands, which started %d programs", ran, tried, started)
	if ran < commands || started < commands/2 {
		t.Error("too little was run to show anything")
	}
}

// TestPromiseAtTheEdges holds commands that the grammar cannot make, and those it found.
func TestPromiseAtTheEdges(t *testing.T) {
	a := newArena(t)
	a.reset(t)
	for _, command := range []string{
		"cd link; cd ..; aa >x", "cd link/..; rev a", "cd -P link; cd ..; aa >x", "cd link; aa >../x", "cd link/../deep; aa >x",
		"cd sub/deep && cd ../.. && aa <a", "cd missing/.. || aa >x", "aa $((1/0)); cd sub\naa >x", "rev s*/../[ab]",
		"find . -name a -exec rev {} +", "find . -name deep -prune -o -type f -print | sort -r | xargs rev", "rev $(find link/ -type f)",
		"source $TMPDIR/venv/bin/activate && rev a", "PYTHONPATH=sub:$PYTHONPATH rev $(dirname sub/a)/a",
	} {
		if a.checkPlan(t, find(t, "bash"), command) < 1 {
			t.Errorf("%q was not run", command)
		}
	}
	findings, err := os.ReadFile("testdata/findings.txt")
	must(t, err)
	for line := range strings.Lines(string(findings)) {
		if line[0] != '#' {
			command, err := strconv.Unquote(strings.TrimSpace(line))
			must(t, err)
			a.checkPlan(t, find(t, "bash"), command)
			a.checkPlan(t, find(t, "sh"), command)
		}
	}
}

func FuzzPromise(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 20 {
		f.Add(randomChoices(random), false)
	}
	a, shells := newArena(f), map[bool]string{false: find(f, "bash"), true: find(f, "sh")}
	a.reset(f)
	f.Fuzz(func(t *testing.T, choices []byte, posix bool) {
		a.checkPlan(t, shells[posix], generate(choices[:min(len(choices), 256)]))
	})
}
