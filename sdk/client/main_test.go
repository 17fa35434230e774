//go:build unix

package client_test

import (
	"flag"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// wholeRun stands for a test that lasts as long as all the examples do.
type wholeRun struct {
	testing.TB
	cleanups []func()
}

func (*wholeRun) Helper()                           {}
func (*wholeRun) Fatal(args ...any)                 { log.Panic(args...) }
func (*wholeRun) Fatalf(format string, args ...any) { log.Panicf(format, args...) }
func (w *wholeRun) Cleanup(f func())                { w.cleanups = append(w.cleanups, f) }

// TestMain gives the examples a real server in the default place.
func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() { // an example cannot skip itself
		log.Print("left out by -short: the examples run the built binaries")
		return
	}
	run := &wholeRun{}
	defer func() {
		for _, cleanup := range slices.Backward(run.cleanups) {
			cleanup()
		}
	}()
	s := testkit.New(run)
	s.Set(testkit.Setup{
		Capabilities: []string{"local_execution", "file_read", "search", "resource_management"},
		Policy: `
			allow "examples" { run = ["echo *", "sleep *"] }
			deny "secrets" { read = ["**/.env"] }`,
	})
	s.Put("notes.txt", "Water the plants.\n")
	s.Serve("--console", "off")
	os.Setenv("ERRAND_STATE_DIR", s.State)
	m.Run()
}
