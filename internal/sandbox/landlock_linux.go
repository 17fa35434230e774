package sandbox

import (
	"errors"
	"fmt"
	"os"
	"slices"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// The versions of Landlock that matter, by what each brought.
const (
	abiTruncate    = 3 // Linux 6.2; before it, any readable file can be emptied
	abiDeviceIoctl = 5
	abiScopes      = 6 // signals and abstract sockets
	abiUnixSockets = 9
)

const (
	fileWrites = ll.AccessFSWriteFile | ll.AccessFSTruncate | ll.AccessFSIoctlDev
	treeWrites = fileWrites | ll.AccessFSRefer | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile |
		ll.AccessFSMakeDir | ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
)

// devices may be read and written. No other may be read: a disk holds the
// hidden files, and a terminal its owner's keystrokes.
var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}

// devicesFor adds the pseudo-terminals where they are the session's own.
func devicesFor(rules *Rules) []string {
	if !rules.Namespaces {
		return devices
	}
	return append(slices.Clip(devices), "/dev/ptmx", "/dev/pts")
}

func mechanismName(abi int) string { return fmt.Sprintf("Landlock ABI %d and seccomp", abi) }

const orOff = ", or set `enabled = false` in the sandbox block"

func systemVersion() (int, error) {
	if auditArch == 0 {
		return 0, &Refusal{Reason: "the sandbox knows the system calls of amd64 and arm64 only", Fix: "use such a machine" + orOff}
	}
	abi, err := ll.LandlockGetABIVersion()
	return abi, checkVersion(abi, err)
}

func checkVersion(abi int, err error) error {
	switch {
	case errors.Is(err, unix.EOPNOTSUPP):
		return &Refusal{Reason: "Landlock is switched off in this kernel", Fix: "add landlock to the kernel's lsm= parameter" + orOff}
	case err != nil:
		return &Refusal{Reason: fmt.Sprintf("this kernel or container offers no Landlock (%v)", err), Fix: "use Linux 6.2 or later with Landlock" + orOff}
	case abi < abiTruncate:
		return &Refusal{Reason: fmt.Sprintf("this kernel's Landlock (ABI %d) cannot keep files from being truncated", abi), Fix: "use Linux 6.2 or later" + orOff}
	}
	return nil
}

// ruleset is a Landlock ruleset that is being filled. Rules are added by
// descriptor, since a name could be turned into a link after it was checked.
type ruleset struct {
	fd      int
	handled uint64
}

func newRuleset(attr ll.RulesetAttr) (ruleset, error) {
	fd, err := ll.LandlockCreateRuleset(&attr, 0)
	return ruleset{fd: fd, handled: attr.HandledAccessFS}, os.NewSyscallError("landlock_create_ruleset", err)
}

func (r ruleset) close() { _ = unix.Close(r.fd) }

func (r ruleset) allow(fd int, access uint64) error {
	return ll.LandlockAddPathBeneathRule(r.fd, &ll.PathBeneathAttr{ParentFd: fd, AllowedAccess: access & r.handled}, 0)
}

// allowPath grants the access that suits the kind of file at a resolved path.
func (r ruleset) allowPath(path string, accessFor func(kind uint32) uint64) error {
	fd, info, err := openResolved(path)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := r.allow(fd, accessFor(info.Mode&unix.S_IFMT)); err != nil {
		return &os.PathError{Op: "landlock_add_rule", Path: path, Err: err}
	}
	return nil
}

// openResolved opens a resolved path for neither reading nor writing, and fails if
// a link has appeared in it.
func openResolved(path string) (fd int, info unix.Stat_t, err error) {
	fd, err = unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err == nil {
		err = unix.Fstat(fd, &info)
		if err == nil {
			return fd, info, nil
		}
		_ = unix.Close(fd)
	}
	return -1, info, &os.PathError{Op: "open", Path: path, Err: err}
}

// writeLayer returns the ruleset that confines one command's writes, signals
// and Unix sockets. Reading is confined by a second one, which can be kept.
func writeLayer(rules *Rules) (ruleset, error) {
	abi := rules.Version
	attr := ll.RulesetAttr{HandledAccessFS: treeWrites | ll.AccessFSMakeChar | ll.AccessFSMakeBlock}
	if abi < abiDeviceIoctl {
		attr.HandledAccessFS &^= ll.AccessFSIoctlDev
	}
	if abi >= abiScopes {
		attr.Scoped = ll.ScopeSignal | ll.ScopeAbstractUnixSocket
	}
	if abi >= abiUnixSockets {
		attr.HandledAccessFS |= ll.AccessFSResolveUnix
	}
	layer, err := newRuleset(attr)
	if err != nil {
		return layer, err
	}
	for _, device := range devicesFor(rules) {
		_ = layer.allowPath(device, writesFor) // a small /dev lacks some
	}
	for _, path := range rules.writablePaths() {
		access := writesFor
		if path == rules.TempDir {
			// A server there is one that another command of the session started.
			access = func(uint32) uint64 { return treeWrites | ll.AccessFSResolveUnix }
		}
		if err := layer.allowPath(path, access); err != nil {
			layer.close()
			return layer, err
		}
	}
	return layer, nil
}

// writesFor lets a command connect to an outside server only if the operator
// named its socket: one that merely lies in the workspace may be errand's.
func writesFor(kind uint32) uint64 {
	switch kind {
	case unix.S_IFDIR:
		return treeWrites
	case unix.S_IFSOCK:
		return fileWrites | ll.AccessFSResolveUnix
	}
	return fileWrites
}
