//go:build unix

package supervisor

import (
	"encoding/binary"
	"errors"
	"io"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
)

// request asks a supervisor to run a command. Both ends are the same binary, so
// the encoding needs no version, and reading it needs no reflection.
type request struct {
	path, dir string
	args, env []string
	// terminal says that the first file is a terminal for all three streams.
	// Otherwise the files are stdin if hasStdin says so, stdout and stderr. A
	// script may follow.
	terminal, hasStdin bool
	// acknowledge asks for a report as soon as the command has started.
	acknowledge bool
	// sandboxed says that rules apply.
	sandboxed bool
	rules     sandbox.Rules
	files     []int
}

// report is a supervisor's answer.
type report struct {
	// failure says why the command did not start, and sandboxFailed that the sandbox is why.
	failure       string
	sandboxFailed bool
	// started is the command's process ID in an acknowledgment, and else zero.
	started int
	status  syscall.WaitStatus
	// interrupted says that the command was still running when it was told to stop.
	interrupted        bool
	stopped, survivors int
}

func (r *request) fields(c *codec) {
	c.string(&r.path)
	c.string(&r.dir)
	c.strings(&r.args)
	c.strings(&r.env)
	c.bool(&r.terminal)
	c.bool(&r.acknowledge)
	c.bool(&r.hasStdin)
	c.bool(&r.sandboxed)
	c.strings(&r.rules.Writable)
	c.strings(&r.rules.Hidden)
	c.strings(&r.rules.Reserved)
	c.string(&r.rules.TempDir)
	c.bool(&r.rules.IPSockets)
	c.bool(&r.rules.OwnNetwork)
	c.bool(&r.rules.Namespaces)
	c.int(&r.rules.Version)
}

func (r *report) fields(c *codec) {
	status := int(r.status)
	c.string(&r.failure)
	c.bool(&r.sandboxFailed)
	c.int(&r.started)
	c.int(&status)
	c.bool(&r.interrupted)
	c.int(&r.stopped)
	c.int(&r.survivors)
	r.status = syscall.WaitStatus(status)
}

// message lists its fields once, for both directions.
type message interface{ fields(*codec) }

// codec appends the fields it is shown to out or, when decoding, fills them from in.
type codec struct {
	decoding bool
	in       string
	out      []byte
}

const wordSize = 4

func (c *codec) int(n *int) {
	if !c.decoding {
		c.out = binary.LittleEndian.AppendUint32(c.out, uint32(*n))
		return
	}
	*n, c.in = int(binary.LittleEndian.Uint32([]byte(c.in[:wordSize]))), c.in[wordSize:]
}

func (c *codec) bool(b *bool) {
	n := 0
	if *b {
		n = 1
	}
	c.int(&n)
	if c.decoding {
		*b = n != 0
	}
}

func (c *codec) string(s *string) {
	n := len(*s)
	c.int(&n)
	if c.decoding {
		*s, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *s...)
	}
}

func (c *codec) strings(list *[]string) {
	n := len(*list)
	c.int(&n)
	if c.decoding {
		*list = make([]string, n)
	}
	for i := range *list {
		c.string(&(*list)[i])
	}
}

// channel is one end of a stream socket that carries messages and open files.
type channel struct {
	fd     int
	buffer []byte
}

func (c *channel) send(m message, files []int) error {
	encoder := codec{out: append(c.buffer[:0], make([]byte, wordSize)...)}
	m.fields(&encoder)
	c.buffer = encoder.out
	binary.LittleEndian.PutUint32(c.buffer, uint32(len(c.buffer)-wordSize))
	var rights []byte
	if len(files) > 0 {
		rights = unix.UnixRights(files...)
	}
	for data := c.buffer; len(data) > 0; rights = nil {
		n, err := ignoringEINTR(func() (int, error) { return unix.SendmsgN(c.fd, data, rights, nil, 0) })
		if err != nil {
			return err
		}
		data = data[n:]
	}
	return nil
}

// receive fills in m and returns the files that came with it.
func (c *channel) receive(m message) (files []int, err error) {
	var header [wordSize]byte
	var rights [64]byte
	var rightsSize int
	n, err := ignoringEINTR(func() (n int, err error) {
		n, rightsSize, _, _, err = unix.Recvmsg(c.fd, header[:], rights[:], unix.MSG_WAITALL)
		return n, err
	})
	if err != nil {
		return nil, err
	}
	files, err = parseRights(rights[:rightsSize])
	if err != nil {
		return nil, err
	}
	if err := c.fill(header[n:]); err != nil {
		return nil, err
	}
	c.buffer = append(c.buffer[:0], make([]byte, binary.LittleEndian.Uint32(header[:]))...)
	if err := c.fill(c.buffer); err != nil {
		return nil, err
	}
	m.fields(&codec{decoding: true, in: string(c.buffer)})
	return files, nil
}

func (c *channel) fill(data []byte) error {
	for len(data) > 0 {
		n, err := ignoringEINTR(func() (int, error) { return unix.Read(c.fd, data) })
		if err != nil {
			return err
		}
		if n == 0 {
			return io.EOF
		}
		data = data[n:]
	}
	return nil
}

func parseRights(data []byte) ([]int, error) {
	messages, err := unix.ParseSocketControlMessage(data)
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	files, err := unix.ParseUnixRights(&messages[0])
	for _, fd := range files {
		unix.CloseOnExec(fd)
	}
	return files, err
}

// ignoringEINTR repeats a system call that a signal cut short.
func ignoringEINTR(call func() (int, error)) (int, error) {
	for {
		if n, err := call(); !errors.Is(err, unix.EINTR) {
			return n, err
		}
	}
}

func closeAll(files ...int) {
	for _, fd := range files {
		_ = unix.Close(fd) // pipes and sockets have nothing to flush
	}
}
