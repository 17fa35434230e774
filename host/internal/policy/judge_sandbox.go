package policy

import (
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// Sandbox is what a judge needs to know of the sandbox of its caller. Paths have
// had their links resolved.
type Sandbox interface {
	// Check says why no command can run in the sandbox, or returns nil.
	Check() error
	// TempDir is the session's temporary folder.
	TempDir() string
	// GuardsReads reports whether the kernel enforces the rules that deny reading.
	GuardsReads() bool
	// Hides reports whether the sandbox's own settings keep a path from being read.
	Hides(path string) bool
	// FirstReadable returns the index of the first of some denied files that a
	// command might read all the same, or -1 if the kernel hides them all.
	FirstReadable(denied []string) int
	// AllowsWrite reports whether the sandbox's own settings let a path be written.
	AllowsWrite(path string) bool
}

// brokenSandbox returns the denial of a sandboxed call that could not run.
func (ev *evaluation) brokenSandbox() (Judgment, bool) {
	if ev.sandbox == nil {
		return Judgment{}, false
	}
	err := ev.sandbox.Check()
	if err == nil {
		return Judgment{}, false
	}
	return Judgment{Effect: sdk.Use(), Decision: Deny, Basis: BasisSandbox, Why: "the sandbox cannot be enforced: " + err.Error()}, true
}

// inSandbox adjusts the judgment of an effect to what the kernel will do about
// it, so that nobody is asked a question whose answer would change nothing.
func (ev *evaluation) inSandbox(e sdk.Effect, judgment Judgment) Judgment {
	if ev.sandbox == nil || judgment.Decision == Deny {
		return judgment
	}
	target := judgment.Resolved
	switch {
	case e.Kind == sdk.KindWrite && !e.Possible && judgment.Basis != BasisUnanalyzed && !ev.sandbox.AllowsWrite(target):
		why := "the sandbox would refuse it; write in the workspace or $TMPDIR, or ask to run unsandboxed with a justification"
		return Judgment{Resolved: target, Decision: Deny, Basis: BasisSandbox, Why: why}
	case e.Kind == sdk.KindRead && judgment.Basis == BasisOutside && ev.readsFreely(e, target):
		return Judgment{Resolved: target, Decision: Allow, Basis: BasisSandbox, Why: "the sandbox permits it, and it is not in the home folder"}
	}
	return judgment
}

func (ev *evaluation) readsFreely(e sdk.Effect, target string) bool {
	home := ev.roots.home
	reachesHome := fspath.Within(target, home) || e.Tree && fspath.Within(home, target)
	return !reachesHome && ev.sandbox.GuardsReads() && !ev.sandbox.Hides(target)
}

// sandboxMayHide reports whether the kernel may keep a file that a rule restricts
// from the command. Any other tool might read the tree itself, outside the sandbox.
func (w *walk) sandboxMayHide(r *rule) bool {
	return w.effect.Kind == sdk.KindRead && r.decision == Deny && w.tool == CommandTool && w.sandbox != nil && w.sandbox.GuardsReads()
}

// reportReadable reports a denied file that was left to the sandbox, if that does not hide them all.
func (w *walk) reportReadable() {
	if len(w.leftToSandbox) == 0 || w.settled() {
		return
	}
	paths := make([]string, len(w.leftToSandbox))
	for i, f := range w.leftToSandbox {
		paths[i] = f.Target
	}
	if i := w.sandbox.FirstReadable(paths); i >= 0 {
		w.restricted(w.leftToSandbox[i])
	}
}

// inTempDir judges a path in the session's temporary folder, which every tool may use.
func (ev *evaluation) inTempDir(kind sdk.Kind, target string) (Judgment, bool) {
	box := ev.roots.caller.Sandbox
	if box == nil || !fspath.Within(target, box.TempDir()) {
		return Judgment{}, false
	}
	if kind == sdk.KindWrite && ev.policy.Default == Deny {
		return ev.ruleOrDefault(nil), true
	}
	return Judgment{Decision: Allow, Basis: BasisWorkspace, Why: "it is in the session's temporary folder"}, true
}
