//go:build unix

package supervisor

import (
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/timerslack"
)

const (
	// processName is the argv[0] that makes this binary a supervisor.
	processName = "errand-supervisor"

	// parentVariable holds the ID of the process that has started the supervisor.
	parentVariable = "PARENT"

	controlFD  = 3
	lifelineFD = 4
)

// A supervisor takes over here and not in main, so that it spends neither time
// nor memory on initializing gRPC and all else that the plugin imports. Go
// initializes packages by name as they become ready, so one import that comes
// late, such as path/filepath or crypto/rand, would undo that.
func init() {
	if len(os.Args) == 1 && os.Args[0] == processName {
		(&server{control: channel{fd: controlFD}, launcher: newLauncher()}).serve()
	}
}

// server is the supervisor process. It runs one command at a time.
type server struct {
	control channel

	// mu is held by whoever reaps or signals. A child that has not been reaped
	// keeps its ID, so no signal can reach an unrelated process that reuses the ID.
	mu       sync.Mutex
	running  *tree
	launcher *sandbox.Launcher
}

// serve never returns.
func (s *server) serve() {
	unix.CloseOnExec(controlFD)
	unix.CloseOnExec(lifelineFD)
	if err := becomeSupervisor(); err != nil {
		os.Exit(1)
	}
	// Catching these also gives commands their default handling, even when the
	// host was started with them ignored.
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGTERM, unix.SIGHUP, unix.SIGINT)
	go func() {
		<-signals
		s.quit()
	}()
	go s.quitWhenOrphaned()
	go func() {
		_, _ = ignoringEINTR(func() (int, error) { return unix.Read(lifelineFD, make([]byte, 1)) })
		s.quit()
	}()

	for {
		var req request
		files, err := s.control.receive(&req)
		if err != nil {
			s.quit()
		}
		req.files = files
		s.run(&req)
	}
}

// quitWhenOrphaned is for a parent that holds a sandbox. If that is killed, the
// plugin keeps the lifeline open, but nothing guards the sandbox any more.
func (s *server) quitWhenOrphaned() {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	for strconv.Itoa(os.Getppid()) == os.Getenv(parentVariable) {
		<-continued
	}
	s.quit()
}

func (s *server) run(req *request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pid, failure := s.start(req)
	closeAll(req.files...)
	if pid == 0 {
		s.send(failure)
		return
	}
	t := &tree{leader: pid, terminal: req.terminal}
	s.running = t
	if req.acknowledge {
		s.send(report{started: pid})
	}
	for !t.exited {
		s.mu.Unlock()
		awaitChild(pid)
		s.mu.Lock()
		t.reap()
	}
	t.settle()
	s.finish(false)
}

// start returns the command's process ID, or zero and the report of why not.
func (s *server) start(req *request) (pid int, failure report) {
	// The supervisor's session has no terminal and no other command, so a process
	// group usually isolates the command well enough. A new session is avoided
	// because on Linux it adds a tenth to the time that Bash takes to start.
	session := req.terminal || !adoptsOrphans || req.sandboxed && req.rules.NeedSession()
	attr := &syscall.ProcAttr{Dir: req.dir, Env: req.env, Sys: &syscall.SysProcAttr{Setsid: session, Setpgid: !session, Setctty: req.terminal}}
	terminal := -1
	switch {
	case req.terminal:
		terminal = req.files[0]
		attr.Files = []uintptr{uintptr(terminal), uintptr(terminal)}
	case !req.hasStdin:
		attr.Files = []uintptr{0} // the null device
	}
	for _, fd := range req.files {
		attr.Files = append(attr.Files, uintptr(fd))
	}
	fork := func() {
		timerslack.RestoreThread()
		var err error
		pid, err = syscall.ForkExec(req.path, req.args, attr)
		if err != nil {
			failure = report{failure: fmt.Sprintf("cannot start %s: %v", req.path, err)}
		}
	}
	if !req.sandboxed {
		signalWhenOrphaned(attr.Sys, unix.SIGKILL)
		fork()
		return pid, failure
	}

	if err := s.launcher.Start(req.rules, terminal, fork); err != nil {
		failure = report{failure: err.Error(), sandboxFailed: true}
	}
	if pid == 0 {
		s.launcher.Finish()
	}
	return pid, failure
}

// finish stops what is left of the running command, and reports on it.
func (s *server) finish(interrupted bool) {
	t := s.running
	s.running = nil
	stopped, survivors := t.stop()
	s.launcher.Finish()
	s.send(report{status: t.status, interrupted: interrupted, stopped: stopped, survivors: survivors})
}

func (s *server) send(r report) {
	_ = s.control.send(&r, nil) // if the plugin is gone, the lifeline says so too
}

// quit stops the running command, if there is one, and ends the process.
func (s *server) quit() {
	s.mu.Lock()
	if t := s.running; t != nil {
		t.reap()
		s.finish(!t.exited)
	}
	syscall.Exit(0) // os.Exit would linger for a second under the race detector
}
