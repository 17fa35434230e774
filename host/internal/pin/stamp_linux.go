package pin

import (
	"fmt"
	"io/fs"
	"syscall"
)

// unforgeable is the part of a file's state that copying its times does not carry over.
func unforgeable(info fs.FileInfo) string {
	stat := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d.%d", stat.Ino, stat.Ctim.Nano())
}
