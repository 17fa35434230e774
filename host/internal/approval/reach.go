package approval

import (
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/sdk"
)

// Reach says how a remembered approval goes beyond the call that asked, since it
// covers that call's effects and not its input.
type Reach struct {
	// AnyContent means that later calls may change the same files in any way.
	AnyContent bool `json:"any_content"`
	// AnyTraffic means that later calls may send anything to the same hosts.
	AnyTraffic bool `json:"any_traffic"`
}

// ReachOf returns the reach of remembering a request.
func ReachOf(request sdk.ApprovalRequest) Reach {
	var reach Reach
	for _, effect := range request.Effects {
		j := policy.JudgmentFromSDK(effect)
		if j.Decision == policy.Ask && j.SelfContained() {
			reach.AnyContent = reach.AnyContent || j.Effect.Kind == sdk.KindWrite
			reach.AnyTraffic = reach.AnyTraffic || j.Effect.Kind == sdk.KindConnect
		}
	}
	return reach
}
