//go:build unix

package supervisor

import (
	"io"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// readSize stays in the processor's cache while it is copied on.
	readSize = 64 << 10
	// widePipeSize is the size to which a pipe grows once that much has passed through it.
	widePipeSize = 1 << 20
	// shortReadsPerSleep is how many short reads of a widened pipe pass between two
	// sleeps. If the reader slept after each, Linux would leave it a processor of its
	// own and run the whole of the command's pipeline on another.
	shortReadsPerSleep = 8
)

var readBuffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// pipes carries a command's output. One thread polls them together with the
// supervisor's socket, so that a silent command wakes the plugin once. For the
// same reason the plugin keeps the write ends open, so that no end of file wakes it.
type pipes struct {
	streams []stream
}

type stream struct {
	readEnd, writeEnd int
	to                io.Writer
	total             int64
	wide              bool
}

// openPipes makes the pipes for stdout and stderr.
func openPipes() (*pipes, error) {
	p := &pipes{streams: make([]stream, 0, 2)}
	for range cap(p.streams) {
		pair, err := pipe()
		if err == nil {
			p.streams = append(p.streams, stream{readEnd: pair[0], writeEnd: pair[1]})
			_, err = unix.FcntlInt(uintptr(pair[0]), unix.F_SETFL, unix.O_NONBLOCK)
		}
		if err != nil {
			p.close()
			return nil, err
		}
	}
	return p, nil
}

func (p *pipes) writeEnds() (files []int) {
	for _, s := range p.streams {
		files = append(files, s.writeEnd)
	}
	return files
}

func (p *pipes) close() {
	for _, s := range p.streams {
		closeAll(s.readEnd, s.writeEnd)
	}
}

// copyUntilReadable copies output until fd has something to read, or for about
// as long as limit, and reports which.
func (p *pipes) copyUntilReadable(fd int, limit time.Duration) bool {
	polled := append(make([]unix.PollFd, 0, 3), unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	for _, s := range p.streams {
		polled = append(polled, unix.PollFd{Fd: int32(s.readEnd), Events: unix.POLLIN})
	}
	shortReads := 0
	for began := time.Now(); time.Since(began) < limit; {
		if ready, _ := unix.Poll(polled, int(limit.Milliseconds())); ready <= 0 {
			continue
		}
		if polled[0].Revents != 0 {
			return true
		}
		short := true
		for i := range p.streams {
			if polled[i+1].Revents != 0 {
				s := &p.streams[i]
				short = s.copy() < readSize && s.wide && short
			}
		}
		if !short {
			continue
		}
		shortReads++
		if shortReads%shortReadsPerSleep == 0 {
			letPipeFill(fd)
		}
	}
	return false
}

// drain copies what is still in the pipes. The bound is for a writer outside
// the command, such as an SSH master, that was handed one and goes on writing.
func (p *pipes) drain() {
	for i := range p.streams {
		s := &p.streams[i]
		for limit := s.total + 4*widePipeSize; s.total < limit; {
			if s.copy() == 0 {
				break
			}
		}
	}
}

// copy passes on one read's worth, and returns its size.
func (s *stream) copy() int {
	buffer := readBuffers.Get().(*[readSize]byte)
	defer readBuffers.Put(buffer)
	n, _ := ignoringEINTR(func() (int, error) { return unix.Read(s.readEnd, buffer[:]) })
	if n <= 0 {
		return 0
	}
	_, _ = s.to.Write(buffer[:n]) // a command is never stopped for printing
	if s.total < widePipeSize && s.total+int64(n) >= widePipeSize {
		s.wide = widenPipe(s.readEnd, widePipeSize)
	}
	s.total += int64(n)
	return n
}
