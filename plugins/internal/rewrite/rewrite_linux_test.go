package rewrite

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/plugins/internal/folder"
)

// acl is user::rw-, user:4242:r--, group::r--, mask::r--, other::---.
const acl = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff" + "\x02\x00\x04\x00\x92\x10\x00\x00" +
	"\x04\x00\x04\x00\xff\xff\xff\xff" + "\x10\x00\x04\x00\xff\xff\xff\xff" + "\x20\x00\x00\x00\xff\xff\xff\xff"

// keepsMetadata rewrites a file, and fails if anything but its content changes.
func keepsMetadata(t *testing.T, path string) {
	t.Helper()
	describe := func() ([3]uint32, map[string]string) {
		file, err := os.Open(path)
		must(t, err)
		defer file.Close()
		var st unix.Stat_t
		values, err := attributes(int(file.Fd()))
		must(t, err, unix.Fstat(int(file.Fd()), &st))
		return [3]uint32{st.Mode, st.Uid, st.Gid}, values
	}
	wantStat, wantValues := describe()
	must(t, write(t, path, Careful, "new"))
	if stat, values := describe(); stat != wantStat || !maps.Equal(values, wantValues) {
		t.Errorf("got %o and %q, want %o and %q", stat, values, wantStat, wantValues)
	}
	alone(t, path, "new")
}

func TestMetadataIsKept(t *testing.T) {
	path := scratch(t)
	if os.Getuid() == 0 {
		must(t, os.Chown(path, 4242, 4243))
	}
	must(t, unix.Setxattr(path, "user.origin", []byte("a\x00b"), 0), unix.Setxattr(path, "user.empty", nil, 0),
		unix.Setxattr(path, "system.posix_acl_access", []byte(acl), 0), unix.Chmod(path, 0o6750))
	keepsMetadata(t, path)
}

func TestAFileDoesNotGainItsFoldersACL(t *testing.T) {
	path := scratch(t)
	must(t, unix.Setxattr(filepath.Dir(path), "system.posix_acl_default", []byte(acl), 0))
	keepsMetadata(t, path)
}

func TestATemporaryHasNoNameWhileItIsWritten(t *testing.T) {
	path := scratch(t)
	dir, err := folder.Open(filepath.Dir(path))
	must(t, err)
	defer dir.Close()
	temp, err := newTemporary(dir, "f", 0o600)
	must(t, err)
	defer temp.discard()
	alone(t, path, "old")
}

func TestAFolderThatIsRemovedMeanwhile(t *testing.T) {
	dir := filepath.Dir(scratch(t))
	err := Change{Path: filepath.Join(dir, "new"), Content: func(Old) ([]byte, error) { return nil, os.RemoveAll(dir) }}.Apply(t.Context())
	if !errors.Is(err, ErrNoFolder) {
		t.Errorf("got %v", err)
	}
}

// unprivileged runs f on a thread that has dropped root's powers, if it had them.
func unprivileged(t *testing.T, f func() error) error {
	result := make(chan error)
	go func() {
		runtime.LockOSThread() // for good, so that the thread ends with the goroutine
		var none [2]unix.CapUserData
		if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
			t.Error(err)
		}
		result <- f()
	}()
	return <-result
}

func wantLoss(t *testing.T, err error, reason string, onlyInPlace bool) {
	t.Helper()
	if loss, ok := errors.AsType[*LossError](err); !ok || !strings.Contains(loss.Reason, reason) || loss.OnlyInPlace != onlyInPlace {
		t.Errorf("got %#v, want a loss about %q", err, reason)
	}
}

func TestAFolderThatIsNotWritable(t *testing.T) {
	path := scratch(t)
	must(t, os.Chmod(filepath.Dir(path), 0o555))
	defer os.Chmod(filepath.Dir(path), 0o755) //nolint:errcheck // The test's clean-up would report it.
	wantLoss(t, unprivileged(t, func() error { return write(t, path, Careful, "new") }), "folder", true)
	must(t, unprivileged(t, func() error { return write(t, path, InPlace, "new") }))
	alone(t, path, "new")
}

func TestAnOwnerThatCannotBeSet(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can make a file that belongs to someone else")
	}
	path := scratch(t)
	must(t, os.Chown(path, 4242, 0), unix.Chmod(path, 0o4666))
	wantLoss(t, unprivileged(t, func() error { return write(t, path, Careful, "new") }), "owner (user 4242)", false)
	alone(t, path, "old")
	must(t, unprivileged(t, func() error { return write(t, path, Replace, "new") }))
	alone(t, path, "new")
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o666 {
		t.Errorf("the file is %v, %v; it must not be setuid to its new owner", info, err)
	}
}

// withOwnMounts runs the test again in namespaces where it may mount, and
// reports whether this is that run.
func withOwnMounts(t *testing.T) bool {
	const marker = "ERRAND_TEST_OWN_MOUNTS"
	if os.Getenv(marker) != "" {
		return true
	}
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), marker+"=1"), &output, &output
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := cmd.Start(); err != nil {
		t.Skipf("this system gives a test no user namespace to mount in: %v", err)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("%v\n%s", err, &output)
	} else if strings.Contains(output.String(), "--- SKIP") {
		t.Skip(&output)
	}
	return false
}

func mount(t *testing.T, source, target, kind string, flags uintptr, options string) {
	t.Helper()
	err := unix.Mount(source, target, kind, flags, options)
	if errors.Is(err, os.ErrPermission) {
		t.Skipf("this system forbids mounting in a user namespace: %v", err)
	}
	must(t, err)
	t.Cleanup(func() { must(t, unix.Unmount(target, 0)) })
}

func TestABindMountedFile(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	source, path := scratch(t), scratch(t)
	mount(t, source, path, "", unix.MS_BIND, "")
	wantLoss(t, write(t, path, Careful, "new"), "bind-mounted", true)
	alone(t, path, "old")
	must(t, write(t, path, InPlace, "new"))
	alone(t, source, "new")
}

func TestAFullDisk(t *testing.T) {
	if !withOwnMounts(t) {
		return
	}
	path := scratch(t)
	mount(t, "tmpfs", filepath.Dir(path), "tmpfs", 0, "size=256k")
	must(t, write(t, path, Careful, "old"))
	for _, strategy := range []Strategy{Careful, InPlace} {
		if err := write(t, path, strategy, strings.Repeat("n", 1<<20)); !IsFull(err) {
			t.Errorf("%q gave %v", strategy, err)
		}
		alone(t, path, "old")
	}
}
