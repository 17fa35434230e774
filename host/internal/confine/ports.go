package confine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/errand/errand/host/internal/confine/proxy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// publishInterval is how soon a port that a command listens on can be opened from outside.
const publishInterval = 250 * time.Millisecond

// loopbacks are the addresses that localhost stands for.
var loopbacks = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}

// portForward carries the TCP connections to a loopback port on one side of the
// namespace over to the other side.
type portForward struct {
	listeners []net.Listener
	// forget stops it from waiting for the end of the network.
	forget func() bool
}

// forwardPort listens on a port of each loopback address. It fails only if the
// first cannot be had, since a machine may lack IPv6.
func forwardPort(ctx context.Context, port uint16, listen func(netip.AddrPort) (net.Listener, error), dial func() (net.Conn, error)) (*portForward, error) {
	f := &portForward{}
	for i, addr := range loopbacks {
		listener, err := listen(netip.AddrPortFrom(addr, port))
		if err != nil && i == 0 {
			return nil, err
		}
		if err == nil {
			f.listeners = append(f.listeners, listener)
			go acceptAll(ctx, listener, dial)
		}
	}
	f.forget = context.AfterFunc(ctx, f.closeListeners)
	return f, nil
}

func acceptAll(ctx context.Context, listener net.Listener, dial func() (net.Conn, error)) {
	for {
		client, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(publishInterval) // out of descriptors, for now
			continue
		}
		go func() {
			defer client.Close()
			if server, err := dial(); err == nil {
				proxy.Join(ctx, client, server)
			}
		}()
	}
}

// close leaves open connections to end by themselves. F may be nil.
func (f *portForward) close() {
	if f != nil {
		f.forget()
		f.closeListeners()
	}
}

func (f *portForward) closeListeners() {
	for _, listener := range f.listeners {
		listener.Close()
	}
}

// updateServices lets commands reach the allowed ports of this machine, and no others.
func (n *network) updateServices() {
	ports := n.localPorts()
	for port, forward := range n.services {
		if !slices.Contains(ports, int(port)) {
			forward.close()
			delete(n.services, port)
		}
	}
	for _, number := range ports {
		port := uint16(number)
		if n.services[port] != nil {
			continue
		}
		forward, err := forwardPort(n.ctx, port, n.namespace.Address.Listen, func() (net.Conn, error) { return n.dialService(port) })
		if err != nil {
			continue // a command's own server has the port, and answers there
		}
		n.services[port] = forward
		// Forwarding one port in both directions would send a connection in circles.
		n.published[port].close()
		delete(n.published, port)
	}
}

func (n *network) dialService(port uint16) (conn net.Conn, err error) {
	n.mu.Lock()
	allowed := slices.Contains(n.localPorts(), int(port))
	for _, l := range n.leases {
		// Which command has connected is not known, so each running one is told.
		if l.call != nil && allowed {
			l.proxy.Log.AddReached(pattern.Localhost, int(port))
		}
	}
	n.mu.Unlock()
	if !allowed {
		return nil, errors.New("the rule that allowed the port is gone")
	}
	for _, addr := range loopbacks {
		conn, err = new(net.Dialer).DialContext(n.ctx, "tcp", netip.AddrPortFrom(addr, port).String())
		if err == nil {
			break
		}
	}
	return conn, err
}

func (n *network) publishRegularly() {
	ticker := time.NewTicker(publishInterval)
	defer ticker.Stop()
	for {
		select {
		case <-n.ctx.Done():
			return
		case <-ticker.C:
		}
		n.mu.Lock()
		if len(n.published) > 0 || slices.ContainsFunc(n.leases, func(l *lease) bool { return l.call != nil }) {
			n.updatePublished()
		}
		n.mu.Unlock()
	}
}

// updatePublished opens on this machine's loopback each port that a command listens on.
func (n *network) updatePublished() {
	servers := n.commandServers()
	for port, forward := range n.published {
		if _, listening := servers[port]; !listening {
			forward.close()
			delete(n.published, port)
		}
	}
	listen := func(address netip.AddrPort) (net.Listener, error) { return net.Listen("tcp", address.String()) }
	for port, server := range servers {
		forward, tried := n.published[port]
		if forward != nil || n.ctx.Err() != nil {
			continue
		}
		forward, err := forwardPort(n.ctx, port, listen, func() (net.Conn, error) { return n.dialServer(server) })
		n.published[port] = forward
		if err != nil && !tried {
			const maxNotes = 5
			note := fmt.Sprintf("Port %d is not free on this machine, so the sandbox's server there cannot be opened from outside. Use another port for that.", port)
			n.notes = append(n.notes[:min(len(n.notes), maxNotes-1)], note)
		}
	}
}

// commandServers returns an address of each port that is listened on inside, but for errand's own.
func (n *network) commandServers() map[uint16]netip.AddrPort {
	servers := map[uint16]netip.AddrPort{}
	for _, address := range n.namespace.Address.Listeners() {
		isProxy := slices.ContainsFunc(n.leases, func(l *lease) bool { return l.address.Port() == address.Port() })
		if !isProxy && n.services[address.Port()] == nil {
			servers[address.Port()] = address
		}
	}
	return servers
}

// dialServer also tries both loopback addresses, since a server that restarts may change its own.
func (n *network) dialServer(server netip.AddrPort) (conn net.Conn, err error) {
	for _, addr := range append([]netip.Addr{server.Addr()}, loopbacks...) {
		conn, err = n.namespace.Address.Dial(netip.AddrPortFrom(addr, server.Port()))
		if err == nil {
			break
		}
	}
	return conn, err
}
