package sandbox

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// program is a part of a seccomp filter.
type program []bpf.Instruction

var (
	allow  = program{bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}}
	broker = program{bpf.RetConstant{Val: unix.SECCOMP_RET_USER_NOTIF}}
)

func fail(errno unix.Errno) program {
	return program{bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(errno)}}
}

// Offsets in struct seccomp_data.
const (
	callOffset = 0
	archOffset = 4
)

// argument is the offset of the low half of an argument, on a little-endian machine.
func argument(n uint32) uint32 { return 16 + 8*n }

func load(offset uint32) program { return program{bpf.LoadAbsolute{Off: offset, Size: 4}} }

// when runs body, which must return, if the loaded word is one of values.
func when(body program, values ...uint32) (p program) {
	for i, value := range values {
		jump := bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipTrue: uint8(len(values) - 1 - i)}
		if i == len(values)-1 {
			jump.SkipFalse = uint8(len(body))
		}
		p = append(p, jump)
	}
	return append(p, body...)
}

func sequence(parts ...program) program { return slices.Concat(parts...) }

// lastKnownCall is the highest system call whose powers have been considered here.
const lastKnownCall = unix.SYS_RSEQ_SLICE_YIELD

// fsSetXattr is the ioctl FS_IOC_FSSETXATTR.
const fsSetXattr = 0x401c5820

func filterFor(rules *Rules) program {
	abi := rules.Version
	return sequence(
		// Another ABI, such as 32-bit x86, has other numbers for the same calls.
		load(archOffset),
		program{bpf.JumpIf{Cond: bpf.JumpEqual, Val: auditArch, SkipTrue: 1}, bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS}},
		// The numbers of x32 are past the last too.
		load(callOffset),
		program{bpf.JumpIf{Cond: bpf.JumpGreaterThan, Val: lastKnownCall, SkipFalse: 1}}, fail(unix.ENOSYS),

		when(sequence(
			load(argument(1)),
			// These type into a terminal, or change a file that is open only for reading.
			when(fail(unix.EPERM), unix.TIOCSTI, unix.TIOCLINUX, unix.FS_IOC_SETFLAGS, fsSetXattr, unix.FS_IOC_ENABLE_VERITY, unix.FS_IOC_SET_ENCRYPTION_POLICY),
			signalIoctls(abi),
			subvolumeIoctls(),
			allow,
		), unix.SYS_IOCTL),
		sockets(rules),
		creations(rules.Reserved),
		signals(abi),
		when(broker, metadataCalls()...),
		// Programs that copy files expect some file systems to lack attributes.
		when(fail(unix.EOPNOTSUPP), unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT,
			unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT, unix.SYS_FILE_SETATTR),
		// What io_uring does passes no filter. Programs fall back when it is missing.
		when(fail(unix.ENOSYS), unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER),
		when(fail(unix.EPERM), unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD,
			unix.SYS_PERF_EVENT_OPEN, unix.SYS_BPF, unix.SYS_OPEN_BY_HANDLE_AT, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY),
		// Landlock refuses to attach a mount, but a detached one is another view of the files too.
		when(fail(unix.EPERM), unix.SYS_OPEN_TREE, unix.SYS_OPEN_TREE_ATTR, unix.SYS_FSOPEN, unix.SYS_FSPICK, unix.SYS_MOUNT_SETATTR),
		// A low enough limit on another process ends it as a signal would.
		when(sequence(
			load(argument(0)), when(allow, 0),
			load(argument(2)), when(sequence(load(argument(2)+4), when(allow, 0), fail(unix.EPERM)), 0),
			fail(unix.EPERM),
		), unix.SYS_PRLIMIT64),
		allow,
	)
}

