//go:build !linux && !darwin

package pin

import "io/fs"

func unforgeable(fs.FileInfo) string { return "" }
