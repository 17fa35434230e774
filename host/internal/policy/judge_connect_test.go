package policy

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/errand/errand/sdk"
)

const hostRules = `
sandboxed = "allow"
allow "a" {
  connect = ["*.example.com", "half.example:443", "localhost:5432", "localhost:6379", "10.0.0.5"]
  except  = ["admin.example.com"]
}
ask "k" { connect = ["upload.example.com"] }
deny "d" { connect = ["bad.example.com", "127.0.0.1:6379", "203.0.113.9"] }
`

func TestConnect(t *testing.T) {
	w := newWorld(t)
	j := w.judge(hostRules)
	for want, hosts := range map[Decision][]string{
		Allow: {"a.example.com", "A.Example.com.:443", "half.example:443", "127.0.0.1:5432", "[::1]:5432", "10.0.0.5:80"},
		Ask:   {"example.com", "a.example.com:22", "half.example", "admin.example.com", "upload.example.com", "localhost", "10.0.0.6"},
		Deny:  {"bad.example.com", "BAD.example.com.:22", "localhost:6379", "127.0.0.2:6379", "[::ffff:203.0.113.9]", "", "https://a.example.com", "2130706433"},
	} {
		for _, host := range hosts {
			v := j.Judge(t.Context(), CommandTool, sdk.Plan{Effects: []sdk.Effect{sdk.Connect(host)}, Sandboxed: true})
			if v.Decision != want {
				t.Errorf("%q: got %s (%s), want %s", host, v.Decision, v.Decisive().Why, want)
			}
		}
	}
	if w.verdict(j, sdk.Connect("a.test")).Fingerprint() == w.verdict(j, sdk.Connect("b.test")).Fingerprint() {
		t.Error("two hosts have one fingerprint")
	}
}

func TestNetworkOfARun(t *testing.T) {
	w := newWorld(t)
	j := w.judge(hostRules)
	byRule := j.Network(Verdict{})
	approved := j.Network(w.verdict(j, sdk.Connect("upload.example.com"), sdk.Connect("other.test:22"), sdk.Connect("localhost:8080")))
	for _, c := range []struct {
		host             string
		port             int
		byRule, approved bool
	}{
		{"a.example.com", 443, true, true},
		{"a.example.com", 0, false, false},
		{"a.example.com:443", 22, false, false},
		{"::1", 5432, true, true},
		{"upload.example.com", 443, false, true},
		{"upload.example.com", 22, false, false},
		{"other.test", 22, false, true},
		{"other.test", 443, false, false},
		{"bad.example.com", 443, false, false},
	} {
		if byRule.Allows(c.host, c.port) != c.byRule || approved.Allows(c.host, c.port) != c.approved {
			t.Errorf("%+v does not hold", c)
		}
	}
	if got := approved.LocalPorts(); !slices.Equal(got, []int{5432, 8080}) {
		t.Errorf("the local ports are %v", got)
	}
	if w.judge(`default = "allow"`).Network(Verdict{}).Allows("a.test", 443) {
		t.Error("the default opens a host that the call did not declare")
	}
}

func TestInternalAddressesMustBeNamed(t *testing.T) {
	w := newWorld(t)
	network := w.judge(hostRules + `allow "all" { connect = ["*:*"] }`).Network(Verdict{})
	for text, want := range map[string]bool{
		"192.0.2.1:443": true, "[2001:db8::1]:443": true, "10.0.0.5:443": true, "127.0.0.1:5432": true,
		"203.0.113.9:443": false, "10.0.0.5:22": false, "10.0.0.6:443": false, "127.0.0.1:443": false, "0.0.0.0:443": false, "169.254.1.1:80": false,
		"100.64.0.1:80": false, "[::ffff:10.0.0.6]:443": false, "[64:ff9b::a00:6]:443": false, "[fe80::1%eth0]:80": false, "[fd00::1]:80": false,
	} {
		addr := netip.MustParseAddrPort(text)
		if got := network.AllowsAddress(addr.Addr(), int(addr.Port())); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
	onlyOneHost := w.judge("allow \"a\" { connect = [\"a.test\"] }\ndeny \"d\" {\nconnect = [\"*\"]\nexcept = [\"a.test\"]\n}").Network(Verdict{})
	if !onlyOneHost.Allows("a.test", 443) || !onlyOneHost.AllowsAddress(netip.MustParseAddr("192.0.2.1"), 443) {
		t.Error("a deny of every other host refuses the allowed one")
	}
}
