package confine

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/http/httpproxy"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/confine/proxy"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/sdk"
)

// network is all that crosses the edge of one network namespace.
type network struct {
	namespace *namespace.Namespace
	current   func() *Boundary
	// ctx ends when the network is closed.
	ctx    context.Context
	cancel context.CancelFunc

	mu sync.Mutex
	// leases are all the proxies, in use or not.
	leases []*lease
	// services lead from a port inside to the same port of this machine, and
	// published the other way.
	services, published map[uint16]*portForward
	// notes wait for the next result.
	notes []string
}

// lease is a proxy that serves one call at a time. That tells whose approval
// holds for a connection, and in whose result a refusal belongs.
type lease struct {
	proxy   *proxy.Proxy
	address netip.AddrPort
	// call is nil while the proxy is idle. A call in the background keeps it for
	// the rest of the session. It is guarded by the network's mutex.
	call *Call
	// background says that the call has ended and left a process running.
	background bool
}

func newNetwork(ns *namespace.Namespace, current func() *Boundary) *network {
	n := &network{namespace: ns, current: current, services: map[uint16]*portForward{}, published: map[uint16]*portForward{}}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	go n.publishRegularly()
	return n
}

func (n *network) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cancel()
	for _, l := range n.leases {
		l.proxy.Close()
	}
}

// acquire returns the proxy for a call, and opens the ports of this machine that it may use.
func (n *network) acquire(call Call) (*lease, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if call.Plan.Background && !namesHosts(&call) {
		// A plugin's background processes share a proxy, unless one was granted more.
		for _, l := range n.leases {
			if l.background && l.call.Plugin == call.Plugin && !namesHosts(l.call) {
				n.updateServices()
				return l, nil
			}
		}
	}
	l, err := n.idleLease()
	if err != nil {
		return nil, err
	}
	l.call = &call
	n.updateServices()
	return l, nil
}

func namesHosts(call *Call) bool {
	return slices.ContainsFunc(call.Plan.Effects, func(e sdk.Effect) bool { return e.Kind == sdk.KindConnect })
}

func (n *network) idleLease() (*lease, error) {
	for _, l := range n.leases {
		if l.call == nil {
			l.proxy.Log.Take() // of requests that came while it was idle
			return l, nil
		}
	}
	listener, err := n.namespace.Address.Listen(netip.AddrPortFrom(loopbacks[0], 0))
	if err != nil {
		return nil, err
	}
	l := &lease{address: netip.MustParseAddrPort(listener.Addr().String())}
	l.proxy = proxy.Serve(listener, func() proxy.Route { return n.route(l) })
	n.leases = append(n.leases, l)
	return l, nil
}

// route decides by the configuration in force, so that a changed rule holds at once.
func (n *network) route(l *lease) proxy.Route {
	n.mu.Lock()
	call := l.call
	n.mu.Unlock()
	b := n.current()
	if call == nil || !b.connectsByPolicy() {
		return proxy.Route{}
	}
	return proxy.Route{Rules: b.Judge.Network(call.Verdict), Upstream: b.upstream(call.Plan.Variables)}
}

func (b *Boundary) connectsByPolicy() bool {
	return b != nil && b.settings.Network == config.NetworkPolicy
}

// commandEnv returns the environment that commands would have outside the
// sandbox, given what the login shell adds.
func (b *Boundary) commandEnv(fromLogin []string) []string {
	return environ.Build(sdk.Environment{Host: os.Environ(), Set: b.environment.Set, Unset: b.environment.Unset}, fromLogin)
}

// upstream chooses the user's own proxy as a command outside the sandbox would.
func (b *Boundary) upstream(fromLogin []string) func(*url.URL) (*url.URL, error) {
	env := b.commandEnv(fromLogin)
	get := func(name string) string {
		return cmp.Or(environ.Get(env, strings.ToLower(name)), environ.Get(env, name))
	}
	settings := httpproxy.Config{
		HTTPProxy:  cmp.Or(get("HTTP_PROXY"), get("ALL_PROXY")),
		HTTPSProxy: cmp.Or(get("HTTPS_PROXY"), get("ALL_PROXY")),
		NoProxy:    get("NO_PROXY"),
	}
	return settings.ProxyFunc()
}

// release ends a call's use of its proxy, unless it has started a background process.
func (n *network) release(l *lease, started bool, report *Report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	report.add(&l.proxy.Log)
	if l.background || started && l.call.Plan.Background {
		l.background = true
		return
	}
	granted := namesHosts(l.call)
	l.call = nil
	l.proxy.CloseIdleConnections()
	if granted {
		n.updateServices()
	}
}

// reportBackground adds what a plugin's background processes have done. It also
// publishes their ports, so that a server can be opened as soon as the model
// has read that it is ready.
func (n *network) reportBackground(plugin string, report *Report) {
	n.mu.Lock()
	defer n.mu.Unlock()
	hasBackground := false
	for _, l := range n.leases {
		if l.background && l.call.Plugin == plugin {
			hasBackground = true
			report.add(&l.proxy.Log)
		}
	}
	if hasBackground {
		n.updatePublished()
		report.Notes = append(report.Notes, n.notes...)
		n.notes = nil
	}
}

func (r *Report) add(log *proxy.Log) {
	reached, blocked := log.Take()
	r.Reached = appendNew(r.Reached, reached)
	r.Blocked = appendNew(r.Blocked, blocked)
}

func appendNew(list, more []string) []string {
	return append(list, slices.DeleteFunc(more, func(host string) bool { return slices.Contains(list, host) })...)
}

func explainBlocked(b *Boundary, hosts []string) string {
	const shown = 5
	blocked := "The sandbox blocked connections to " + strings.Join(hosts[:min(len(hosts), shown)], ", ") + "."
	if !b.connectsByPolicy() {
		return blocked + ` It has no network. The operator can set network = "policy" in the sandbox block.`
	}
	return fmt.Sprintf("%s To ask for a host, run the command again with connect: [%q].", blocked, hosts[0])
}

// localPorts returns the ports of this machine that the rules, or a running call, may use.
func (n *network) localPorts() (ports []int) {
	b := n.current()
	if !b.connectsByPolicy() {
		return nil
	}
	ports = b.Judge.Network(policy.Verdict{}).LocalPorts()
	for _, l := range n.leases {
		if l.call != nil && namesHosts(l.call) {
			ports = append(ports, b.Judge.Network(l.call.Verdict).LocalPorts()...)
		}
	}
	return ports
}
