// Command http-approver takes errand's approvals role, and has an HTTP endpoint
// decide. Build it as errand-plugin-http-approver; docs/approvals.md shows how
// to configure it.
//
// Each request is posted as JSON. The endpoint may take its time, and replies
// {"decision": "approve", "approver": "...", "note": "..."}, or with "deny" or
// "pending". A pending call is posted again, with the same "fingerprint", when
// the agent repeats it. Any other reply refuses the call.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/errand/errand/sdk"
)

type settings struct {
	URL string `json:"url" jsonschema:"where requests are posted"`
}

func main() {
	sdk.Serve(sdk.Plugin{Name: "http-approver", Settings: settings{}, Approver: sdk.ApproverFunc(decide)})
}

func decide(ctx context.Context, ask *sdk.Ask) (sdk.Outcome, error) {
	body, err := json.Marshal(ask.Request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	// The context ends when the call is canceled, and the endpoint sees that.
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, sdk.Settings[settings](ask.Config).URL, bytes.NewReader(body))
	if err != nil {
		return sdk.Outcome{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return sdk.Outcome{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return sdk.Outcome{}, fmt.Errorf("the endpoint replied %s", response.Status)
	}

	var reply struct{ Decision, Approver, Note string }
	if err := json.NewDecoder(io.LimitReader(response.Body, 1<<16)).Decode(&reply); err != nil {
		return sdk.Outcome{}, fmt.Errorf("the endpoint's reply: %w", err)
	}
	state, ok := map[string]sdk.OutcomeState{"approve": sdk.Approved, "deny": sdk.Denied, "pending": sdk.Pending}[reply.Decision]
	if !ok {
		return sdk.Outcome{}, fmt.Errorf("the endpoint's decision %q is not approve, deny or pending", reply.Decision)
	}
	return sdk.Outcome{State: state, Approver: reply.Approver, Note: reply.Note}, nil
}
