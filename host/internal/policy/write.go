package policy

import (
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/internal/plaintext"
)

// Proposal is a rule that errand writes for the operator to read.
type Proposal struct {
	Decision Decision `json:"decision"`
	Name     string   `json:"name"`
	Agents   []string `json:"agents,omitempty"`
	Lines    []Line   `json:"patterns"`
}

// Line is one pattern of a [Proposal].
type Line struct {
	// Kind is run, read, write or tool.
	Kind    string `json:"kind"`
	Pattern string `json:"pattern"`
	Comment string `json:"comment,omitempty"`
}

// HCL returns the rule as it stands inside a policy block, safe for a terminal.
func (p Proposal) HCL() string {
	var b strings.Builder
	fmt.Fprintf(&b, "  %s %s {\n", p.Decision, hcltext.Quote(p.Name))
	if len(p.Agents) > 0 {
		quoted := make([]string, len(p.Agents))
		for i, agent := range p.Agents {
			quoted[i] = hcltext.Quote(agent)
		}
		fmt.Fprintf(&b, "    agents = [%s]\n", strings.Join(quoted, ", "))
	}
	for _, kind := range [...]string{kindRun, kindRead, kindWrite, kindTool} {
		var list strings.Builder
		for _, line := range p.Lines {
			if line.Kind != kind {
				continue
			}
			if line.Comment != "" {
				list.WriteString("      " + Comment(line.Comment))
			}
			list.WriteString("      " + hcltext.Quote(line.Pattern) + ",\n")
		}
		if list.Len() > 0 {
			fmt.Fprintf(&b, "    %s = [\n%s    ]\n", kind, &list)
		}
	}
	return b.String() + "  }\n"
}

// Comment returns one line of HCL that says text and does nothing.
func Comment(text string) string { return "# " + plaintext.Line(text) + "\n" }
