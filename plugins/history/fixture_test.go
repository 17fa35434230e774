//go:build unix

package history

import (
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/errand/errand/sdk"
)

// process is one host's history plugin, on a real workspace and state folder.
type process struct {
	*history
	t       *testing.T
	work    string
	config  sdk.Config
	session string
}

// start returns a process on a new workspace, which a script fills.
func start(t *testing.T, script string) *process {
	root := resolve(t.TempDir())
	first := &process{t: t, work: filepath.Join(root, "work"), config: sdk.Config{
		StateDir: filepath.Join(root, "state"),
		History:  sdk.HistoryLimits{MaxFileBytes: 4 << 20, MaxBytes: 1 << 30},
	}}
	first.must(os.Mkdir(first.work, 0o755))
	first.must(os.Mkdir(first.config.StateDir, 0o700))
	first.sh(script)
	return first.another()
}

// another returns a further process on the same workspace and state folder.
func (p *process) another() *process {
	other := &process{history: &history{}, t: p.t, work: p.work, config: p.config, session: rand.Text()}
	p.must(other.configure(p.t.Context(), &other.config))
	p.t.Cleanup(func() {
		other.endSession(p.t.Context(), other.session)
		other.close()
	})
	return other
}

func (p *process) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

// sh runs a script in the workspace, outside any call.
func (p *process) sh(script string) {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = p.work
	if out, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
}

// call describes a call that writes the given paths, or if there are none, unseen.
func (p *process) call(paths ...string) sdk.HistoryCall {
	call := sdk.HistoryCall{ID: rand.Text(), Session: sdk.Session{ID: p.session, Agent: "builder", Workspace: p.work}, Unseen: len(paths) == 0}
	for _, path := range paths {
		call.Writes = append(call.Writes, sdk.PlannedWrite{Path: filepath.Join(p.work, path), Tree: true})
	}
	return call
}

func (p *process) begin(call sdk.HistoryCall) sdk.HistoryCall {
	p.t.Helper()
	p.must(p.Begin(p.t.Context(), call))
	return call
}

// end ends a call, and checks its changes against lines such as "created a/b".
func (p *process) end(call sdk.HistoryCall, want ...string) {
	p.t.Helper()
	changed, err := p.End(p.t.Context(), call)
	p.must(err)
	p.expect(changed.Changes, want...)
}

// run runs a script as a call that may write unseen, and checks its changes.
func (p *process) run(script string, want ...string) sdk.HistoryCall {
	p.t.Helper()
	call := p.begin(p.call())
	p.sh(script)
	p.end(call, want...)
	return call
}

func (p *process) expect(changes []sdk.FileChange, want ...string) {
	p.t.Helper()
	var got []string
	for _, change := range changes {
		line := fmt.Sprint(change.Kind, " ", relative(change.Path, p.work))
		if change.NotKept != "" {
			line += " (not kept)"
		}
		if change.Uncertain {
			line += " (uncertain)"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("the changes are %q, want %q", got, want)
	}
}

func (p *process) expectListed(want ...string) {
	p.t.Helper()
	changes, err := p.Changes(p.t.Context(), sdk.Selection{Workspace: p.work})
	p.must(err)
	p.expect(changes, want...)
}

// tryUndo returns the result of an undo, and its ID.
func (p *process) tryUndo(request sdk.UndoRequest) (sdk.UndoResult, string) {
	p.t.Helper()
	request.Call = sdk.HistoryCall{ID: rand.Text(), Session: sdk.Session{ID: rand.Text()}}
	request.Selection.Workspace = p.work
	result, err := p.Undo(p.t.Context(), request)
	p.must(err)
	return result, request.Call.ID
}

// undo undoes a call, which must meet no conflict, and returns the undo's ID.
func (p *process) undo(callID string) string {
	p.t.Helper()
	result, id := p.tryUndo(sdk.UndoRequest{Selection: sdk.Selection{CallID: callID}})
	if len(result.Conflicts) > 0 {
		p.t.Fatalf("the undo met %q", result.Conflicts)
	}
	return id
}

func (p *process) expectPaths(reasons []sdk.PathReason, want ...string) {
	p.t.Helper()
	var got []string
	for _, r := range reasons {
		got = append(got, relative(r.Path, p.work))
	}
	if !slices.Equal(got, want) {
		p.t.Errorf("got %q, want the paths %q", reasons, want)
	}
}
