package grpc

import (
	"net"

	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/hostsocket"
	"github.com/errand/errand/sdk"
)

// checkPeer returns why a peer may not use the socket, or nil. It fails closed.
func checkPeer(conn net.Conn, stateDir string) error {
	pid, sameUser, err := hostsocket.Peer(conn)
	switch {
	case err != nil:
		return sdk.Errorf(sdk.CodeDenied, "errand cannot tell who is connecting: %v", err)
	case !sameUser:
		return sdk.Errorf(sdk.CodeDenied, "this server belongs to another user; run your own `errand serve`")
	case pid == 0:
		return sdk.Errorf(sdk.CodeDenied, "errand cannot see the connecting process; run it in the server's PID namespace")
	}
	host, err := state.HostAbove(stateDir, pid)
	switch {
	case err != nil:
		return sdk.Errorf(sdk.CodeDenied, "errand cannot tell whether the connecting process is an agent's command: %v", err)
	case host != 0:
		return sdk.Errorf(sdk.CodeDenied, "a command that errand is running cannot use errand's socket: ask the operator to do this from their own terminal")
	}
	return nil
}
