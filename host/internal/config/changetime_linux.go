package config

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is when the file last changed. Unlike the time of modification, `cp -p` cannot set it back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
