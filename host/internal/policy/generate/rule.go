// Package generate writes rules as HCL for the operator to read.
package generate

import (
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

// Rule is a rule that errand writes for the operator to read.
type Rule struct {
	Decision policy.Decision `json:"decision"`
	Name     string          `json:"name"`
	Agents   []string        `json:"agents,omitempty"`
	Lines    []Line          `json:"patterns"`
}

// Line is one pattern of a [Rule].
type Line struct {
	// Kind is run, read, write, connect or tool.
	Kind    string `json:"kind"`
	Pattern string `json:"pattern"`
	Comment string `json:"comment,omitempty"`
}

// HCL returns the rule as it stands inside a policy block, safe for a terminal.
func (r Rule) HCL() string {
	var b strings.Builder
	fmt.Fprintf(&b, "  %s %s {\n", r.Decision, hcltext.Quote(r.Name))
	if len(r.Agents) > 0 {
		quoted := make([]string, len(r.Agents))
		for i, agent := range r.Agents {
			quoted[i] = hcltext.Quote(agent)
		}
		fmt.Fprintf(&b, "    agents = [%s]\n", strings.Join(quoted, ", "))
	}
	for _, kind := range policy.Kinds() {
		var list strings.Builder
		for _, line := range r.Lines {
			if line.Kind != string(kind) {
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
