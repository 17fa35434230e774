package sandbox

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestWeakKernelsAreRefused(t *testing.T) {
	for reason, err := range map[string]error{
		"no Landlock":  checkVersion(-1, unix.ENOSYS),
		"switched off": checkVersion(-1, unix.EOPNOTSUPP),
		"ABI 2":        checkVersion(2, nil),
	} {
		if err == nil || !strings.Contains(err.Error(), reason) {
			t.Errorf("want a refusal with %q, got %v", reason, err)
		}
	}
}

func TestStampSeesANewEntry(t *testing.T) {
	dir := t.TempDir()
	before := stampOf(dir)
	time.Sleep(clockTick) // the least age at which a stamp is trusted
	if err := unix.Mkdir(dir+"/new", 0o700); err != nil {
		t.Fatal(err)
	}
	if stampOf(dir) == before {
		t.Error("the stamp is unchanged")
	}
}
