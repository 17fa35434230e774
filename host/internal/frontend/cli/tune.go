package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/errand/errand/internal/timerslack"
)

// startUpGCPercent puts off the first collection until the heap has 16 MiB.
const startUpGCPercent = 400

// tuneForOneSession limits the Go runtime to one thread, unless GOMAXPROCS is
// set. A call passes from goroutine to goroutine in short steps, with the real
// work in other processes, and waking a second thread costs more than a step.
//
// It returns the environment that does the same for the standard plugins.
func tuneForOneSession() (pluginEnv []string) {
	if os.Getenv("GOMAXPROCS") != "" {
		return nil
	}
	timerslack.Relax()
	// Starting up is the one time when there is work for more threads, and most of
	// what it allocates is kept, so collecting then would only delay the first result.
	usual := debug.SetGCPercent(startUpGCPercent)
	time.AfterFunc(250*time.Millisecond, func() {
		debug.SetGCPercent(usual)
		runtime.GOMAXPROCS(1)
	})
	return []string{"GOMAXPROCS=1"}
}
