//go:build linux

package fileio

import (
	"strings"
	"testing"
)

func TestAFileThatClaimsNoSizeIsRead(t *testing.T) {
	out := start(t).read(input{"file_path": "/proc/version"})
	equal(t, "whether it names the system", strings.HasPrefix(out.Content, "Linux"), true)
}
