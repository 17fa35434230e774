package policy

import (
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// file is a path that was resolved.
type file struct {
	fspath.Path
	// names are the file's paths as [foldedKey] writes them: first its real one,
	// then those by way of the links that were followed.
	names []string
}

func (j *Judge) resolve(path string, noFollow bool) (file, error) {
	resolved, err := fspath.Resolve(path, noFollow)
	return file{resolved, j.roots.names(resolved)}, err
}

func (j *Judge) rulesFor(kind sdk.Kind) *pathRules {
	if kind == sdk.KindWrite {
		return j.writes
	}
	return j.reads
}

// path judges a read or a write.
func (ev *evaluation) path(e sdk.Effect) Judgment {
	f, err := ev.resolve(e.Path, e.NoFollow)
	if err != nil {
		if e.Possible {
			return notDenied()
		}
		return invalid("the path cannot be judged: " + err.Error())
	}
	judgment, allowedBy := ev.file(e, f, ev.rulesFor(e.Kind).restrictions())
	if e.Tree && f.Dir && !e.Possible && judgment.Decision != Deny {
		if contents := ev.tree(e, f, allowedBy); contents.Decision != Allow {
			judgment = contents
		}
	}
	if e.Kind == sdk.KindWrite && judgment.Decision != Deny {
		if large, ok := ev.tooLargeToUndo(f); ok && large.Decision.stricterThan(judgment.Decision) {
			judgment = large
		}
	}
	judgment.Resolved = f.Target
	return judgment
}

// file judges one file or folder without looking inside it.
func (ev *evaluation) file(e sdk.Effect, f file, restricting restrictions) (Judgment, *pathEntry) {
	if why := ev.protection(e, f); why != "" {
		return Judgment{Decision: Deny, Basis: BasisProtected, Why: why}, nil
	}
	r := restricting.find(f.names)
	switch {
	case e.Possible && (r == nil || r.decision != Deny && e.Kind == sdk.KindRead):
		// A possible write is one that a known program makes, as in `go build -o FILE`,
		// so an ask rule holds for it too.
		return notDenied(), nil
	case r != nil:
		return r.judgment(), nil
	}
	if f.Opaque {
		judgment := ev.unanalyzed()
		if ev.policy.OutsideWorkspace.stricterThan(judgment.Decision) {
			judgment.Decision = ev.policy.OutsideWorkspace
		}
		judgment.Basis, judgment.Why = BasisUnanalyzed, "it leads to another file in each process"
		return judgment, nil
	}
	if entry := ev.rulesFor(e.Kind).allowance(f.Target, f.names, e.Tree && f.Dir); entry != nil {
		return entry.rule.judgment(), entry
	}
	return ev.withoutRule(e.Kind, f.Target), nil
}

// withoutRule judges a path that no rule covers.
func (ev *evaluation) withoutRule(kind sdk.Kind, target string) Judgment {
	if judgment, ok := ev.inTempDir(kind, target); ok {
		return judgment
	}
	switch {
	case !ev.roots.hasInside:
		return Judgment{Decision: ev.policy.OutsideWorkspace, Basis: BasisOutside, Why: "the workspace is the home folder or above it, so no path counts as inside"}
	case !ev.roots.inside(target):
		return Judgment{Decision: ev.policy.OutsideWorkspace, Basis: BasisOutside, Why: "it is outside the workspace"}
	case kind == sdk.KindRead:
		return Judgment{Decision: Allow, Basis: BasisWorkspace, Why: "it is inside the workspace"}
	}
	return ev.ruleOrDefault(nil)
}

func notDenied() Judgment {
	return Judgment{Decision: Allow, Basis: BasisHarmless, Why: "it may not be a path, and no rule denies it"}
}
