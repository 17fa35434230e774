package policy

import "github.com/errand/errand/sdk"

// SDK returns the judgment as an approver gets it, which leaves out Basis and GrantID.
func (j Judgment) SDK() sdk.Judgment {
	out := sdk.Judgment{Effect: j.Effect, Resolved: j.Resolved, Decision: string(j.Decision), Why: j.Why, Reason: j.Reason}
	if j.Rule != nil {
		out.Rule = new(sdk.Rule(*j.Rule)) // a copy, since the policy's own must not be changed
	}
	return out
}

// JudgmentFromSDK is the reverse of [Judgment.SDK].
func JudgmentFromSDK(j sdk.Judgment) Judgment {
	return Judgment{Effect: j.Effect, Resolved: j.Resolved, Decision: Decision(j.Decision), Rule: (*Rule)(j.Rule), Why: j.Why, Reason: j.Reason}
}
