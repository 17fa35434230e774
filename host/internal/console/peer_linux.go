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

// peerIsCommand reports whether the other end of a loopback connection belongs
// to a process that descends from a host on the state folder.
func peerIsCommand(stateDir string, peer, local netip.AddrPort) bool {
	inode, listed := socketInode(peer, local)
	if !listed {
		return false // it is relayed from outside this kernel, as under WSL
	} else if inode == "0" {
		return true // it was closed without waiting for an answer, which leaves nobody to examine
	}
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

// socketInode finds the socket that connects from one address to another. An
// IPv6 socket can do so for IPv4 addresses too.
func socketInode(from, to netip.AddrPort) (inode string, listed bool) {
	for _, table := range []string{"tcp", "tcp6"} {
		text, _ := os.ReadFile("/proc/net/" + table) // without IPv6 there is no tcp6
		ends := tableAddress(from, table) + " " + tableAddress(to, table)
		for line := range strings.Lines(string(text)) {
			if _, rest, found := strings.Cut(line, " "+ends); found {
				if fields := strings.Fields(rest); len(fields) > 6 {
					return fields[6], true
				}
			}
		}
	}
	return "", false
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
