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

// createsReserved reports whether a waiting call would create a reserved path.
// The kernel reads the path again when the call goes on, so a program that
// changes it from another thread can get past this check.
func (b *callBroker) createsReserved(n *notification, call creatingCall) bool {
	from := caller(n.thread)
	if call.number == unix.SYS_OPENAT2 {
		var flags [8]byte // the first field of struct open_how
		if _, err := from.read(n.args[2], flags[:]); err != nil || binary.NativeEndian.Uint64(flags[:])&unix.O_CREAT == 0 {
			return false
		}
	}
	name, err := from.path(n.args[call.path])
	if err != nil {
		return false
	}
	folder := int32(unix.AT_FDCWD)
	if call.relative {
		folder = int32(n.args[call.path-1])
	}
	noFollow := call.kind == createFolder || call.kind == createEntry
	resolved, err := fspath.Resolve(from.absolute(folder, name), noFollow)
	if err != nil {
		// Where the path leads is not known, as through /proc/self/cwd.
		return slices.ContainsFunc(b.reserved, func(reserved string) bool { return path.Base(reserved) == path.Base(name) })
	}
	if call.kind == createFolder && resolved.Dir {
		return false // `mkdir -p` expects to hear that it exists
	}
	return slices.ContainsFunc(b.reserved, func(reserved string) bool {
		return fspath.Within(resolved.Target, reserved) || call.kind == createEntry && fspath.Within(reserved, resolved.Target)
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
