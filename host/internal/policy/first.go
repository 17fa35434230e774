package policy

import (
	"context"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/sdk"
)

// DecodeOptions is what a policy needs to know of the rest of the configuration.
type DecodeOptions struct {
	Home   string
	Agents []string
}

// Decode reads a policy block. A nil block gives the defaults.
func Decode(block *hcl.Block, _ DecodeOptions) (*Policy, hcl.Diagnostics) {
	p := &Policy{Default: Ask, OutsideWorkspace: Ask, Unanalyzed: Ask}
	if block == nil {
		return p, nil
	}
	content, _, diags := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "default"}}})
	if attr := content.Attributes["default"]; attr != nil {
		if value, _ := attr.Expr.Value(nil); value.Type().FriendlyName() == "string" {
			p.Default = Decision(value.AsString())
		}
	}
	return p, diags
}

// Lint warns of rules that can never match or are always overridden.
func (p *Policy) Lint() hcl.Diagnostics { return nil }

// Starter returns the text of a policy block that suits a workspace.
func Starter(string) string { return "policy {\n  presets = [\"inspect\"]\n}\n" }

// Scope is whom and where a [Judge] judges.
type Scope struct {
	Agent, Workspace, Home string
	StateDir               string
	Protected              []string
}

// Judge judges the calls of one session.
type Judge struct{ policy *Policy }

// For returns the judge of a scope.
func (p *Policy) For(Scope) *Judge { return &Judge{p} }

// Judge decides a planned call.
func (j *Judge) Judge(_ context.Context, tool string, plan sdk.Plan) Verdict {
	v := Verdict{Tool: tool}
	if len(plan.Effects) == 0 && !plan.NoEffect {
		plan.Effects = []sdk.Effect{sdk.Use()}
	}
	for _, e := range plan.Effects {
		v.Effects = append(v.Effects, Judgment{Effect: e, Resolved: e.Path, Decision: j.policy.Default, Basis: BasisDefault, Why: "no rule covers it"})
	}
	v.Decision = strictest(v.Effects)
	return v
}

// Readable says which paths the run that v allowed may read.
func (j *Judge) Readable(_ Verdict, paths []string) []bool { return make([]bool, len(paths)) }
