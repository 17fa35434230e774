package wire

import (
	"path/filepath"
	"runtime"
	"strings"
)

// maxSocketParent leaves room for a folder and a name below it, within the
// limit of about 100 bytes on the path of a Unix socket.
const maxSocketParent = 60

// SocketParent returns the first of the folders in which a plugin's socket can
// be made, or else /tmp.
func SocketParent(dirs ...string) string {
	for _, dir := range dirs {
		if runtime.GOOS == "windows" && dir != "" {
			return dir // plugins listen on TCP there
		}
		fitsHandshake := !strings.Contains(dir, "|") // which separates its fields
		if len(dir) <= maxSocketParent && fitsHandshake && filepath.IsAbs(dir) && writable(dir) {
			return dir
		}
	}
	return "/tmp"
}
