//go:build soak && linux

package soak

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/internal/testkit"
)

// role says which faults a host meets. Each has one host in each workspace.
type role string

// Only mortal hosts end before the run does, so that a leak in the others has time to show.
const (
	// sheltered keeps its plugins too.
	sheltered role = "sheltered"
	// survivor has its plugins and their helpers killed and frozen.
	survivor role = "survivor"
	// mortal is also killed itself.
	mortal role = "mortal"
)

var roles = [hostCount]role{sheltered, sheltered, survivor, survivor, mortal, mortal}

// pickHost returns the number of a host with that role or a later one.
func (s *soak) pickHost(least role) int {
	first := slices.Index(roles[:], least)
	return first + s.random.IntN(hostCount-first)
}

// host is an `errand mcp` and its client. Unlike [testkit.MCP] it serves many
// goroutines, and expects to die.
type host struct {
	cmd       *exec.Cmd
	logPath   string
	role      role
	workspace *workspace
	// showsForms says that the client approves requests itself. Others leave them to the operator.
	showsForms bool
	// ending is set when the soak is about to end the host, and ended closed when it has.
	ending atomic.Bool
	ended  chan struct{}

	sending sync.Mutex
	stdin   *os.File

	lastID  atomic.Int64
	waiting sync.Map // request ID to chan testkit.Message
}

var errHostEnded = errors.New("the host has ended")

func (s *soak) startHost(number int) *host {
	log, err := os.CreateTemp(s.scratch.Root, "host-*.log")
	s.must(err)
	defer log.Close()
	w := s.workspaces[number%2]
	h := &host{
		cmd: s.scratch.Command("mcp", "--agent", w.agent), logPath: log.Name(),
		role: roles[number], workspace: w, showsForms: number%3 == 1, ended: make(chan struct{}),
	}
	h.cmd.Stderr = log
	stdout, err := h.cmd.StdoutPipe()
	s.must(err)
	hostIn, stdin, err := os.Pipe()
	s.must(err)
	defer hostIn.Close()
	h.cmd.Stdin, h.stdin = hostIn, stdin
	s.must(h.cmd.Start())
	s.t.Cleanup(h.kill)
	go func() {
		defer close(h.ended)
		defer stdin.Close()
		if err := h.receive(stdout); err != nil {
			s.t.Errorf("host %d: %v", number, err)
		}
		err := h.cmd.Wait()
		if !h.ending.Load() {
			s.t.Errorf("host %d ended by itself (%v):\n%s", number, err, h.log())
		}
	}()

	capabilities := testkit.Input{}
	if h.showsForms {
		capabilities["elicitation"] = testkit.Input{}
	}
	_, reply := h.request("initialize", testkit.Input{
		"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": testkit.Input{"name": "soak", "version": "1"},
	})
	_, err = h.await(reply)
	s.must(err)
	h.send(testkit.Input{"method": "notifications/initialized"})
	return h
}

func (h *host) pid() int { return h.cmd.Process.Pid }

func (h *host) receive(stdout io.Reader) error {
	for lines := bufio.NewReaderSize(stdout, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return nil // a killed host may stop in the middle of a line
		}
		if at := secretPattern.FindIndex(line); at != nil {
			return fmt.Errorf("it sent a secret: %q", line[max(0, at[0]-300):at[1]])
		}
		var message testkit.Message
		if err := json.Unmarshal(line, &message); err != nil {
			return fmt.Errorf("%w in the line %.200q", err, line)
		}
		switch message.Method {
		case "elicitation/create":
			go h.send(testkit.Input{"id": message.ID, "result": testkit.Input{"action": "accept", "content": testkit.Input{"scope": "once"}}})
		case "":
			reply, ok := h.waiting.LoadAndDelete(string(message.ID))
			if !ok {
				return fmt.Errorf("a reply that nobody waits for: %.200q", line)
			}
			reply.(chan testkit.Message) <- message
		}
	}
}

func (h *host) send(message testkit.Input) {
	message["jsonrpc"] = "2.0"
	line, _ := json.Marshal(message) // plain data always encodes
	h.sending.Lock()
	defer h.sending.Unlock()
	// If either fails, await notices a host that has ended or stopped reading.
	_ = h.stdin.SetWriteDeadline(time.Now().Add(callTimeout))
	_, _ = h.stdin.Write(append(line, '\n'))
}

func (h *host) request(method string, params testkit.Input) (int64, <-chan testkit.Message) {
	id, reply := h.lastID.Add(1), make(chan testkit.Message, 1)
	h.waiting.Store(fmt.Sprint(id), reply)
	h.send(testkit.Input{"id": id, "method": method, "params": params})
	return id, reply
}

func (h *host) cancel(id int64) {
	h.send(testkit.Input{"method": "notifications/cancelled", "params": testkit.Input{"requestId": id}}) //nolint:misspell // MCP's spelling
}

func (h *host) await(reply <-chan testkit.Message) (testkit.Message, error) {
	return h.awaitUntil(nil, reply)
}

var errCanceled = errors.New("the call is to be canceled")

func (h *host) awaitUntil(cancel <-chan struct{}, reply <-chan testkit.Message) (testkit.Message, error) {
	select {
	case <-cancel:
		return testkit.Message{}, errCanceled
	case message := <-reply:
		return message, nil
	case <-h.ended:
		return testkit.Message{}, errHostEnded
	case <-time.After(callTimeout):
		return testkit.Message{}, fmt.Errorf("left hanging for %s; the host's log:\n%s", callTimeout, h.log())
	}
}

// kill kills the host alone, and leaves its plugins and commands to look after themselves.
func (h *host) kill() {
	h.ending.Store(true)
	_ = h.cmd.Process.Kill() // it may have ended
	<-h.ended
}

// hangUp ends the host as a client does, which it must obey without an error.
func (h *host) hangUp() error {
	h.ending.Store(true)
	_ = h.stdin.Close()
	if _, err := h.await(nil); !errors.Is(err, errHostEnded) {
		return fmt.Errorf("a host whose stdin was closed was %w", err)
	}
	if !h.cmd.ProcessState.Success() {
		return fmt.Errorf("a host whose stdin was closed ended with %s:\n%s", h.cmd.ProcessState, h.log())
	}
	return nil
}

// log returns the end of the host's log.
func (h *host) log() string {
	data, _ := os.ReadFile(h.logPath)
	return string(data[max(0, len(data)-4000):])
}

// alarming matches a crash in a log, a secret, or the text of a call.
var alarming = regexp.MustCompile(`.*(panic|fatal error|DATA RACE|exit status 2|` + secretPattern.String() + `|` + tokenPattern.String() + `).*`)

func (h *host) checkLog() error {
	data, err := os.ReadFile(h.logPath)
	if line := alarming.Find(data); line != nil {
		return fmt.Errorf("a host logged: %s", line)
	}
	return err
}
