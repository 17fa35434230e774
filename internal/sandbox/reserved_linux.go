package sandbox

import (
	"encoding/binary"
	"os"
	"path"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/fspath"
)

// creatingCall is a system call that can give a file a new name. A read-only
// mount guards a path only if it exists, and Landlock cannot leave one name out
// of a folder, so the broker checks these calls against the reserved paths.
type creatingCall struct {
	number uint32
	kind   creationKind
	// path is the index of the argument with the new name. With relative set,
	// the argument before it is the descriptor of the folder where it starts.
	path     int
	relative bool
}

type creationKind int

const (
	// createFile follows a final link.
	createFile creationKind = iota
	// createIfFlagged is createFile if the argument after the path has O_CREAT.
	createIfFlagged
	createFolder
	// createEntry can put a link, or a folder with its contents, in place.
	createEntry
)

var creatingCalls = append([]creatingCall{
	{number: unix.SYS_OPENAT, kind: createIfFlagged, path: 1, relative: true},
	{number: unix.SYS_OPENAT2, kind: createFile, path: 1, relative: true},
	{number: unix.SYS_MKDIRAT, kind: createFolder, path: 1, relative: true},
	{number: unix.SYS_MKNODAT, kind: createEntry, path: 1, relative: true},
	{number: unix.SYS_SYMLINKAT, kind: createEntry, path: 2, relative: true},
	{number: unix.SYS_LINKAT, kind: createEntry, path: 3, relative: true},
	{number: unix.SYS_RENAMEAT2, kind: createEntry, path: 3, relative: true},
}, archCreatingCalls...)

// checkCreation returns an error if a waiting call would create a reserved path,
// or if its arguments cannot be read. The kernel reads the path again when the
// call goes on, so a program that changes it from another thread can get past this check.
func (b *callBroker) checkCreation(n *notification, call creatingCall) error {
	switch {
	case call.number == unix.SYS_OPENAT2:
		var flags [8]byte // the first field of struct open_how
		if _, err := caller(n.thread).read(n.args[2], flags[:]); err != nil {
			return err
		}
		if binary.NativeEndian.Uint64(flags[:])&unix.O_CREAT == 0 {
			return nil
		}
	case call.number == unix.SYS_RENAMEAT2 && n.args[4]&unix.RENAME_EXCHANGE != 0:
		// The old name gets a new entry too.
		if err := b.checkName(n, creatingCall{kind: createEntry, path: 1, relative: true}); err != nil {
			return err
		}
	}
	return b.checkName(n, call)
}

// checkName checks the argument that holds a new name.
func (b *callBroker) checkName(n *notification, call creatingCall) error {
	from := caller(n.thread)
	name, err := from.path(n.args[call.path])
	if err != nil {
		return err
	}
	folder := int32(unix.AT_FDCWD)
	if call.relative {
		folder = int32(n.args[call.path-1])
	}
	if b.createsReserved(from.absolute(folder, name), call.kind) {
		return unix.EROFS
	}
	return nil
}

func (b *callBroker) createsReserved(name string, kind creationKind) bool {
	noFollow := kind == createFolder || kind == createEntry
	resolved, err := fspath.Resolve(name, noFollow)
	if err != nil {
		// Where the path leads is not known, as through /proc/self/cwd.
		return slices.ContainsFunc(b.reserved, func(reserved string) bool { return path.Base(reserved) == path.Base(name) })
	}
	if kind == createFolder && resolved.Dir {
		return false // `mkdir -p` expects to hear that it exists
	}
	return slices.ContainsFunc(b.reserved, func(reserved string) bool {
		return fspath.Within(resolved.Target, reserved) || kind == createEntry && fspath.Within(reserved, resolved.Target)
	})
}

// absolute puts the path of one of the caller's folders before a relative name.
func (c caller) absolute(folder int32, name string) string {
	if path.IsAbs(name) {
		return name
	}
	link := "cwd"
	if folder != unix.AT_FDCWD {
		link = "fd/" + strconv.Itoa(int(folder))
	}
	dir, err := os.Readlink(c.proc(link))
	if err != nil {
		return name
	}
	return dir + "/" + name
}
