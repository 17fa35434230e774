//go:build unix

package terminal

import (
	"context"
	"fmt"
	"os"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/executor"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/supervisor"
)

// launch starts a command on a new pseudo-terminal. Reading master fails once
// wait has returned and all output has been read.
func launch(job *executor.Job, cols, rows int) (master *os.File, wait func(context.Context) supervisor.Outcome, err error) {
	master, tty, err := openPTY(job.Namespace, cols, rows)
	if err != nil {
		return nil, nil, executor.StartError(fmt.Errorf("cannot open a pseudo-terminal: %w", err))
	}
	running, err := job.Pool.StartOnTerminal(&job.Command, tty)
	if err != nil {
		master.Close()
		tty.Close()
		return nil, nil, executor.StartError(err)
	}
	return master, func(ctx context.Context) supervisor.Outcome {
		// Holding it until here keeps the output from ending when the command
		// closes its streams, to open /dev/tty later.
		defer tty.Close()
		return running.Wait(ctx)
	}, nil
}

// openPTY opens a pseudo-terminal of the session's namespaces, if it has any.
func openPTY(session namespace.Address, cols, rows int) (master, tty *os.File, err error) {
	open := pty.Open
	if session != "" {
		open = session.OpenTerminal
	}
	blocking, tty, err := open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	// The file is in blocking mode, in which deadlines do not work.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		tty.Close()
		return nil, nil, err
	}
	err = unix.SetNonblock(fd, true)
	if err == nil {
		err = pty.Setsize(tty, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	}
	master = os.NewFile(uintptr(fd), blocking.Name())
	if err != nil {
		master.Close()
		tty.Close()
		return nil, nil, err
	}
	return master, tty, nil
}

// lineLimit returns how long a typed line can be before the terminal drops the
// rest, or zero while the program reads keys and not lines.
func lineLimit(master *os.File) (limit int) {
	if conn, err := master.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { // if it is closed, the write will say so
			if modes, err := unix.IoctlGetTermios(int(fd), getModes); err == nil && modes.Lflag&unix.ICANON != 0 {
				limit = maxLine
			}
		})
	}
	return limit
}