// sockets admits kinds of socket by name. Landlock's own network rules would
// miss Multipath TCP, ICMP, VSOCK and, before ABI 10, UDP.
func sockets(rules *Rules) program {
	kinds := sequence(load(argument(0)),
		// This one lists the network interfaces, and reaches only the kernel.
		when(sequence(load(argument(2)), when(allow, unix.NETLINK_ROUTE), fail(unix.EACCES)), unix.AF_NETLINK))
	if rules.IPSockets {
		kinds = sequence(kinds, when(allow, unix.AF_INET, unix.AF_INET6))
	}
	// A datagram socket can send anywhere without connecting, even one of a pair.
	const typeMask = 0xf
	noDatagrams := sequence(load(argument(1)), program{bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: typeMask}},
		when(allow, unix.SOCK_STREAM, unix.SOCK_SEQPACKET), fail(unix.EACCES))
	pairs := noDatagrams
	var connections program
	switch {
	case rules.Version >= abiUnixSockets:
		kinds, pairs = sequence(kinds, when(allow, unix.AF_UNIX)), allow
	case rules.brokersConnections():
		kinds, connections = sequence(kinds, when(noDatagrams, unix.AF_UNIX)), when(broker, unix.SYS_CONNECT)
	}
	return sequence(
		connections,
		when(sequence(kinds, fail(unix.EACCES)), unix.SYS_SOCKET),
		when(sequence(load(argument(0)), when(pairs, unix.AF_UNIX), fail(unix.EACCES)), unix.SYS_SOCKETPAIR),
	)
}

// creations hands the calls that may create a reserved path to the broker.
func creations(reserved []string) (p program) {
	if len(reserved) == 0 {
		return nil
	}
	for _, call := range creatingCalls {
		body := broker
		if call.kind == createIfFlagged {
			createFlag := program{bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: unix.O_CREAT}}
			body = sequence(load(argument(uint32(call.path)+1)), createFlag, when(allow, 0), broker)
		}
		p = sequence(p, when(body, call.number))
	}
	return p
}

// signalCalls take the ID of their target first.
var signalCalls = []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO}

// signals stands in for Landlock where that cannot confine them.
func signals(abi int) program {
	if abi >= abiScopes {
		return nil
	}
	return sequence(
		when(sequence(load(argument(0)), when(allow, 0), broker), signalCalls...),
		// The broker cannot tell for certain which process a descriptor stands for.
		when(fail(unix.ENOSYS), unix.SYS_PIDFD_SEND_SIGNAL),
		// A file's owner is signaled when the file is ready.
		when(sequence(load(argument(1)), when(fail(unix.EPERM), unix.F_SETOWN, unix.F_SETOWN_EX), allow), unix.SYS_FCNTL),
	)
}

// signalIoctls refuses the other ways to set a file's owner.
func signalIoctls(abi int) program {
	const fioSetOwn = 0x8901
	if abi >= abiScopes {
		return nil
	}
	return when(fail(unix.EPERM), fioSetOwn, unix.SIOCSPGRP)
}

// subvolumeIoctls refuses to create, change or remove a subvolume of Btrfs.
// Landlock does not see that, and a snapshot would show the hidden files. It
// compares only the type and number of a request, and drops the rest of the loaded word.
func subvolumeIoctls() program {
	const (
		typeAndNumber = 0xffff

		snapshot, snapshotV2  = 0x9401, 0x9417
		create, createV2      = 0x940e, 0x9418
		destroy, destroyV2    = 0x940f, 0x943f
		setFlags, setReceived = 0x941a, 0x9425
	)
	return sequence(
		program{bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: typeAndNumber}},
		when(fail(unix.EPERM), snapshot, snapshotV2, create, createV2, destroy, destroyV2, setFlags, setReceived),
	)
}

// install filters the calling thread, and returns the descriptor on which the
// broker gets its calls.
func (p program) install() (listener int, err error) {
	raw, err := bpf.Assemble(p)
	if err != nil {
		return -1, err
	}
	filter := unix.SockFprog{Len: uint16(len(raw)), Filter: (*unix.SockFilter)(unsafe.Pointer(&raw[0]))}
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&filter)))
	switch errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return -1, errors.New("errand itself runs under a seccomp listener, as in another sandbox, and Linux allows only one")
	}
	return -1, fmt.Errorf("the kernel refuses a seccomp filter: %w", errno)
}
