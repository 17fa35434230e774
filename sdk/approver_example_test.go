package sdk_test

import (
	"context"
	"fmt"

	"github.com/errand/errand/sdk"
)

// This approver, for [sdk.Plugin.Approver], lets an unattended agent read what
// the policy asks about, and denies the rest.
func ExampleApproverFunc() {
	approver := sdk.ApproverFunc(func(_ context.Context, ask *sdk.Ask) (sdk.Outcome, error) {
		for _, j := range ask.Request.Effects {
			if j.Decision == "ask" && j.Effect.Kind != sdk.KindRead {
				return sdk.Outcome{State: sdk.Denied, Approver: "reader", Note: "Nobody is here to approve: " + j.Effect.String()}, nil
			}
		}
		return sdk.Outcome{State: sdk.Approved, Approver: "reader"}, nil
	})

	request := sdk.ApprovalRequest{Effects: []sdk.Judgment{{Effect: sdk.Run("git", "push"), Decision: "ask"}}}
	outcome, err := approver.Decide(context.Background(), &sdk.Ask{Request: request})
	fmt.Println(outcome.State, err)
	fmt.Println(outcome.Note)
	// Output:
	// denied <nil>
	// Nobody is here to approve: run git push
}
