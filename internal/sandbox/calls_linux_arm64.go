package sandbox

import "golang.org/x/sys/unix"

const auditArch = unix.AUDIT_ARCH_AARCH64

var archMetadataCalls []metadataCall

var archCreatingCalls = []creatingCall{{number: unix.SYS_RENAMEAT, kind: createEntry, path: 3, relative: true}}
