// Package policy judges what a call would do against the operator's rules.
//
// [Decode] reads the policy block of a configuration, [Policy.For] binds it to
// one agent in one workspace, and the resulting [Judge] turns a plugin's plan
// into a [Verdict]. The same judge serves live calls and rehearsals.
package policy

import (
	"encoding/json"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/policy/pattern"
)

// Policy is a decoded policy block. It never changes.
type Policy struct {
	// Default, OutsideWorkspace and Unanalyzed decide where no rule does.
	Default, OutsideWorkspace, Unanalyzed Decision
	// Sandboxed, when set, replaces Default and Unanalyzed for sandboxed calls.
	Sandboxed Decision
	// Tests are the test blocks, in the file's order.
	Tests []Test

	rules, presets []*rule
	options        DecodeOptions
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

type rule struct {
	Rule
	decision    Decision
	reason, why string
	preset      bool
	// agents is nil for a rule that binds every agent.
	agents []located
	patterns
	except patterns
	// sources are the patterns as written, for Lint.
	sources []source
	header  hcl.Range
}

type patterns struct {
	run         []*pattern.Run
	read, write []pattern.Path
	tool        []pattern.Word
}

type source struct {
	located
	kind string
}

// located is a string and where it is written.
type located struct {
	text string
	at   hcl.Range
}

func (r *rule) binds(agent string) bool {
	return r.agents == nil || slices.ContainsFunc(r.agents, func(a located) bool { return a.text == agent })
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
