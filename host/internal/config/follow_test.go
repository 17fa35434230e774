package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	goleak.VerifyTestMain(m, goleak.IgnoreTopFunction("os/signal.signal_recv"), goleak.IgnoreAnyFunction("os/signal.NotifyContext.func1"))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// save writes a configuration that n tells apart from others of the same size.
func save(t *testing.T, path string, n int) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, fmt.Appendf(nil, "execution { output_bytes = %4d }\n", n), 0o600))
}

func follow(t *testing.T, path string) (*Follower, *bytes.Buffer) {
	var log bytes.Buffer
	f, err := Follow(path, hclog.New(&hclog.LoggerOptions{Output: &log, Level: hclog.Warn}))
	must(t, err)
	t.Cleanup(f.Close)
	return f, &log
}

func settle(t *testing.T, f *Follower) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !f.refresh().userFile.settled; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the file is still read on every look")
		}
	}
}

func TestEveryRewriteIsSeen(t *testing.T) {
	_, path := scratch(t)
	save(t, path, 1)
	f, _ := follow(t, path)
	for n := 2; n < 300; n++ {
		save(t, path, n)
		equal(t, "output_bytes", f.Current().Execution.OutputBytes, n)
	}
}

func TestUnchangedFileKeepsItsPointer(t *testing.T) {
	_, path := scratch(t)
	save(t, path, 1)
	f, _ := follow(t, path)
	first := f.Current()
	settle(t, f)
	save(t, path, 1)
	if f.Current() != first {
		t.Error("saving the same text made a new configuration")
	}
}

func TestBadFileLeavesTheLastGoodOne(t *testing.T) {
	for name, spoil := range map[string]func(path string) error{
		"broken":  func(path string) error { return os.WriteFile(path, []byte(`execution { secret-words`), 0o600) },
		"empty":   func(path string) error { return os.Truncate(path, 0) },
		"blank":   func(path string) error { return os.WriteFile(path, []byte("\ufeff\r\n"), 0o600) },
		"removed": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			_, path := scratch(t)
			save(t, path, 1)
			f, log := follow(t, path)
			good := f.Current()
			must(t, spoil(path))
			settle(t, f)
			if f.Current() != good || f.Problem() == nil {
				t.Errorf("in force: %+v, with the problem %v", f.Current().Execution, f.Problem())
			}
			if strings.Count(log.String(), "[WARN]") != 1 || strings.Contains(log.String(), "secret") {
				t.Errorf("want one warning and no source text in:\n%s", log)
			}
			for _, n := range []int{1, 2} {
				save(t, path, n)
				equal(t, "output_bytes", f.Current().Execution.OutputBytes, n)
				must(t, f.Problem())
			}
		})
	}
}

func TestBrokenFileCannotBeFollowed(t *testing.T) {
	_, path := scratch(t)
	must(t, os.WriteFile(path, []byte("execution {"), 0o600))
	if _, err := Follow(path, nil); err == nil {
		t.Error("a host would start on defaults that the operator never chose")
	}
}

// watch returns a function that waits, without calling Current, for the configuration n to be announced.
func watch(t *testing.T, f *Follower) (expect func(n int)) {
	announced := make(chan int, 100)
	f.Watch(func() { announced <- f.Current().Execution.OutputBytes })
	return func(n int) {
		t.Helper()
		for deadline := time.After(time.Minute); ; {
			select {
			case got := <-announced:
				if got == n {
					return
				}
			case <-deadline:
				t.Fatalf("version %d was never announced", n)
			}
		}
	}
}

func TestWatch(t *testing.T) {
	home, _ := scratch(t)
	path := filepath.Join(home, "not", "yet", "config.hcl")
	f, _ := follow(t, path)
	expect := watch(t, f)

	save(t, path, 1)
	expect(1)
	save(t, path, 2)
	expect(2)
	for n := 3; n < 5; n++ {
		save(t, path+".new", n)
		must(t, os.Rename(path+".new", path))
		expect(n)
	}
	must(t, os.RemoveAll(filepath.Join(home, "not")))
	save(t, path, 5)
	expect(5)
	save(t, path, 6)
	expect(6)
}

func TestChangeThatACallNoticesFirstIsAnnounced(t *testing.T) {
	_, path := scratch(t)
	f, _ := follow(t, path)
	expect := watch(t, f)
	save(t, path, 1)
	f.Current()
	expect(1)
}
