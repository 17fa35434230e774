package console

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestAHostsCommandCannotSignIn(t *testing.T) {
	f := start(t, testkit.Setup{})
	link := f.link()
	result := f.MCP().Exec(fmt.Sprintf(
		`exec 3<>/dev/tcp/127.0.0.1/%d; printf 'GET %s HTTP/1.0\r\nHost: 127.0.0.1\r\n\r\n' >&3; cat <&3`, f.server.address.Port(), link))
	if out := result.Str("stdout"); !strings.Contains(out, "403 Forbidden") || !strings.Contains(out, "a command that errand is running") {
		t.Errorf("the command got:\n%s", out)
	}
	if r := f.send(http.MethodGet, link, "", nil); r.status != http.StatusSeeOther {
		t.Errorf("the operator then got %+v", r)
	}
}

func TestASocketsOwnerIsFound(t *testing.T) {
	f := start(t, testkit.Setup{})
	conn, err := net.Dial("tcp", f.server.address.String())
	must(t, err)
	defer conn.Close()
	sockets, err := readSocketTable()
	must(t, err)
	uid, inode, _ := sockets.find(addrPort(conn.LocalAddr()), f.server.address)
	if found, _, _ := holders("socket:[" + inode + "]"); uid != strconv.Itoa(os.Geteuid()) || !slices.Contains(found, os.Getpid()) {
		t.Errorf("socket %s belongs to user %q and processes %v", inode, uid, found)
	}
}

func TestAConnectionThatWasResetIsRefused(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	theirs, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	ours, err := listener.Accept()
	must(t, err)
	defer ours.Close()
	verdict := func() string {
		return peerRefusal(t.TempDir(), addrPort(ours.RemoteAddr()), addrPort(ours.LocalAddr()))
	}
	if refusal := verdict(); refusal != "" {
		t.Errorf("while it is open: %s", refusal)
	}
	must(t, theirs.(*net.TCPConn).SetLinger(0))
	theirs.Close()
	if _, err := ours.Read(make([]byte, 1)); err == nil || verdict() == "" {
		t.Errorf("it was admitted, after %v", err)
	}
}

func TestAPeerOutsideTheKernelCountsAsRelayed(t *testing.T) {
	for table, address := range map[string]string{"tcp": "127.0.0.1", "tcp6": "::1"} {
		local, peer := netip.AddrPortFrom(netip.MustParseAddr(address), 7070), netip.AddrPortFrom(netip.MustParseAddr(address), 50000)
		row := func(to string) string {
			return "0: " + tableAddress(local, table) + " " + to + " 01 0:0 0:0 0 1000 0 42\n"
		}
		ours := row(tableAddress(peer, table))
		listener := row(strings.Repeat("0", 2*len(local.Addr().AsSlice())) + ":0000")
		for rows, want := range map[string]bool{"": true, listener + ours: true, listener: false} {
			if got := (socketTable{table: rows}).relayed(local, peer); got != want {
				t.Errorf("relayed is %t with the rows %q", got, rows)
			}
		}
	}
}
