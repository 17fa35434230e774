package sandbox

import (
	"os"
	"path"
	"slices"
	"time"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/fspath"
)

// clockTick is more than the time within which two changes can get the same stamp.
const clockTick = 20 * time.Millisecond

const mountTable = "/proc/self/mountinfo"

// readLayer is the ruleset that hides paths. Landlock can only grant, and a
// grant covers a whole tree, so this one grants everything beside the way to a
// hidden path. That takes many rules, so it is kept while it stays true.
type readLayer struct {
	ruleset
	rules Rules
	// listed has the folders on the way, as they were when their entries were granted.
	listed map[string]stamp
	// settled says that none of them changed so shortly before that a further
	// change could leave its time the same, and that no mount has changed since.
	settled bool
	// mounts is the table of mounts, kept open to hear of changes. A rule for a
	// folder does not hold for what is mounted on it later.
	mounts int
}

// stamp changes when a folder's entries do.
type stamp struct {
	identity
	changed int64
}

type identity struct{ device, inode uint64 }

func identify(info *unix.Stat_t) identity {
	return identity{device: uint64(info.Dev), inode: info.Ino} //nolint:unconvert // Dev is narrower on some processors
}

func stampOf(name string) stamp {
	var info unix.Stat_t
	if unix.Lstat(name, &info) != nil {
		return stamp{}
	}
	return stamp{identity: identify(&info), changed: info.Ctim.Nano()}
}

// readsFor includes the right to move files, which every layer must grant for itself.
func readsFor(kind uint32) uint64 {
	if kind == unix.S_IFDIR {
		return ll.AccessFSReadFile | ll.AccessFSReadDir | ll.AccessFSRefer
	}
	return ll.AccessFSReadFile
}

// newReadLayer lets all be read but the hidden paths and most devices. What is
// writable is readable even if it is a device, or its parent cannot be listed.
func newReadLayer(rules Rules) (*readLayer, error) {
	hidden := rules.Hidden
	set, err := newRuleset(ll.RulesetAttr{HandledAccessFS: readsFor(unix.S_IFDIR)})
	if err != nil {
		return nil, err
	}
	mounts, err := unix.Open(mountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		set.close()
		return nil, &os.PathError{Op: "open", Path: mountTable, Err: err}
	}
	l := &readLayer{ruleset: set, rules: rules, listed: map[string]stamp{}, settled: true, mounts: mounts}
	recently := time.Now().Add(-clockTick).UnixNano()

	// A rule holds for a file under all its names, so what must have none is
	// known by identity as well, in case of a hard link or a bind mount.
	withheld := append([]string{"/dev"}, hidden...)
	excluded := map[identity]bool{}
	for _, name := range withheld {
		excluded[stampOf(name).identity] = true
		for name != "/" {
			name = path.Dir(name)
			l.listed[name] = stampOf(name)
			excluded[l.listed[name].identity] = true
		}
	}
	for dir, stamp := range l.listed {
		l.settled = l.settled && stamp.changed < recently
		if !withinAny(dir, withheld) {
			l.grantEntries(dir, func(name string, id identity) bool {
				_, onTheWay := l.listed[name]
				return !onTheWay && !excluded[id] && !slices.Contains(withheld, name)
			})
		}
	}

	for _, dir := range []string{"/", "/dev"} {
		overlaps := func(name string) bool { return fspath.Within(name, dir) || fspath.Within(dir, name) }
		if !slices.ContainsFunc(hidden, overlaps) {
			_ = l.allowPath(dir, func(uint32) uint64 { return ll.AccessFSReadDir }) // on failure it cannot be listed
		}
	}
	for _, device := range devicesFor(&rules) {
		if !withinAny(device, hidden) {
			_ = l.allowPath(device, readsFor) // a small /dev lacks some
		}
	}
	for _, name := range rules.writablePaths() {
		if err := l.allowPath(name, readsFor); err != nil {
			l.close()
			return nil, err
		}
	}
	return l, nil
}

// grantEntries makes the wanted entries of a folder readable. An entry that
// fails, having just been removed or being closed to this user, stays unreadable.
func (l *readLayer) grantEntries(dir string, wanted func(name string, id identity) bool) {
	parent, err := unix.Openat2(unix.AT_FDCWD, dir, &unix.OpenHow{Flags: unix.O_DIRECTORY | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return
	}
	listing := os.NewFile(uintptr(parent), dir)
	defer listing.Close()
	names, _ := listing.Readdirnames(-1)
	for _, name := range names {
		fd, err := unix.Openat(parent, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		// A link needs no rule: what counts is where it leads.
		var info unix.Stat_t
		if unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT != unix.S_IFLNK && wanted(path.Join(dir, name), identify(&info)) {
			_ = l.allow(fd, readsFor(info.Mode&unix.S_IFMT))
		}
		_ = unix.Close(fd)
	}
}

// fits reports whether the layer was made for these rules, and the folders on the
// way still hold what was granted.
func (l *readLayer) fits(rules Rules) bool {
	changed, _ := unix.Poll([]unix.PollFd{{Fd: int32(l.mounts), Events: unix.POLLPRI}}, 0) // after an error it is -1
	if changed != 0 {
		l.settled = false // the kernel reports a change only once
	}
	for dir, stamp := range l.listed {
		if stampOf(dir) != stamp {
			return false
		}
	}
	return l.settled && l.rules.equal(&rules)
}

func (l *readLayer) close() {
	l.ruleset.close()
	_ = unix.Close(l.mounts)
}
