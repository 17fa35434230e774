package testkit

import (
	"encoding/json"
	"os"
	"sync"
	"syscall"
	"time"
)

// Server is a running `errand serve`.
type Server struct {
	Process *os.Process
	// Socket is where it listens, and URL signs in to its console, if that is on.
	Socket, URL string
	// Stop sends SIGTERM, and returns the exit code and the log. The end of the
	// test calls it too.
	Stop func() Outcome
}

// Serve starts `errand serve` with further arguments, and waits until it listens.
func (s *Scratch) Serve(args ...string) *Server {
	s.t.Helper()
	log, err := os.CreateTemp(s.Root, "serve-*.log")
	if err != nil {
		s.t.Fatal(err)
	}
	defer log.Close()
	cmd := s.Command(append([]string{"serve", "--json"}, args...)...)
	cmd.Stderr = log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		s.t.Fatal(err)
	}
	killLater := func() *time.Timer { return time.AfterFunc(Timeout, func() { _ = cmd.Process.Kill() }) }
	server := &Server{Process: cmd.Process, Stop: sync.OnceValue(func() Outcome {
		defer killLater().Stop()
		_ = cmd.Process.Signal(syscall.SIGTERM) // it may have ended
		_ = cmd.Wait()                          // the code tells
		return Outcome{Stderr: s.Get(log.Name()), Code: cmd.ProcessState.ExitCode()}
	})}
	s.t.Cleanup(func() { server.Stop() })
	defer killLater().Stop()
	if err := json.NewDecoder(stdout).Decode(server); err != nil {
		s.t.Fatalf("errand serve: %v: %+v", err, server.Stop())
	}
	return server
}
