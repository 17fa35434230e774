package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_X86_64

// olderCalls are the forms that only this processor still has.
var olderCalls = []metadataCall{
	{number: unix.SYS_CHMOD, target: byPath, change: changeMode},
	{number: unix.SYS_CHOWN, target: byPath, change: changeOwner},
	{number: unix.SYS_LCHOWN, target: byLink, change: changeOwner},
	{number: unix.SYS_UTIME, target: byPath, change: changeTimes, timeUnit: 1e9},
	{number: unix.SYS_UTIMES, target: byPath, change: changeTimes, timeUnit: 1e3},
	{number: unix.SYS_FUTIMESAT, target: byFolderAndPath, change: changeTimes, timeUnit: 1e3},
}
