package console

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"os"
	"strconv"
	"syscall"

	"github.com/errand/errand/host/internal/state"
)

// peerRefusal describes the other end of a loopback connection if it is to be
// refused whatever secret it has, and otherwise returns "". It fails closed.
func peerRefusal(stateDir string, peer, local netip.AddrPort) string {
	sockets, err := readSocketTable()
	if err != nil {
		return unexamined(err)
	}
	uid, inode, listed := sockets.find(peer, local)
	switch {
	case !listed:
		// The table is read in pieces, so a reset meanwhile could leave only our end in it.
		sockets, err = readSocketTable()
		if err != nil {
			return unexamined(err)
		} else if sockets.relayed(local, peer) {
			return ""
		}
		fallthrough
	case inode == "0":
		return "a connection that was closed at once" // which leaves nobody to examine
	case uid != "0" && uid != strconv.Itoa(os.Geteuid()):
		// Any user can read a link among the arguments of a browser that is starting.
		return "another user than the one who runs `errand serve`"
	}
	return holderRefusal(stateDir, inode)
}

func unexamined(cause error) string {
	return fmt.Sprintf("a connection that it cannot examine (%v)", cause)
}

func holderRefusal(stateDir, inode string) string {
	hosts, err := state.Hosts(stateDir)
	if err != nil {
		return unexamined(err)
	}
	found, hidden, err := holders("socket:[" + inode + "]")
	if err != nil {
		return unexamined(err)
	}
	for _, pid := range found {
		if host, err := hosts.Above(pid); err != nil {
			return unexamined(err)
		} else if host != 0 {
			return "a command that errand is running"
		}
	}
	if len(found) > 0 {
		return ""
	}
	// The holder must be a process that hides its open files, as sshd does.
	for _, pid := range hidden {
		host, err := hosts.Above(pid)
		switch {
		case host == 0 && err == nil, ended(pid):
		case err != nil:
			return unexamined(err)
		default:
			return fmt.Sprintf("a connection whose holder it cannot see while process %d, "+
				"a command that errand is running, hides its files too", pid)
		}
	}
	return ""
}

// ended reports whether a process is gone or a zombie, and so holds no files.
// One whose first thread has ended looks like a zombie while its others run.
func ended(pid int) bool {
	status, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status")
	if err != nil {
		return errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
	}
	return bytes.Contains(status, []byte("\nState:\tZ")) && bytes.Contains(status, []byte("\nThreads:\t1\n"))
}

// holders returns the processes that have a file open, and those that do not show their files.
func holders(link string) (found, hidden []int, err error) {
	processes, err := os.ReadDir("/proc")
	for _, process := range processes {
		pid, err := strconv.Atoi(process.Name())
		if err != nil {
			continue
		}
		dir := "/proc/" + process.Name() + "/fd/"
		files, err := os.ReadDir(dir)
		for _, file := range files {
			var target string
			target, err = os.Readlink(dir + file.Name())
			if target == link {
				found = append(found, pid)
			} else if errors.Is(err, fs.ErrPermission) {
				break
			}
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			hidden = append(hidden, pid)
		}
	}
	return found, hidden, err
}
