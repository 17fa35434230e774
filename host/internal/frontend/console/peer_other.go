//go:build !linux

package console

import "net/netip"

// unwelcomePeer cannot tell who holds a TCP socket here, so signing in is the only guard.
func unwelcomePeer(_ string, _, _ netip.AddrPort) string { return "" }
