//go:build !linux

package console

import "net/netip"

// peerIsCommand cannot tell who holds a TCP socket here, so signing in is the only guard.
func peerIsCommand(_ string, _, _ netip.AddrPort) bool { return false }
