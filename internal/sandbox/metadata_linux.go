package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// metadataCall is a system call that changes a file's mode, owner or times. Its
// arguments are the target, then the new values, then perhaps flags.
type metadataCall struct {
	number uint32
	target targetForm
	change changeKind
	// flags is the index of the AT_ flags, or zero if it takes none.
	flags int
	// timeUnit is the finest unit of its times, in nanoseconds.
	timeUnit int64
}

type targetForm int

const (
	byDescriptor targetForm = iota
	byPath
	byLink // a path whose last link is not followed
	byFolderAndPath
)

type changeKind int

const (
	changeMode changeKind = iota
	changeOwner
	changeTimes
)

var brokeredCalls = append([]metadataCall{
	{number: unix.SYS_FCHMOD, target: byDescriptor, change: changeMode},
	{number: unix.SYS_FCHMODAT, target: byFolderAndPath, change: changeMode},
	{number: unix.SYS_FCHMODAT2, target: byFolderAndPath, change: changeMode, flags: 3},
	{number: unix.SYS_FCHOWN, target: byDescriptor, change: changeOwner},
	{number: unix.SYS_FCHOWNAT, target: byFolderAndPath, change: changeOwner, flags: 4},
	{number: unix.SYS_UTIMENSAT, target: byFolderAndPath, change: changeTimes, flags: 3, timeUnit: 1},
}, archMetadataCalls...)

func metadataCalls() (numbers []uint32) {
	for _, call := range brokeredCalls {
		numbers = append(numbers, call.number)
	}
	return numbers
}

// changeMetadata makes a call on the command's behalf. Letting the kernel go on
// with it would let the command swap the path after the check, so the broker
// opens the file, checks where that is, and changes what it has open.
func (b *callBroker) changeMetadata(n *notification) error {
	at := slices.IndexFunc(brokeredCalls, func(call metadataCall) bool { return call.number == n.call })
	if at < 0 {
		return unix.ENOSYS
	}
	call, from := brokeredCalls[at], caller(n.thread)
	fd, values, err := from.openTarget(call, n.args[:])
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var times []unix.Timespec
	if call.change == changeTimes {
		times, err = from.times(values[0], call.timeUnit)
		if err != nil {
			return err
		}
	}

	var info unix.Stat_t
	self := "/proc/self/fd/" + strconv.Itoa(fd)
	path, err := os.Readlink(self)
	switch {
	case err != nil || unix.Fstat(fd, &info) != nil || !b.waiting(n):
		return unix.EPERM
	case path == os.DevNull && call.change == changeTimes:
		return nil // as in `touch "$LOG"`
	case !b.mayChange(path, &info):
		return unix.EPERM
	case call.change == changeOwner:
		return unix.Fchownat(fd, "", int(int32(values[0])), int(int32(values[1])), unix.AT_EMPTY_PATH)
	case call.change == changeTimes:
		return unix.UtimesNanoAt(fd, "", times, unix.AT_EMPTY_PATH)
	case info.Mode&unix.S_IFMT == unix.S_IFLNK:
		return unix.EOPNOTSUPP
	}
	return unix.Chmod(self, uint32(values[0])&0o7777)
}

func (b *callBroker) mayChange(path string, info *unix.Stat_t) bool {
	kind := info.Mode & unix.S_IFMT
	switch {
	case strings.HasPrefix(path, "socket:") || strings.HasPrefix(path, "pipe:"), kind == unix.S_IFREG && info.Nlink == 0:
		return true // it is in no folder
	case kind == unix.S_IFCHR || kind == unix.S_IFBLK:
		return false
	}
	// A file in another mount namespace can have a path that only looks writable.
	return withinAny(path, b.writable) && stampOf(path).identity == identify(info)
}

// caller is the ID of a thread that waits in a system call.
type caller int

func (c caller) proc(name string) string { return "/proc/" + strconv.Itoa(int(c)) + "/" + name }

