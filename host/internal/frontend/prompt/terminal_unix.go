//go:build unix

package prompt

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// readTerminal passes on input until ctx ends or the terminal closes. It never
// leaves a read behind, which would steal a key from whatever runs next.
func readTerminal(ctx context.Context, tty *os.File, deliver func([]byte)) {
	woken, wake, err := os.Pipe()
	if err != nil {
		return
	}
	defer woken.Close()
	defer wake.Close()
	defer context.AfterFunc(ctx, func() { wake.Close() })()

	ttyFD, wokenFD := int(tty.Fd()), int(woken.Fd())
	if max(ttyFD, wokenFD) >= unix.FD_SETSIZE {
		return
	}
	buffer := make([]byte, 4096)
	for {
		// macOS supports neither poll nor kqueue on /dev/tty.
		var ready unix.FdSet
		ready.Set(ttyFD)
		ready.Set(wokenFD)
		_, err := unix.Select(max(ttyFD, wokenFD)+1, &ready, nil, nil, nil)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		if err != nil || ready.IsSet(wokenFD) {
			return
		}
		n, err := tty.Read(buffer)
		if err != nil {
			return
		}
		deliver(buffer[:n])
	}
}

// display returns where to write for the terminal that tty reads from.
func display(tty *os.File) *os.File { return tty }

func showsColor(out *os.File) bool { return term.IsTerminal(int(out.Fd())) }
