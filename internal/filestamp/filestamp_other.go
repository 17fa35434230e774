//go:build !linux && !darwin

package filestamp

import "io/fs"

func unforgeable(info fs.FileInfo) (inode uint64, changed int64) { return 0, info.ModTime().UnixNano() }
