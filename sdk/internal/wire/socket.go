package wire

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// SocketParent is the temporary folder, unless a socket in it could not be
// bound (the limit is about 100 bytes) or named in the handshake.
func SocketParent() string {
	dir := os.TempDir()
	if runtime.GOOS == "windows" {
		return dir
	}
	if len(dir) > 60 || strings.Contains(dir, "|") || !filepath.IsAbs(dir) || !writable(dir) {
		return "/tmp"
	}
	return dir
}
