// Package wire holds what the two ends of a plugin connection must agree on.
package wire

import "github.com/hashicorp/go-plugin"

// Handshake is go-plugin's handshake. The protocol grows by addition, so its
// version stays at 1. The cookie tells a plugin that a host started it; it
// guards nothing.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  1,
	MagicCookieKey:   "ERRAND_PLUGIN_COOKIE",
	MagicCookieValue: "errand",
}

const (
	// PluginKey names the one entry of go-plugin's plugin set.
	PluginKey = "errand"

	// TokenHeader is the gRPC metadata that carries the token which the host
	// wrote to the plugin's stdin.
	TokenHeader = "errand-token"

	// MaxMessage bounds a message in either direction. It has room for the
	// largest input with every byte escaped.
	MaxMessage = 128 << 20

	// Window is gRPC's flow-control window. Fixing it switches off the pings
	// that estimate bandwidth, each of which wakes both processes.
	Window = 1 << 20
)

// AttachSeparator joins the network, the address and the token of a plugin that
// waits for hosts to attach.
const AttachSeparator = "|"
