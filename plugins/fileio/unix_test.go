//go:build unix

package fileio

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func (f fixture) mode(name string) os.FileMode {
	f.t.Helper()
	info, err := os.Lstat(f.path(name))
	f.must(err)
	return info.Mode()
}

func TestAPipeIsRefusedAtOnce(t *testing.T) {
	f := start(t)
	f.must(unix.Mkfifo(f.path("pipe"), 0o644))
	f.fails("read_file", input{"file_path": "pipe"}, sdk.CodeInvalidArgument, "pipe")
	f.fails("write_file", input{"file_path": "pipe", "content": ""}, sdk.CodeInvalidArgument, "pipe")
	_, err := f.Plan("write_file", input{"file_path": "pipe", "content": ""})
	f.must(err)
	equal(t, "the listing", f.listing(nil), "pipe (pipe)\n")
}

func TestWritesGoThroughLinks(t *testing.T) {
	f := start(t)
	f.must(os.Chmod(f.put("real/run.sh", "old"), 0o750|os.ModeSetuid))
	f.must(os.Symlink("real/run.sh", f.path("link")))
	f.must(os.Symlink("real/new", f.path("dangling")))
	f.must(os.Symlink("real", f.path("folder")))
	for _, name := range []string{"link", "dangling", "folder/third"} {
		plan, err := f.Plan("write_file", input{"file_path": name, "content": "new"})
		f.must(err)
		contains(t, plan.Preview.Body, "+new")
		f.write(input{"file_path": name, "content": "new"})
		f.holds(name, "new")
	}
	f.write(input{"file_path": "link", "content": "newer", "strategy": "in_place"})
	equal(t, "the mode", f.mode("real/run.sh"), 0o750|os.ModeSetuid)
	f.lists("real", "new", "run.sh", "third")
	contains(t, f.listing(input{"depth": 2}), "folder (symlink)\nlink (symlink)\n")
	contains(t, f.listing(input{"path": "folder"}), "folder/new")
	f.fails("read_file", input{"file_path": "folder/run.s"}, sdk.CodeNotFound, `"folder/run.sh"`)
}

func TestARuleAboutEitherNameHidesAnEntry(t *testing.T) {
	f := start(t)
	f.put("real/a", "")
	f.put("real/b", "")
	f.must(os.Symlink("real", f.path("link")))
	f.Readable = func(path string) bool { return path != f.path("real/a") && path != f.path("link/b") }
	equal(t, "the listing", f.listing(input{"path": "link"}), "[No entries.]")
}

func TestALinkSwappedInAfterJudgingIsNotFollowed(t *testing.T) {
	f := start(t)
	f.put("secret/f", "secret")
	for swapped, to := range map[string]string{"open": "secret", "open/f": "secret/f"} {
		for tool, in := range map[string]input{
			"read_file":      {"file_path": "open/f"},
			"write_file":     {"file_path": "open/f", "content": "x"},
			"edit_file":      {"file_path": "open/f", "old_string": "e", "new_string": "x", "replace_all": true},
			"list_directory": {"path": swapped},
		} {
			f.must(os.RemoveAll(f.path("open")))
			f.put("open/f", "open")
			run := f.Prepare(tool, in)
			f.must(os.RemoveAll(f.path(swapped)))
			f.must(os.Symlink(f.path(to), f.path(swapped)))
			equal(t, tool+" after a swap of "+swapped, run(t.Context()).Code(), sdk.CodeConflict)
		}
	}
	run := f.Prepare("write_file", input{"file_path": "new/deep/f", "content": "x"})
	f.must(os.Symlink("secret", f.path("new")))
	equal(t, "a write below a new link", run(t.Context()).Code(), sdk.CodeConflict)
	f.holds("secret/f", "secret")
	f.lists("secret", "f")
}

func TestNewFilesHonorTheUmask(t *testing.T) {
	defer unix.Umask(unix.Umask(0o027))
	f := start(t)
	f.write(input{"file_path": "dir/f", "content": ""})
	equal(t, "the file's mode", f.mode("dir/f"), 0o640)
	equal(t, "the folder's mode", f.mode("dir").Perm(), 0o750)
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	// The plugin inherits a limit on the size of files, which acts like a full disk.
	var limit unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	f := func() fixture {
		defer unix.Setrlimit(unix.RLIMIT_FSIZE, &limit) //nolint:errcheck // The soft limit may always go back up.
		if err := unix.Setrlimit(unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: 1 << 20, Max: limit.Max}); err != nil {
			t.Fatal(err)
		}
		return start(t)
	}()
	content := strings.Repeat("n", 2<<20)
	for _, old := range []string{"old", strings.Repeat("o", 3<<20)} {
		f.put("f", old)
		for _, strategy := range []any{nil, "in_place"} {
			f.fails("write_file", input{"file_path": "f", "content": content, "strategy": strategy}, sdk.CodeUnavailable, "unchanged", "no room")
			f.holds("f", old)
		}
	}
	f.fails("write_file", input{"file_path": "a/b/new", "content": content}, sdk.CodeUnavailable, "no room")
	f.fails("write_file", input{"file_path": "a/" + strings.Repeat("n", 256), "content": ""}, sdk.CodeInvalidArgument, "too long")
	f.lists(".", "f")
}

func TestAWaitForTheLockCanBeCanceled(t *testing.T) {
	f := start(t)
	f.put("f", "old")
	holder, err := os.Open(f.Workspace)
	f.must(err)
	f.must(unix.Flock(int(holder.Fd()), unix.LOCK_EX))
	// A host with another state folder obeys the same lock.
	other := plugintest.Start(t, plugintest.Options{Workspace: f.Workspace})
	for _, host := range []*plugintest.Plugin{f.Plugin, f.Plugin, other} {
		ctx, cancel := context.WithCancel(t.Context())
		run := host.Prepare("write_file", input{"file_path": "f", "content": "new"})
		timer := time.AfterFunc(20*time.Millisecond, cancel)
		equal(t, "the code", run(ctx).Code(), sdk.CodeUnavailable)
		timer.Stop()
		cancel()
	}
	f.must(holder.Close())
	f.edit(input{"file_path": "f", "old_string": "old", "new_string": "later"})
	f.holds("f", "later")
}
