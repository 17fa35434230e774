//go:build unix

package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// TestRandomChangesAreUndoneExactly has two hosts change a workspace at random,
// through tools, commands and scripts, between changes by its user. Then all is
// undone, in one way or another. HISTORY_SEEDS raises the number of runs.
func TestRandomChangesAreUndoneExactly(t *testing.T) {
	t.Parallel()
	seeds, err := strconv.Atoi(os.Getenv("HISTORY_SEEDS"))
	if err != nil {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := &randomWorkspace{t: t, s: testkit.New(t), random: rand.New(rand.NewPCG(uint64(seed), 0))}
			w.try(seed%2 == 0)
		})
	}
}

type randomWorkspace struct {
	t      *testing.T
	s      *testkit.Scratch
	random *rand.Rand
}

// randomCall is a call that changed something, with the agent's files before it.
type randomCall struct {
	id     string
	before testkit.Tree
}

// usersFile starts the name of each file that only the user changes.
const usersFile = "users-"

func (w *randomWorkspace) try(oneByOne bool) {
	for range 10 {
		w.asUser(w.operation())
	}
	hosts := []*testkit.MCP{w.s.MCP(), w.s.MCP()}
	var calls []randomCall
	for range 30 {
		if w.random.IntN(3) == 0 {
			w.asUser(fmt.Sprintf("echo %d >>%s%d", w.random.Int(), usersFile, w.random.IntN(3)))
		}
		before := w.tree(false)
		result := w.asAgent(hosts[w.random.IntN(len(hosts))])
		w.checkReport(result, before)
		if changedFiles(result) != nil {
			calls = append(calls, randomCall{result.Str("call_id"), before})
		}
	}

	users, end := w.tree(true), testkit.ReadTree(w.t, w.s.Work)
	expect := func(agents testkit.Tree) {
		w.t.Helper()
		maps.Copy(agents, users)
		agents.Expect(w.t, w.s.Work)
	}
	if oneByOne {
		for _, call := range slices.Backward(calls) {
			hosts[0].OK("undo_call", testkit.Input{"call_id": call.id})
			expect(call.before)
		}
		return
	}
	var undo struct {
		CallID string `json:"call_id"`
	}
	w.s.JSON(&undo, "undo", "--since", "1h")
	expect(calls[0].before)
	w.s.OK("undo", undo.CallID)
	end.Expect(w.t, w.s.Work)
}

// checkReport checks that a call reports each file that it changed, and no other path.
func (w *randomWorkspace) checkReport(result testkit.Result, before testkit.Tree) {
	after := w.tree(false)
	differences, reported := before.Differences(after), changedFiles(result)
	for _, name := range reported {
		if !slices.Contains(differences, name) {
			w.t.Fatalf("%q is reported, but did not change", name)
		}
	}
	for _, name := range differences {
		isFolder := strings.HasPrefix(before[name]+after[name], "d")
		if !isFolder && !slices.Contains(reported, name) {
			w.t.Fatalf("%q changed, but is not among %q", name, reported)
		}
	}
}

func (w *randomWorkspace) tree(users bool) testkit.Tree {
	tree := testkit.ReadTree(w.t, w.s.Work)
	maps.DeleteFunc(tree, func(name, _ string) bool { return strings.HasPrefix(name, usersFile) != users })
	return tree
}

// asUser runs a script that may fail, like any of the random operations.
func (w *randomWorkspace) asUser(script string) {
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir = w.s.Work
	_ = cmd.Run()
}

func (w *randomWorkspace) asAgent(m *testkit.MCP) testkit.Result {
	switch w.random.IntN(4) {
	case 0:
		return m.Call("write_file", testkit.Input{"file_path": w.path(), "content": fmt.Sprintln(w.random.IntN(5))})
	case 1:
		return m.Call("local_exec", testkit.Input{"command": w.operation()}) // a loop of links is denied
	}
	return runUnseen(w.s, m, strings.Join([]string{w.operation(), w.operation(), w.operation()}, "\n"))
}

// path is made of few names, so that operations meet.
func (w *randomWorkspace) path() string {
	names := []string{"a", "b", "c d", "-é\n"}
	parts := []string{w.s.Work}
	for range 1 + w.random.IntN(3)*w.random.IntN(2) {
		parts = append(parts, names[w.random.IntN(len(names))])
	}
	return path.Join(parts...)
}

func (w *randomWorkspace) operation() string {
	operations := []string{
		"echo N >P", "echo N >>P", ": >P", "rm -f P", "rm -rf P", "mkdir -p P", "mkdir -p P; echo N >P/a",
		"mv P Q", "cp -RP P Q", "chmod 75N P", "ln -sf missingN P", "ln -sf b P",
		"rm -rf P; mkdir P; echo N >P/b", "rm -rf P; echo N >P",
		"test -f P && cp -p P ../stamp && tr 01234 12340 <../stamp >P && touch -r ../stamp P; rm -f ../stamp",
	}
	return strings.NewReplacer("-RP", "-RP", "N", strconv.Itoa(w.random.IntN(5)), "P", "'"+w.path()+"'", "Q", "'"+w.path()+"'").
		Replace(operations[w.random.IntN(len(operations))])
}
