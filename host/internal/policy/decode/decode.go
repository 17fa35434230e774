// Package decode reads the policy block of a configuration.
package decode

import (
	"slices"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

// Policy reads a policy block, and reports its problems there. An empty block gives the defaults.
func Policy(b *hclblock.Block) *policy.Policy {
	p := &policy.Policy{Default: decision(b, "default", policy.Ask)}
	fallback := policy.Ask
	if p.Default == policy.Deny {
		fallback = policy.Deny
	}
	p.OutsideWorkspace = decision(b, "outside_workspace", fallback)
	p.Unanalyzed = decision(b, "unanalyzed", fallback)
	p.Sandboxed = decision(b, "sandboxed", "")
	p.Rules = rules(b)
	addPresets(p, b)
	for _, block := range b.Named("test") {
		p.Tests = append(p.Tests, test(block))
	}
	return p
}

var decisions = []string{string(policy.Allow), string(policy.Ask), string(policy.Deny)}

func decision(b *hclblock.Block, setting string, fallback policy.Decision) policy.Decision {
	return policy.Decision(b.OneOf(setting, string(fallback), decisions...))
}

func rules(b *hclblock.Block) []*policy.Definition {
	var rules []*policy.Definition
	for _, block := range b.Named(decisions...) {
		rules = append(rules, rule(block))
	}
	return rules
}

func rule(b *hclblock.Block) *policy.Definition {
	r := &policy.Definition{
		Rule:     policy.Rule{Name: b.Name, File: b.Path, Line: b.Range.Start.Line},
		Decision: policy.Decision(b.Type),
		Range:    b.Range,
	}
	var kinds []policy.Kind
	for _, kind := range policy.Kinds() {
		items := b.List(string(kind))
		if items != nil {
			kinds = append(kinds, kind)
		}
		for _, item := range items {
			r.Patterns = append(r.Patterns, patterns(b, string(kind), item, kind)...)
		}
	}
	for _, item := range b.List("except") {
		r.Except = append(r.Except, patterns(b, "except", item, kinds...)...)
	}
	// An empty list applies the rule to no agent, so it must not become nil.
	if agents := b.List("agents"); agents != nil {
		r.Agents = make([]string, len(agents))
		for i, agent := range agents {
			r.Agents[i] = agent.Value
			r.AgentRanges = append(r.AgentRanges, agent.Range)
		}
	}
	r.UnlessUndoable = b.Bool("unless_undoable", false)
	onlyRunsAndWrites := !slices.ContainsFunc(kinds, func(k policy.Kind) bool { return k != policy.KindRun && k != policy.KindWrite })
	if r.UnlessUndoable && (r.Decision == policy.Allow || !onlyRunsAndWrites) {
		b.Errorf(b.RangeOf("unless_undoable"), "Invalid rule", "unless_undoable is for an ask or deny rule that has only run and write patterns.")
	}
	reason, _ := b.Text("reason")
	r.Reason = reason.Value
	return r
}

// patterns parses an item of a setting as each of the kinds. It is an error only if it is valid as none.
func patterns(b *hclblock.Block, setting string, item hclblock.Text, kinds ...policy.Kind) []policy.Pattern {
	var valid []policy.Pattern
	var failure error
	for _, kind := range kinds {
		p, err := policy.ParsePattern(kind, item.Value, b.Home)
		if err != nil {
			failure = err
			continue
		}
		p.Range = item.Range
		valid = append(valid, p)
	}
	if valid == nil && failure != nil {
		b.Errorf(item.Range, "Invalid "+setting+" pattern", "%q is not a valid pattern: %v.", plaintext.Clip(item.Value, 80), failure)
	}
	return valid
}

func test(b *hclblock.Block) policy.Test {
	expect := decision(b, "expect", "")
	command, _ := b.Text("command")
	tool, _ := b.Text("tool")
	input, _ := b.JSON("input")
	agent, _ := b.Text("agent")
	t := policy.Test{Name: b.Name, Agent: agent.Value, Tool: tool.Value, Input: input, Expect: expect, Range: b.Range}
	if !b.Has("expect") {
		b.Errorf(b.Range, "Invalid test", `A test needs expect = "allow", "ask" or "deny".`)
	}
	switch {
	case b.Has("command") && t.Tool == "" && input == nil:
		t.Tool, t.Input = policy.CommandTool, policy.CommandInput(command.Value)
	case b.Has("command"), t.Tool == "":
		b.Errorf(b.Range, "Invalid test", "A test has either a command, or a tool and its input.")
	case input == nil:
		t.Input = []byte("{}")
	}
	return t
}
