package cli

import (
	"os"
	"runtime"
)

// tuneForOneSession suits the Go runtime to a host whose calls are short steps
// from goroutine to goroutine, with the real work in other processes. With a
// second thread at hand the runtime wakes it at each step, which costs more than
// the step. Setting GOMAXPROCS leaves the runtime as it is.
func tuneForOneSession() {
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(1)
		relaxTimers()
	}
}
