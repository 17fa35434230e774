//go:build unix

package record

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// A limit on the size of files stands in for the full disk. It binds the whole
// process, so the test runs in one of its own.
func TestFullDisk(t *testing.T) {
	if os.Getenv("RECORD_TEST_FULL_DISK") == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^TestFullDisk$")
		cmd.Env = append(os.Environ(), "RECORD_TEST_FULL_DISK=1")
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return
	}
	f := start(t, t.TempDir())
	e := must(f.Begin(command("caught")))
	e.Output(Stdout, printable(40_000), 0)

	var room syscall.Rlimit
	check(syscall.Getrlimit(syscall.RLIMIT_FSIZE, &room))
	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: room.Max}))
	_, err := f.Begin(command("short"))
	expectError(t, err, "disk has room")
	_, err = f.Begin(command(strings.Repeat("long", inlineBytes)))
	expectError(t, err, "record the call")
	e.Output(Stdout, printable(1000), 0)
	expectError(t, e.Finish([]byte(exited)), "disk has room")

	check(syscall.Setrlimit(syscall.RLIMIT_FSIZE, &room))
	f.run(command("after"), nil)
	f.expect(Filter{}, "after", "caught")
	f.expect(Filter{State: Finished}, "after", "caught")
	if head, rest := f.read(e.CallID(), 0, 1<<20), f.read(e.CallID(), 40_000, 1); len(head.Data) != 40_000 || rest.Dropped != 1000 {
		t.Errorf("kept %d bytes, then %+v", len(head.Data), rest)
	}
	if files := must(os.ReadDir(f.filesDir())); len(files) != 1 {
		t.Errorf("files: %v", files)
	}
	f.expectSound()
}

func TestRemovedDatabaseRecordsNothingUnseen(t *testing.T) {
	f := start(t, t.TempDir())
	f.run(command("before"), nil)
	check(os.RemoveAll(f.dir))
	next := start(t, f.dir)
	next.run(command("new"), nil)
	_, err := f.Begin(command("lost"))
	expectError(t, err, "restart errand")
	check(f.Close())
	start(t, f.dir).expect(Filter{}, "new")
}
