package namespace

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/fspath"
)

// Entries of the holder's working directory.
const (
	// closedFolder is mounted over a folder for [Hide], and emptyFolder for [HideContents].
	closedFolder = "closed"
	emptyFolder  = "empty"
	// rootCopy is a second mount of the whole file tree. Linux refuses to rename
	// or remove a folder that is a mount point anywhere in the namespace, so a
	// mount in the copy pins a folder. A mount in the real tree would too, but
	// would also make every rename into or out of that folder fail.
	rootCopy = "root"
)

var coverFolderModes = map[string]uint32{closedFolder: 0, emptyFolder: 0o444}

// setUpMounts gives the holder a working directory that no command can reach,
// by mounting it at /dev/pts and then mounting the pseudo-terminals on top.
func setUpMounts(opts Options) error {
	const restricted = unix.MS_NOSUID | unix.MS_NODEV
	steps := []func() error{
		// The machine's later mounts show up in here, and ours do not show outside.
		func() error { return unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, "") },
		func() error { return unix.Mount("tmpfs", "/dev/pts", "tmpfs", restricted, "mode=700") },
		func() error { return unix.Chdir("/dev/pts") },
		func() error { return makeCoverFolders(opts.CoverDir) },
		func() error { return unix.Mkdir(rootCopy, 0o700) },
		func() error { return unix.Mount("/", rootCopy, "", unix.MS_BIND|unix.MS_REC, "") },
		func() error {
			return unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,mode=600,ptmxmode=666")
		},
	}
	if opts.SharedMemory {
		steps = append(steps, func() error { return unix.Mount("tmpfs", "/dev/shm", "tmpfs", restricted, "mode=1777") })
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return fmt.Errorf("cannot set up the mounts: %w", err)
		}
	}
	return nil
}

// makeCoverFolders uses the folders that the host has prepared in dir, if it has.
func makeCoverFolders(dir string) error {
	for name, mode := range coverFolderModes {
		err := unix.Mkdir(name, mode)
		if err == nil && dir != "" {
			err = unix.Mount(dir+"/"+name, name, "", unix.MS_BIND, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// coverSet is the covers that are in place.
type coverSet struct {
	mu sync.Mutex
	// mounted has the ID of each cover's mount.
	mounted map[Cover]uint64
}

// set adds covers before it removes others, so that a command which is running
// meanwhile does not find a path uncovered.
func (s *coverSet) set(covers []Cover) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	covers = strictest(covers)
	wanted := map[Cover]bool{}
	for _, cover := range covers {
		wanted[cover] = true
	}
	// A read-only cover shows what is under it, so there the old cover has to go first.
	s.removeIf(func(old Cover) bool { return old.Kind > ReadOnly && wanted[Cover{Path: old.Path, Kind: ReadOnly}] })
	if err := s.add(covers); err != nil {
		return err
	}
	// The host cannot see into a closed folder, and takes its files to be gone.
	if s.removeIf(func(old Cover) bool { return !wanted[old] && !inClosedFolder(old.Path) }) {
		return s.add(covers) // unmounting a folder also unmounts what is in it
	}
	return nil
}

// strictest keeps one cover for each mount point, and puts folders before what is in them.
func strictest(covers []Cover) []Cover {
	slices.SortFunc(covers, func(a, b Cover) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(b.Kind, a.Kind)) })
	return slices.CompactFunc(covers, func(a, b Cover) bool { return a.mountPoint() == b.mountPoint() })
}

// inClosedFolder reports whether the user may not enter a folder on the way to a
// path. For anyone but root, access(2) ignores the holder's capabilities.
func inClosedFolder(name string) bool {
	return errors.Is(unix.Access(path.Dir(name)+"/.", unix.F_OK), unix.EACCES)
}

// clear removes the covers of a folder and of all in it, so that it can be removed.
func (s *coverSet) clear(dir string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeIf(func(cover Cover) bool { return fspath.Within(cover.Path, dir) })
}

// removeIf forgets the chosen covers, and reports whether it unmounted any.
func (s *coverSet) removeIf(chosen func(Cover) bool) (removed bool) {
	for cover, id := range s.mounted {
		if chosen(cover) {
			delete(s.mounted, cover)
			removed = cover.remove(id) || removed
		}
	}
	return removed
}

func (s *coverSet) add(covers []Cover) error {
	if s.mounted == nil {
		s.mounted = map[Cover]uint64{}
	}
	for _, cover := range covers {
		id, err := cover.mount(s.mounted[cover])
		if errors.Is(err, unix.ENOENT) {
			id, err = cover.mount(0) // the file may have been replaced at that very moment
		}
		if err == nil {
			s.mounted[cover] = id
			continue
		}
		// A path that is gone needs no cover, nor one in a folder that is closed even to the holder.
		_, lookup := describe(unix.AT_FDCWD, cover.mountPoint())
		if !errors.Is(lookup, unix.ENOENT) && !errors.Is(lookup, unix.ENOTDIR) && !errors.Is(lookup, unix.EACCES) {
			return fmt.Errorf("cannot guard %s: %w", cover.Path, err)
		}
	}
	return nil
}

func (c Cover) mountPoint() string {
	if c.Kind == Pin {
		return rootCopy + c.Path
	}
	return c.Path
}

// mount returns the ID of the cover's mount, which it makes unless the mount
// with the known ID is still in place.
func (c Cover) mount(known uint64) (uint64, error) {
	target, err := unix.Openat2(unix.AT_FDCWD, c.mountPoint(), &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return 0, err
	}
	defer unix.Close(target)
	info, err := describe(target, "")
	if err != nil || info.Mnt_id == known && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
		return known, err
	}

	source, err := c.cloneSource(target, info.Mode&unix.S_IFMT == unix.S_IFDIR)
	if err != nil {
		return 0, err
	}
	defer unix.Close(source)
	if c.Kind != Pin {
		attr := &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NODEV}
		if err := unix.MountSetattr(source, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, attr); err != nil {
			return 0, err
		}
	}
	if err := unix.MoveMount(source, "", target, "", unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_EMPTY_PATH); err != nil {
		return 0, err
	}
	info, err = describe(source, "")
	return info.Mnt_id, err
}