// openTarget opens the file that a call names, and returns the arguments after the name.
func (c caller) openTarget(call metadataCall, args []uint64) (fd int, values []uint64, err error) {
	folder, address, flags := int32(unix.AT_FDCWD), args[0], uint32(0)
	if call.flags != 0 {
		flags = uint32(args[call.flags])
	}
	values = args[1:]
	switch call.target {
	case byDescriptor:
		fd, err = c.openDescriptor(int32(args[0]))
		return fd, values, err
	case byLink:
		flags = unix.AT_SYMLINK_NOFOLLOW
	case byFolderAndPath:
		folder, address, values = int32(args[0]), args[1], args[2:]
	}
	if flags&^(unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH) != 0 {
		return -1, nil, unix.EINVAL
	}
	if address == 0 && call.change == changeTimes && folder != unix.AT_FDCWD {
		fd, err = c.openDescriptor(folder) // futimens
		return fd, values, err
	}
	path, err := c.path(address)
	if err == nil {
		fd, err = c.openPath(folder, path, flags)
	}
	return fd, values, err
}

func (c caller) openDescriptor(theirs int32) (int, error) {
	fd, err := unix.Open(c.proc("fd/"+strconv.Itoa(int(theirs))), unix.O_PATH|unix.O_CLOEXEC, 0)
	if errors.Is(err, unix.ENOENT) {
		err = unix.EBADF
	}
	return fd, err
}

func (c caller) openPath(folder int32, path string, flags uint32) (start int, err error) {
	how := unix.O_PATH | unix.O_CLOEXEC
	if flags&unix.AT_SYMLINK_NOFOLLOW != 0 {
		how |= unix.O_NOFOLLOW
	}
	path = c.replaceSelf(path)
	switch {
	case strings.HasPrefix(path, "/"):
		return unix.Open(path, how, 0)
	case folder == unix.AT_FDCWD:
		start, err = unix.Open(c.proc("cwd"), unix.O_PATH|unix.O_CLOEXEC, 0)
	default:
		start, err = c.openDescriptor(folder)
	}
	if err != nil || path == "" && flags&unix.AT_EMPTY_PATH != 0 {
		return start, err
	}
	defer unix.Close(start)
	return unix.Openat(start, path, how, 0)
}

// replaceSelf names the caller outright in a path that would lead the broker to
// its own descriptors or working directory. The C library uses such paths.
func (c caller) replaceSelf(path string) string {
	if rest, ok := strings.CutPrefix(path, "/dev/fd/"); ok {
		return c.proc("fd/" + rest)
	}
	for _, self := range []string{"/proc/self/", "/proc/thread-self/"} {
		if rest, ok := strings.CutPrefix(path, self); ok {
			return c.proc(rest)
		}
	}
	return path
}

// read fills buffer from the caller's memory, as far as that is mapped.
func (c caller) read(address uint64, buffer []byte) (int, error) {
	local := []unix.Iovec{{Base: &buffer[0]}}
	local[0].SetLen(len(buffer))
	// A read is cut short only between pieces, so they meet at the end of a page.
	first := min(len(buffer), os.Getpagesize()-int(address%uint64(os.Getpagesize())))
	remote := []unix.RemoteIovec{{Base: uintptr(address), Len: first}, {Base: uintptr(address) + uintptr(first), Len: len(buffer) - first}}
	return unix.ProcessVMReadv(int(c), local, remote, 0)
}

func (c caller) path(address uint64) (string, error) {
	var buffer [unix.PathMax]byte
	n, err := c.read(address, buffer[:])
	if err != nil {
		return "", err
	}
	path, _, ended := bytes.Cut(buffer[:n], []byte{0})
	if !ended {
		return "", unix.ENAMETOOLONG
	}
	return string(path), nil
}

// times reads the two times of a call. None means the present.
func (c caller) times(address uint64, unit int64) ([]unix.Timespec, error) {
	if address == 0 {
		return nil, nil
	}
	const second, word = 1e9, 8
	buffer := make([]byte, 4*word)
	if unit == second {
		buffer = buffer[:2*word] // no fractions
	}
	if n, err := c.read(address, buffer); err != nil || n < len(buffer) {
		return nil, unix.EFAULT
	}
	times := make([]unix.Timespec, 2)
	for i := range times {
		time := buffer[i*len(buffer)/2:]
		setWord(&times[i].Sec, time, 1)
		if unit != second {
			setWord(&times[i].Nsec, time[word:], unit)
		}
	}
	return times, nil
}

// setWord is generic because the fields of a Timespec differ by processor.
func setWord[T int32 | int64](field *T, data []byte, scale int64) {
	*field = T(int64(binary.NativeEndian.Uint64(data)) * scale)
}
