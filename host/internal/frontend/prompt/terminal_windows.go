package prompt

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// readTerminal passes on input until ctx ends or the terminal closes. It never
// leaves a read behind, which would steal a key from whatever runs next.
func readTerminal(ctx context.Context, tty *os.File, deliver func([]byte)) {
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		// A cancellation is lost when it comes just before the read.
		for {
			_ = windows.CancelIoEx(windows.Handle(tty.Fd()), nil)
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})()
	buffer := make([]byte, 4096)
	for ctx.Err() == nil {
		n, err := tty.Read(buffer)
		if err != nil {
			return
		}
		deliver(buffer[:n])
	}
}

// display returns where to write for the terminal that tty reads from. A
// console has separate handles for the two.
func display(*os.File) *os.File { return os.Stderr }

func showsColor(out *os.File) bool {
	var mode uint32
	console := windows.Handle(out.Fd())
	return windows.GetConsoleMode(console, &mode) == nil &&
		windows.SetConsoleMode(console, mode|windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING) == nil
}
