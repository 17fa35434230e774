// Package policy judges what a call would do against the operator's rules.
//
// [Policy.For] binds a [Policy] to one agent in one workspace, and the resulting
// [Judge] turns a plugin's plan into a [Verdict]. The same judge serves live
// calls, policy tests and replays. The packages below this one read a policy
// from HCL (decode), warn of mistakes in it (lint), hold the built-in rules
// (preset) and write rules for the operator (generate, claudecode).
package policy

import (
	"encoding/json"
	"strconv"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/policy/pattern"
)

// Policy is a decoded policy block. It never changes.
type Policy struct {
	// Default, OutsideWorkspace and Unanalyzed decide where no rule does.
	Default, OutsideWorkspace, Unanalyzed Decision
	// Sandboxed, when set, replaces Default and Unanalyzed for sandboxed calls.
	Sandboxed Decision
	// Rules are the operator's, in the file's order, followed by those of the presets.
	Rules []*Definition
	// Presets are those that the policy names. Their rules are among Rules.
	Presets []Preset
	// Tests are the test blocks, in the file's order.
	Tests []Test
}

// Preset is what a preset adds to a sandbox. A path may start with ~ or $VARIABLE.
type Preset struct {
	Name     string
	Writable []PresetFolder
	// ReadOnly starts at the workspace, and at each folder above it in its repository.
	ReadOnly []string
	// VisibleUnlessSecret are denied files that commands may read while they hold no credential.
	VisibleUnlessSecret []string
	Outside             []Pattern
}

// PresetFolder is a folder that sandboxed commands may write.
type PresetFolder struct {
	Path string
	// Program, if set, is the one whose cache it is. A missing folder is created only where that is installed.
	Program string
}

// Test is a call and the decision that the operator expects for it.
type Test struct {
	Name string
	// Agent is empty for the agent that the tests are run as.
	Agent  string
	Tool   string
	Input  json.RawMessage
	Expect Decision
	Range  hcl.Range
}

// CommandTool is the tool that a bare command is a call of.
const CommandTool = "local_exec"

// CommandInput returns the input of [CommandTool] for a command.
func CommandInput(command string) json.RawMessage {
	input, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
	return input
}

// rule is a [Definition] in the form that the judge matches against.
type rule struct {
	Rule
	decision       Decision
	reason, why    string
	preset         bool
	tightensOnly   bool
	unlessUndoable bool
	registries     []string
	patterns
	except patterns
}

// patterns are those of one rule, by kind.
type patterns struct {
	run         []*pattern.Run
	read, write []pattern.Path
	connect     []pattern.Host
	tool        []pattern.Word
}

// rulesFor returns the rules that apply to an agent.
func (p *Policy) rulesFor(agent string) []*rule {
	var rules []*rule
	for _, d := range p.Rules {
		if d.AppliesTo(agent) {
			rules = append(rules, newRule(d))
		}
	}
	return rules
}

func newRule(d *Definition) *rule {
	verb := [...]string{" allows it", " asks about it", " denies it"}[d.Decision.rank()]
	return &rule{
		Rule:           d.Rule,
		decision:       d.Decision,
		reason:         d.Reason,
		why:            "rule " + strconv.Quote(d.Name) + verb,
		preset:         d.Preset,
		tightensOnly:   d.TightensOnly,
		unlessUndoable: d.UnlessUndoable,
		registries:     d.Registries,
		patterns:       byKind(d.Patterns),
		except:         byKind(d.Except),
	}
}

func byKind(list []Pattern) patterns {
	var grouped patterns
	for _, p := range list {
		switch p.Kind {
		case KindRun:
			grouped.run = append(grouped.run, p.Run)
		case KindRead:
			grouped.read = append(grouped.read, p.Paths...)
		case KindWrite:
			grouped.write = append(grouped.write, p.Paths...)
		case KindConnect:
			grouped.connect = append(grouped.connect, p.Host)
		case KindTool:
			grouped.tool = append(grouped.tool, p.Tool)
		}
	}
	return grouped
}

// outranks reports whether r decides where both rules match. Among equals the
// first in the file is reported, and the operator's own before a preset's.
func (r *rule) outranks(other *rule) bool {
	switch {
	case other == nil:
		return true
	case r.decision != other.decision:
		return r.decision.stricterThan(other.decision)
	case r.preset != other.preset:
		return other.preset
	}
	return r.Line < other.Line
}

func (r *rule) judgment() Judgment {
	return Judgment{Decision: r.decision, Basis: BasisRule, Rule: &r.Rule, Why: r.why, Reason: r.reason}
}
