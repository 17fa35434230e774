package operate

import (
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
)

// Explain lists each effect with its decision and what that rests on. Every line
// starts with indent and is safe for a terminal.
func Explain(effects []policy.Judgment, indent string) string {
	var b strings.Builder
	line := func(label policy.Decision, text string) {
		fmt.Fprintf(&b, "%s%-6s %s\n", indent, label, plaintext.Line(text))
	}
	for _, j := range effects {
		line(j.Decision, j.Subject())
		why := j.Why
		switch j.Basis {
		case policy.BasisDefault, policy.BasisOutside, policy.BasisUnanalyzed, policy.BasisSandboxed:
			why += fmt.Sprintf(" (%s = %q)", j.Basis, j.Decision)
		}
		if j.Rule != nil {
			why += fmt.Sprintf(" (%s:%d)", j.Rule.File, j.Rule.Line)
		}
		line("", "  "+why)
		if j.Reason != "" {
			line("", "  reason: "+strings.TrimSpace(j.Reason))
		}
	}
	return b.String()
}
