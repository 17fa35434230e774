//go:build !linux

package console

import "net/netip"

// peerRefusal cannot tell who holds a TCP socket here, so signing in is the only guard.
func peerRefusal(_ string, _, _ netip.AddrPort) string { return "" }
