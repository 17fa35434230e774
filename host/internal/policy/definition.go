package policy

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/policy/pattern"
)

// Definition is an allow, ask or deny block.
type Definition struct {
	Rule
	Decision Decision
	Reason   string
	// Preset is set for a rule that came with errand.
	Preset bool
	// TightensOnly is set for a deny or ask rule of the machine or a project. It
	// never makes a decision milder than it would be without the rule.
	TightensOnly bool
	// UnlessUndoable keeps the rule from holding where undo could bring back what a call destroys.
	UnlessUndoable bool
	// Registries are scripts that print the URLs of hosts to allow. Only a preset has them.
	Registries []string
	// Agents is nil for a rule that applies to every agent.
	Agents []string
	// Except has each exception once for each of the rule's kinds that it is valid as.
	Patterns, Except []Pattern

	// Range is the place of the block's header, and AgentRanges that of each of Agents.
	Range       hcl.Range
	AgentRanges []hcl.Range
}

// AppliesTo reports whether the rule holds for an agent.
func (d *Definition) AppliesTo(agent string) bool {
	return d.Agents == nil || slices.Contains(d.Agents, agent)
}

// Kind is the name of a rule's attribute that holds patterns. A new kind needs a
// place in [Kinds], [ParsePattern] and byKind; the decoder and the generator follow.
type Kind string

// The kinds of pattern.
const (
	KindRun     Kind = "run"
	KindRead    Kind = "read"
	KindWrite   Kind = "write"
	KindConnect Kind = "connect"
	KindTool    Kind = "tool"
)

// Kinds lists the kinds of pattern, in the order in which a rule is written.
func Kinds() []Kind {
	return []Kind{KindRun, KindRead, KindWrite, KindConnect, KindTool}
}

// Pattern is one pattern of a rule. Its Kind says which of Run, Paths, Host and Tool is set.
type Pattern struct {
	Kind  Kind
	Text  string
	Range hcl.Range

	Run *pattern.Run
	// Paths has an item for each alternative of the pattern's braces.
	Paths []pattern.Path
	Host  pattern.Host
	Tool  pattern.Word
}

// ParsePattern reads a pattern of the given kind, in which ~ stands for home.
func ParsePattern(kind Kind, text, home string) (Pattern, error) {
	p := Pattern{Kind: kind, Text: text}
	var err error
	switch kind {
	case KindRun:
		p.Run, err = pattern.ParseRun(text, home)
	case KindRead, KindWrite:
		p.Paths, err = pattern.ParsePath(text)
	case KindConnect:
		p.Host, err = pattern.ParseHost(text)
	case KindTool:
		p.Tool, err = pattern.ParseWord(text)
	}
	return p, err
}
