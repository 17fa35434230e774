package policy

import (
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

// file is a path that was resolved.
type file struct {
	fspath.Path
	// names are folded keys: the target's, then those that lead to it.
	names []string
}

func (j *Judge) resolve(path string, noFollow bool) (file, error) {
	resolved, err := fspath.Resolve(path, noFollow)
	return file{resolved, j.places.names(resolved)}, err
}

func (j *Judge) rulesFor(kind sdk.Kind) *pathRules {
	if kind == sdk.KindWrite {
		return j.writes
	}
	return j.reads
}

// path judges a read or a write.
func (h *hearing) path(e sdk.Effect) Judgment {
	f, err := h.resolve(e.Path, e.NoFollow)
	if err != nil {
		if e.Possible {
			return notDenied()
		}
		return invalid("the path cannot be judged: " + err.Error())
	}
	judgment, allowedBy := h.file(e, f, h.rulesFor(e.Kind).restrictions())
	if e.Tree && f.Dir && !e.Possible && judgment.Decision != Deny {
		if found, ok := h.tree(e, f, allowedBy); ok {
			judgment = found
		}
	}
	judgment.Resolved = f.Target
	return judgment
}

// file judges one file or folder without looking inside it.
func (h *hearing) file(e sdk.Effect, f file, restricting restrictions) (Judgment, *pathEntry) {
	if why := h.protection(e, f); why != "" {
		return Judgment{Decision: Deny, Basis: BasisProtected, Why: why}, nil
	}
	switch r := restricting.find(f.names); {
	case e.Possible && (r == nil || r.decision != Deny && e.Kind == sdk.KindRead):
		// A possible write is one that a known program makes, as in `go build -o FILE`,
		// so an ask rule holds for it too.
		return notDenied(), nil
	case r != nil:
		return r.judgment(), nil
	}
	if f.Opaque {
		judgment := h.unanalyzed()
		if h.policy.OutsideWorkspace.stricterThan(judgment.Decision) {
			judgment.Decision = h.policy.OutsideWorkspace
		}
		judgment.Basis, judgment.Why = BasisUnanalyzed, "it leads to another file in each process"
		return judgment, nil
	}
	if entry := h.rulesFor(e.Kind).allowance(f.Target, f.names, e.Tree && f.Dir); entry != nil {
		return entry.rule.judgment(), entry
	}
	return h.unruled(e.Kind, f.Target), nil
}

// unruled judges a path that no rule covers.
func (h *hearing) unruled(kind sdk.Kind, target string) Judgment {
	switch {
	case !h.places.hasInside:
		return Judgment{Decision: h.policy.OutsideWorkspace, Basis: BasisOutside, Why: "the workspace is the home folder or above it, so no path counts as inside"}
	case !h.places.inside(target):
		return Judgment{Decision: h.policy.OutsideWorkspace, Basis: BasisOutside, Why: "it is outside the workspace"}
	case kind == sdk.KindRead:
		return Judgment{Decision: Allow, Basis: BasisWorkspace, Why: "it is inside the workspace"}
	}
	return h.ruleOrDefault(nil)
}

func notDenied() Judgment {
	return Judgment{Decision: Allow, Basis: BasisHarmless, Why: "it may not be a path, and no rule denies it"}
}
