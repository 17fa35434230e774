package namespace

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
)

// Listeners returns the addresses on which TCP servers listen inside the namespace.
func (n *Namespace) Listeners() (addresses []netip.AddrPort) {
	if n.Ended() {
		return nil // its process ID may be another's by now
	}
	for _, table := range []string{"tcp", "tcp6"} {
		addresses = append(addresses, readListeners(fmt.Sprintf("/proc/%d/net/%s", n.pid, table))...)
	}
	return addresses
}

func readListeners(table string) (addresses []netip.AddrPort) {
	const localField, stateField, listening = 1, 3, "0A"
	file, err := os.Open(table)
	if err != nil {
		return nil // a kernel without IPv6 has no tcp6
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Scan() // the heading
	for lines.Scan() {
		fields := strings.Fields(lines.Text())
		if len(fields) <= stateField || fields[stateField] != listening {
			break // the kernel lists the listening sockets first
		}
		addresses = append(addresses, parseSocketAddress(fields[localField]))
	}
	return addresses
}

// parseSocketAddress reads the kernel's notation: hexadecimal words of 32 bits
// in the machine's byte order, a colon and a hexadecimal port.
func parseSocketAddress(text string) netip.AddrPort {
	const wordDigits = 8
	words, portDigits, _ := strings.Cut(text, ":")
	var raw []byte
	for ; len(words) >= wordDigits; words = words[wordDigits:] {
		word, _ := strconv.ParseUint(words[:wordDigits], 16, 32)
		raw = binary.NativeEndian.AppendUint32(raw, uint32(word))
	}
	addr, _ := netip.AddrFromSlice(raw)
	port, _ := strconv.ParseUint(portDigits, 16, 16)
	return netip.AddrPortFrom(addr.Unmap(), uint16(port))
}
