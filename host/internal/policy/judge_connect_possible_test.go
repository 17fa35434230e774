package policy

import (
	"testing"

	"github.com/errand/errand/sdk"
)

func TestAPossibleConnectionNeedsNoAllowRule(t *testing.T) {
	w := newWorld(t)
	j := w.judge(hostRules)
	for host, want := range map[string]Decision{"other.test:443": Allow, "upload.example.com:443": Ask, "bad.example.com:443": Deny} {
		v := w.verdict(j, sdk.Effect{Kind: sdk.KindConnect, Host: host, Possible: true})
		if v.Decision != want {
			t.Errorf("%s: got %s, want %s", host, v.Decision, want)
		}
		if j.Network(v).Allows(host[:len(host)-len(":443")], 443) {
			t.Errorf("%s: a possible connection opens the proxy", host)
		}
	}
}
