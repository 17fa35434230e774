//go:build soak && linux

package soak

import (
	"bufio"
	"fmt"
	"os"
	"regexp"
	"sync"
	"syscall"
	"testing"
)

// tokenPattern matches the token that each task puts in the input of its calls.
var tokenPattern = regexp.MustCompile(`task-\d+-`)

func tokenOf(number int) string { return fmt.Sprintf("task-%d-", number) }

// ledger knows which commands really ran, whatever errand says: each starts by
// writing its token to a named pipe, which takes it even when the disk is full.
type ledger struct {
	pipe *os.File

	mu      sync.Mutex
	runs    map[string]int
	watched map[string]chan struct{}
}

func newLedger(t *testing.T, path string) *ledger {
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { pipe.Close() })
	l := &ledger{pipe: pipe, runs: map[string]int{}, watched: map[string]chan struct{}{}}
	go func() {
		for lines := bufio.NewScanner(pipe); lines.Scan(); {
			l.enter(lines.Text())
		}
	}()
	return l
}

func (l *ledger) enter(token string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.runs[token]++
	if started, ok := l.watched[token]; ok {
		close(started)
		delete(l.watched, token)
	}
}

// command returns a command that signs the ledger and then does the rest.
func (l *ledger) command(token, rest string) string {
	return fmt.Sprintf("echo %s >>'%s'; %s", token, l.pipe.Name(), rest)
}

// watch returns a channel that is closed when the token is entered.
func (l *ledger) watch(token string) <-chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	started := make(chan struct{})
	l.watched[token] = started
	return started
}

// collect returns how often each command has run since the last time.
func (l *ledger) collect() (map[string]int, error) {
	const last = "last"
	drained := l.watch(last)
	if _, err := fmt.Fprintln(l.pipe, last); err != nil {
		return nil, err
	}
	<-drained
	l.mu.Lock()
	defer l.mu.Unlock()
	runs := l.runs
	l.runs = map[string]int{}
	delete(runs, last)
	return runs, nil
}

// claims is what errand has told the callers since the last audit.
type claims struct {
	mu sync.Mutex
	claimed
}

type claimed struct {
	// finished holds the IDs of the calls that gave a result.
	finished []string
	// done holds the tokens of the commands that ran and the edits that were
	// made, and refused those of the ones that must not have been.
	done, refused []string
}

func (c *claims) add(list *[]string, item string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	*list = append(*list, item)
}

func (c *claims) collect() (all claimed) {
	c.mu.Lock()
	defer c.mu.Unlock()
	all, c.claimed = c.claimed, claimed{}
	return all
}
