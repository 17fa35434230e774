//go:build linux

package fileio

import (
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func TestAPatchLeavesAFileThatIsOpenForWriting(t *testing.T) {
	f := start(t)
	f.put("a", "one\ntwo\n")
	f.put("b", "three\n")
	log, err := os.OpenFile(f.path("b"), os.O_WRONLY|os.O_APPEND, 0)
	f.must(err)
	defer log.Close()
	f.fails("apply_patch", input{"patch": twoFiles}, sdk.CodeConflict, "open for writing", "edit_file")
	const move = "diff --git a/b b/c\nrename from b\nrename to c\n"
	f.fails("apply_patch", input{"patch": move}, sdk.CodeConflict, "cannot be moved", "open for writing")
	f.holds("a", "one\ntwo\n")
	f.lists(".", "a", "b")
}

func TestAFileThatClaimsNoSizeIsRead(t *testing.T) {
	out := start(t).read(input{"file_path": "/proc/version"})
	equal(t, "whether it names the system", strings.HasPrefix(out.Content, "Linux"), true)
}