// cloneSource returns a mount, not yet attached, of what the path will show.
func (c Cover) cloneSource(target int, isFolder bool) (int, error) {
	const clone = unix.OPEN_TREE_CLONE | unix.OPEN_TREE_CLOEXEC
	switch {
	case c.Kind == Hide && isFolder:
		return unix.OpenTree(unix.AT_FDCWD, closedFolder, clone)
	case c.Kind == HideContents && isFolder:
		return unix.OpenTree(unix.AT_FDCWD, emptyFolder, clone)
	case c.Kind == Hide, c.Kind == HideContents:
		// Not even root can open a device on a nodev mount. An empty file would
		// pass for the real content.
		return unix.OpenTree(unix.AT_FDCWD, os.DevNull, clone)
	case c.Kind == Replace:
		name := rand.Text()
		if err := os.WriteFile(name, []byte(c.Content), 0o444); err != nil {
			return -1, err
		}
		return unix.OpenTree(unix.AT_FDCWD, name, clone)
	}
	return unix.OpenTree(target, "", clone|unix.AT_EMPTY_PATH|unix.AT_RECURSIVE)
}

// remove unmounts the cover if its mount is the topmost at its path, and reports
// whether it did. One that has another cover on top does no harm.
func (c Cover) remove(id uint64) bool {
	info, err := describe(unix.AT_FDCWD, c.mountPoint())
	if err != nil || info.Mnt_id != id {
		return false
	}
	// This takes the earlier covers underneath too. The kernel refuses to unmount
	// what the namespace inherited from the machine.
	removed := false
	for unix.Unmount(c.mountPoint(), unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW) == nil {
		removed = true
	}
	return removed
}

func describe(folder int, name string) (info unix.Statx_t, err error) {
	err = unix.Statx(folder, name, unix.AT_EMPTY_PATH|unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE|unix.STATX_MNT_ID, &info)
	return info, err
}
