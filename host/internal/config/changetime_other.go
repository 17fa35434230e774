//go:build !linux && !darwin

package config

import (
	"io/fs"
	"time"
)

// changeTime is when the file last changed.
func changeTime(info fs.FileInfo) time.Time {
	return info.ModTime()
}
