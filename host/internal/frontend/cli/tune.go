package cli

import (
	"os"
	"runtime"
	"time"
)

// heapBallast makes the garbage collector run less often. The heap is small, and
// the MCP SDK allocates 64 KiB for each call, so that a read of 4 KiB otherwise
// takes about a tenth more CPU time. The ballast is never touched, so the system
// gives it no memory.
var heapBallast []byte

// tuneForOneSession limits the Go runtime to one thread, unless GOMAXPROCS is
// set. A call passes from goroutine to goroutine in short steps, with the real
// work in other processes, and waking a second thread costs more than a step.
//
// It returns the environment that does the same for the standard plugins.
func tuneForOneSession() (pluginEnv []string) {
	if os.Getenv("GOMAXPROCS") != "" {
		return nil
	}
	heapBallast = make([]byte, 8<<20)
	// Starting up is the one time when there is work for more threads.
	time.AfterFunc(250*time.Millisecond, func() { runtime.GOMAXPROCS(1) })
	return []string{"GOMAXPROCS=1"}
}
