package filestamp

import (
	"io/fs"
	"syscall"
)

func unforgeable(info fs.FileInfo) (inode uint64, changed int64) {
	stat := info.Sys().(*syscall.Stat_t)
	return stat.Ino, stat.Ctimespec.Nano()
}
