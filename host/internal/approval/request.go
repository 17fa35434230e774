package approval

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// NewRequest returns the request for a call whose verdict asks, with the
// session's remembered approvals already applied. It expires after timeout. The
// caller adds the CallID and the Preview.
func NewRequest(session sdk.Session, tool string, input json.RawMessage, verdict policy.Verdict, timeout time.Duration) sdk.ApprovalRequest {
	verdict = verdict.WithInput(input)
	exact, widened := verdict.Proposals()
	now := time.Now()
	request := sdk.ApprovalRequest{
		Fingerprint: fingerprint(session.Agent, tool, cmp.Or(verdict.InputDigest, string(input)), session.Workspace, verdict.Fingerprint()),
		SessionID:   session.ID,
		Agent:       session.Agent,
		Workspace:   session.Workspace,
		Tool:        tool,
		Input:       input,
		Exact:       propose(&exact),
		Widened:     propose(widened),
		Created:     now,
		Expires:     now.Add(timeout),
	}
	for _, j := range verdict.Effects {
		request.Effects = append(request.Effects, j.SDK())
	}
	return request
}

// fingerprint hashes the values that an approval is bound to.
func fingerprint(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func propose(coverage *policy.Coverage) *sdk.Proposal {
	if coverage == nil || len(coverage.Covers) == 0 {
		return nil
	}
	data, _ := json.Marshal(coverage) // strings and booleans always encode
	return &sdk.Proposal{Description: coverage.String(), Data: data}
}
