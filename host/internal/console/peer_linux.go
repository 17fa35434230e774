package console

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/errand/errand/host/internal/state"
)

// unwelcomePeer describes the other end of a loopback connection if it is to be
// refused whatever secret it has, and otherwise returns "".
func unwelcomePeer(stateDir string, peer, local netip.AddrPort) string {
	switch uid, inode, listed := findSocket(peer, local); {
	case !listed:
		return "" // it is relayed from outside this kernel, as under WSL
	case inode == "0":
		return "a connection that was closed at once" // which leaves nobody to examine
	case uid != "0" && uid != strconv.Itoa(os.Geteuid()):
		// Any user can read a link among the arguments of a browser that is starting.
		return "another user than the one who runs `errand serve`"
	case heldByCommand(stateDir, inode):
		return "a command that errand is running"
	}
	return ""
}

func heldByCommand(stateDir, inode string) bool {
	found, hidden := holders("socket:[" + inode + "]")
	if len(found) > 0 {
		return slices.ContainsFunc(found, func(pid int) bool { return state.UnderHost(stateDir, pid) })
	}
	// It is one of those that hide their files, as sshd does. UnderHost says yes
	// of a process that has ended meanwhile, which must not lock the operator out.
	return slices.ContainsFunc(hidden, func(pid int) bool {
		return state.UnderHost(stateDir, pid) && !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	})
}

// findSocket finds the socket that connects from one address to another. An
// IPv6 socket can do so for IPv4 addresses too.
func findSocket(from, to netip.AddrPort) (uid, inode string, listed bool) {
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile("/proc/net/" + table) // without IPv6 there is no tcp6
		ends := tableAddress(from, table) + " " + tableAddress(to, table)
		for line := range strings.Lines(string(text)) {
			if _, rest, found := strings.Cut(line, " "+ends); found {
				if fields := strings.Fields(rest); len(fields) > 6 {
					return fields[4], fields[6], true
				}
			}
		}
	}
	return "", "", false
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

// holders returns the processes that have a file open, and those that do not show their files.
func holders(link string) (found, hidden []int) {
	processes, _ := os.ReadDir("/proc")
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		dir := "/proc/" + process.Name() + "/fd/"
		files, err := os.ReadDir(dir)
		for _, file := range files {
			var target string
			if target, err = os.Readlink(dir + file.Name()); target == link {
				found = append(found, pid)
			} else if errors.Is(err, fs.ErrPermission) {
				break
			}
		}
		if errors.Is(err, fs.ErrPermission) {
			hidden = append(hidden, pid)
		}
	}
	return found, hidden
}
