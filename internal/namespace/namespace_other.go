//go:build !linux

package namespace

import (
	"errors"
	"net"
	"net/netip"
	"os"

	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/supervisor"
)

var errUnsupported = errors.New("only Linux has namespaces")

// Namespace cannot be made on this system.
type Namespace struct{ Address Address }

// Address cannot be reached on this system.
type Address string

// Available says that this system has no namespaces.
func Available() error { return &sandbox.Refusal{Reason: errUnsupported.Error(), Fix: "use Linux"} }

// Start fails.
func Start(Options) (*Namespace, error) { return nil, errUnsupported }

// Close does nothing.
func (*Namespace) Close() {}

// Wait returns at once.
func (*Namespace) Wait() {}

// Ended reports true.
func (*Namespace) Ended() bool { return true }

// Listeners returns none.
func (Address) Listeners() []netip.AddrPort { return nil }

// SetCovers fails.
func (Address) SetCovers([]Cover) error { return errUnsupported }

// Listen fails.
func (Address) Listen(netip.AddrPort) (net.Listener, error) { return nil, errUnsupported }

// Dial fails.
func (Address) Dial(netip.AddrPort) (net.Conn, error) { return nil, errUnsupported }

// OpenTerminal fails.
func (Address) OpenTerminal() (master, tty *os.File, err error) { return nil, nil, errUnsupported }

// Spawn fails.
func (Address) Spawn(int, int) (supervisor.Process, error) { return nil, errUnsupported }
