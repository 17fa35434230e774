//go:build !linux

package rewrite

import "os"

// hasWriters reports false: only Linux tells whether a file is open for writing.
func hasWriters(*os.File) bool { return false }
