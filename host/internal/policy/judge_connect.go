package policy

import (
	"net/netip"
	"slices"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// connect judges a connection. One that names no port gets the stricter answer
// of 80 and 443. The `sandboxed` setting plays no part, because a connection is
// a way out of the sandbox.
func (j *Judge) connect(e sdk.Effect, variables []string) Judgment {
	endpoint, err := pattern.ParseEndpoint(e.Host)
	if err != nil && e.Possible {
		return notDenied()
	}
	if err != nil {
		return invalid("the host cannot be judged: " + err.Error())
	}
	var result Judgment
	for i, port := range endpoint.Ports() {
		judgment := j.byDefault()
		if e.Possible {
			judgment = Judgment{Decision: Allow, Basis: BasisHarmless, Why: "no rule restricts it, and nothing keeps the command from any other host"}
		}
		r := j.connectRule(endpoint.Host, port, anyHostPattern)
		if r == nil && !e.Possible {
			r = j.registryRule(endpoint.Host, port, variables)
		}
		if r != nil {
			judgment = r.judgment()
		}
		sameButByRule := judgment.Decision == result.Decision && result.Rule == nil
		if i == 0 || judgment.Decision.stricterThan(result.Decision) || sameButByRule {
			result = judgment
		}
	}
	return result
}

func anyHostPattern(pattern.Host) bool { return true }

// connectRule returns the rule that decides a host and port, going by the patterns that count.
func (j *Judge) connectRule(host string, port int, counts func(pattern.Host) bool) *rule {
	var best *rule
	for _, r := range j.connects {
		if !r.outranks(best) {
			continue
		}
		// An exception leans the other way from its rule, so that both err toward refusing.
		match, matchException := pattern.Host.MatchWidely, pattern.Host.Match
		if r.decision == Allow {
			match, matchException = matchException, match
		}
		matches := slices.ContainsFunc(r.connect, func(p pattern.Host) bool { return counts(p) && match(p, host, port) })
		if matches && !slices.ContainsFunc(r.except.connect, func(p pattern.Host) bool { return matchException(p, host, port) }) {
			best = r
		}
	}
	return best
}

// Network answers a proxy's questions during the run of one call. It asks no
// one, so whatever would need approval is refused. It is safe for concurrent use.
type Network struct {
	judge *Judge
	// planned are the connections that the call declared.
	planned   []pattern.Endpoint
	variables []string
}

// Network returns what may be reached by the call that got v, which was allowed
// or approved. With the zero Verdict, only the rules count.
func (j *Judge) Network(v Verdict) Network {
	n := Network{judge: j, variables: v.variables}
	for _, judged := range v.Effects {
		if judged.Effect.Kind != sdk.KindConnect || judged.Effect.Possible || judged.Decision == Deny {
			continue
		}
		if endpoint, err := pattern.ParseEndpoint(judged.Effect.Host); err == nil {
			n.planned = append(n.planned, endpoint)
		}
	}
	return n
}

// Allows reports whether a rule allows a port of a host, or the call declared it.
// The host is a name or an address, without brackets. Each address that it
// resolves to must pass [Network.AllowsAddress] as well.
func (n Network) Allows(host string, port int) bool {
	endpoint, err := pattern.ParseEndpoint(pattern.Endpoint{Host: host, Port: port}.String())
	if err != nil || endpoint.Port == 0 {
		return false
	}
	r := n.judge.connectRule(endpoint.Host, port, anyHostPattern)
	return n.permits(endpoint, r) || r == nil && n.judge.registryRule(endpoint.Host, port, n.variables) != nil
}

// AllowsAddress reports whether an allowed host may lead to an address. A
// loopback, private or link-local one must be named by a rule or by the call,
// or be that of the user's own registry, since whoever owns a name can point it anywhere.
func (n Network) AllowsAddress(addr netip.Addr, port int) bool {
	endpoint := pattern.Endpoint{Host: pattern.AddressName(addr), Port: port}
	naming := n.judge.connectRule(endpoint.Host, port, pattern.Host.NamesHost)
	if n.permits(endpoint, naming) {
		return true
	}
	return naming == nil && (isPublic(addr) || n.judge.isRegistryAddress(addr, port))
}

// LocalPorts returns, in order, the ports of localhost that are allowed by number.
func (n Network) LocalPorts() []int {
	named := slices.Clone(n.planned)
	for _, r := range n.judge.connects {
		for _, p := range r.connect {
			if endpoint, ok := p.Exact(); ok {
				named = append(named, endpoint)
			}
		}
	}
	var ports []int
	for _, endpoint := range named {
		if endpoint.Host == pattern.Localhost {
			ports = append(ports, endpoint.Ports()...)
		}
	}
	slices.Sort(ports)
	return slices.DeleteFunc(slices.Compact(ports), func(port int) bool { return !n.Allows(pattern.Localhost, port) })
}

// permits decides an endpoint by the rule that matches it, which may be nil.
func (n Network) permits(endpoint pattern.Endpoint, r *rule) bool {
	if r != nil && r.decision != Ask {
		return r.decision == Allow
	}
	return slices.ContainsFunc(n.planned, func(planned pattern.Endpoint) bool { return planned.Includes(endpoint) })
}

// internalRanges are not public, though net/netip counts them as global.
var internalRanges = []netip.Prefix{
	netip.MustParsePrefix("0.0.0.0/8"),      // this network
	netip.MustParsePrefix("100.64.0.0/10"),  // carriers' NAT, and VPNs
	netip.MustParsePrefix("64:ff9b:1::/48"), // local NAT64
	netip.MustParsePrefix("fec0::/10"),      // site-local
}

// nat64 holds the IPv6 addresses whose last four bytes are the IPv4 address that they lead to.
var nat64 = netip.MustParsePrefix("64:ff9b::/96")

func isPublic(addr netip.Addr) bool {
	addr = addr.Unmap().WithZone("")
	if nat64.Contains(addr) {
		addr = netip.AddrFrom4([4]byte(addr.AsSlice()[12:]))
	}
	internal := slices.ContainsFunc(internalRanges, func(p netip.Prefix) bool { return p.Contains(addr) })
	return addr.IsGlobalUnicast() && !addr.IsPrivate() && !internal
}
