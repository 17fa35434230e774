package wire

import (
	"path/filepath"
	"runtime"
	"strings"
)

// SocketParent is the first of the folders in which a socket could be bound (the
// limit is about 100 bytes) and named in the handshake.
func SocketParent(dirs ...string) string {
	for _, dir := range dirs {
		if runtime.GOOS == "windows" && dir != "" || len(dir) <= 60 && !strings.Contains(dir, "|") && filepath.IsAbs(dir) && writable(dir) {
			return dir
		}
	}
	return "/tmp"
}
