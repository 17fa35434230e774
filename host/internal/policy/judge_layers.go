package policy

import (
	"context"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// ProjectFile is the name of a project's configuration file.
const ProjectFile = ".errand.hcl"

const whyProjectFile = "no tool may change a project's " + ProjectFile

// isProjectFile goes by the name alone, since any folder can become a workspace,
// or be renamed to one.
func (f file) isProjectFile() bool {
	return slices.ContainsFunc(f.names, func(name string) bool { return path.Base(name) == ProjectFile })
}

// existing leaves out the paths at which there is nothing.
func existing(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, err := os.Lstat(path)
		return err != nil
	})
}

// withoutAddedAsks returns the judge of the policy as it would be without the ask
// rules that may only tighten it, or nil if there are none.
func (p *Policy) withoutAddedAsks(caller Caller) func() *Judge {
	// Only a setting can deny what a preset asks about: a deny rule would have won already.
	deniesByDefault := slices.Contains([]Decision{p.Default, p.OutsideWorkspace, p.Unanalyzed, p.Sandboxed}, Deny)
	added := func(d *Definition) bool { return d.Decision == Ask && (d.TightensOnly || d.Preset && deniesByDefault) }
	if !slices.ContainsFunc(p.Rules, added) {
		return nil
	}
	return sync.OnceValue(func() *Judge {
		base := *p
		base.Rules = slices.DeleteFunc(slices.Clone(p.Rules), added)
		return base.For(caller)
	})
}

// keepDenial keeps the ask rule of a preset or another layer from turning a denial,
// such as that of `default = "deny"`, into a question.
func (j *Judge) keepDenial(ctx context.Context, plan sdk.Plan, verdict Verdict) Verdict {
	if verdict.Decision != Ask || j.base == nil {
		return verdict
	}
	if base := j.base().Judge(ctx, verdict.Tool, plan); base.Decision == Deny {
		return base
	}
	return verdict
}

// trustCommands are the words with which each program makes a workspace's file trusted.
var trustCommands = map[string][]string{
	"errand": {"trust"},
	"direnv": {"allow", "permit", "grant", "edit"},
}

// refuseTrusting denies a run that would trust a file. `errand trust` also
// refuses by itself under a host, but a client's own shell is under none.
func refuseTrusting(e sdk.Effect, judgment Judgment) Judgment {
	if e.Kind != sdk.KindRun || len(e.Words) == 0 {
		return judgment
	}
	commands := trustCommands[pattern.ProgramName(e.Words[0].Text)]
	if !slices.ContainsFunc(e.Words[1:], func(w sdk.Word) bool { return slices.Contains(commands, w.Text) }) {
		return judgment
	}
	return Judgment{Decision: Deny, Basis: BasisProtected, Why: "only the operator may trust a workspace's file, from their own terminal"}
}
