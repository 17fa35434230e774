package disk

import (
	"path/filepath"
	"strings"
)

// absolute returns the path that name means wherever it is used, if there is
// one. Git Bash spells C:\x as /c/x. Its other mounts, such as /tmp, stay as
// they are: they are no absolute paths here, and so end up unanalyzed.
func absolute(name string) (string, bool) {
	if len(name) >= 2 && name[0] == '/' && name[1] != '/' && name[1] != '.' && (len(name) == 2 || name[2] == '/') {
		return strings.ToUpper(name[1:2]) + `:\` + strings.TrimPrefix(name[2:], "/"), true
	}
	return name, filepath.VolumeName(name) != "" || strings.HasPrefix(name, "/") || strings.HasPrefix(name, `\`)
}
