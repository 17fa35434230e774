package console

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strings"
)

// socketTable is the kernel's list of TCP sockets, by the name of its file in /proc/net.
type socketTable map[string]string

func readSocketTable() (socketTable, error) {
	tcp, err := os.ReadFile("/proc/net/tcp")
	if err != nil {
		return nil, err
	}
	tcp6, err := os.ReadFile("/proc/net/tcp6")
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // without IPv6 there is none
		return nil, err
	}
	return socketTable{"tcp": string(tcp), "tcp6": string(tcp6)}, nil
}

// find finds the socket that connects from one address to another. An IPv6
// socket can do so for IPv4 addresses too.
func (t socketTable) find(from, to netip.AddrPort) (uid, inode string, listed bool) {
	for _, table := range []string{"tcp", "tcp6"} {
		ends := tableAddress(from, table) + " " + tableAddress(to, table)
		for line := range strings.Lines(t[table]) {
			if _, rest, found := strings.Cut(line, " "+ends); found {
				if fields := strings.Fields(rest); len(fields) > 6 {
					return fields[4], fields[6], true
				}
			}
		}
	}
	return "", "", false
}

// relayed reports whether a peer that is not listed is outside this kernel, as
// under WSL: our own end is listed, or the table lacks even the listener. A
// connection that its peer has reset leaves neither end.
func (t socketTable) relayed(local, peer netip.AddrPort) bool {
	anyone := netip.IPv6Unspecified()
	if local.Addr().Is4() {
		anyone = netip.IPv4Unspecified()
	}
	_, _, connected := t.find(local, peer)
	_, _, listening := t.find(local, netip.AddrPortFrom(anyone, 0))
	return connected || !listening
}

func tableAddress(a netip.AddrPort, table string) string {
	ip := a.Addr().AsSlice()
	if table == "tcp6" {
		ip = netip.AddrFrom16(a.Addr().As16()).AsSlice()
	}
	var text []byte
	for word := range slices.Chunk(ip, 4) {
		text = fmt.Appendf(text, "%08X", binary.NativeEndian.Uint32(word))
	}
	return fmt.Sprintf("%s:%04X", text, a.Port())
}
