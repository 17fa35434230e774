package cli

import (
	"os"
	"runtime"
	"time"
)

// tuneForOneSession suits the Go runtime to a host whose calls are short steps
// from goroutine to goroutine, with the real work in other processes. With a
// second thread at hand the runtime wakes it at each step, which costs more than
// the step. Setting GOMAXPROCS leaves the runtime as it is.
//
// It returns the environment that does the same for the standard plugins.
func tuneForOneSession() (pluginEnv []string) {
	if os.Getenv("GOMAXPROCS") != "" {
		return nil
	}
	relaxTimers()
	// Starting up is the one time when there is work for more threads.
	time.AfterFunc(250*time.Millisecond, func() { runtime.GOMAXPROCS(1) })
	return []string{"GOMAXPROCS=1"}
}
