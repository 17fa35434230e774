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

// Request is a call whose verdict asks.
type Request struct {
	CallID  string
	Session sdk.Session
	Tool    string
	Input   json.RawMessage
	Preview sdk.Preview
	// Verdict has the session's remembered approvals applied.
	Verdict policy.Verdict
	// Timeout is how long the request waits for an answer.
	Timeout time.Duration
}

// describe returns the request as an approver gets it.
func (r Request) describe(now time.Time) (sdk.ApprovalRequest, error) {
	r.Verdict = r.Verdict.WithInput(r.Input)
	out := sdk.ApprovalRequest{
		Fingerprint: r.fingerprint(),
		CallID:      r.CallID,
		SessionID:   r.Session.ID,
		Agent:       r.Session.Agent,
		Workspace:   r.Session.Workspace,
		Tool:        r.Tool,
		Input:       r.Input,
		Preview:     r.Preview,
		Created:     now,
		Expires:     now.Add(r.Timeout),
	}
	for _, j := range r.Verdict.Effects {
		out.Effects = append(out.Effects, j.SDK())
	}
	exact, widened := r.Verdict.Proposals()
	var err error
	if out.Exact, err = propose(&exact); err != nil {
		return out, err
	}
	out.Widened, err = propose(widened)
	return out, err
}

// fingerprint is what an approval is bound to.
func (r Request) fingerprint() string {
	hash := sha256.New()
	input := cmp.Or(r.Verdict.InputDigest, string(r.Input))
	for _, part := range []string{r.Session.Agent, r.Tool, input, r.Session.Workspace, r.Verdict.Fingerprint()} {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func propose(grant *policy.Grant) (*sdk.Proposal, error) {
	if grant == nil || len(grant.Covers) == 0 {
		return nil, nil
	}
	data, err := json.Marshal(grant)
	if err != nil {
		return nil, fmt.Errorf("encode what an approval would remember: %w", err)
	}
	return &sdk.Proposal{Description: grant.String(), Data: data}, nil
}
