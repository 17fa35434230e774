package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// archMetadataCalls are the forms that only this processor still has.
var archMetadataCalls = []metadataCall{
	{number: unix.SYS_CHMOD, target: byPath, change: changeMode},
	{number: unix.SYS_CHOWN, target: byPath, change: changeOwner},
	{number: unix.SYS_LCHOWN, target: byLink, change: changeOwner},
	{number: unix.SYS_UTIME, target: byPath, change: changeTimes, timeUnit: 1e9},
	{number: unix.SYS_UTIMES, target: byPath, change: changeTimes, timeUnit: 1e3},
	{number: unix.SYS_FUTIMESAT, target: byFolderAndPath, change: changeTimes, timeUnit: 1e3},
}

var archCreatingCalls = []creatingCall{
	{number: unix.SYS_OPEN, kind: createIfFlagged},
	{number: unix.SYS_CREAT, kind: createFile},
	{number: unix.SYS_MKDIR, kind: createFolder},
	{number: unix.SYS_MKNOD, kind: createEntry},
	{number: unix.SYS_SYMLINK, kind: createEntry, path: 1},
	{number: unix.SYS_LINK, kind: createEntry, path: 1},
	{number: unix.SYS_RENAME, kind: createEntry, path: 1},
	{number: unix.SYS_RENAMEAT, kind: createEntry, path: 3, relative: true},
}
