//go:build soak && linux

package soak

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/testkit"
)

const (
	hostCount      = 6
	callersPerHost = 2
	// tasksPerFault sets the pace of faults. It is a count and not a time, so that
	// a slow machine meets as many as a fast one.
	tasksPerFault = 20
	// maxFaults slows that pace in a long run, where restarts would take most of the time.
	maxFaults = 2500
	// callTimeout is well past the longest wait that errand allows itself, 50 s for an approval.
	callTimeout = 2 * time.Minute
)

// soak is one run.
type soak struct {
	t       *testing.T
	scratch *testkit.Scratch
	disk    *disk
	ledger  *ledger
	tally   tally
	// port is that of the soak's server.
	port       string
	workspaces [2]*workspace
	hosts      [hostCount]atomic.Pointer[host]

	// Only the test's own goroutine uses these.
	seed   uint64
	random *rand.Rand
	tasks  int
	pace   int // the tasks from one fault to the next
	deck   []fault
	round  round
	usage  usage

	calls  atomic.Int64
	claims claims
}

// round is the part of the run between two audits.
type round struct {
	number, of int
	began      time.Time
	// later holds what lifts each fault, by the number of the task at which it does.
	later      map[int][]func()
	background sync.WaitGroup
}

func TestSoak(t *testing.T) {
	calls, seed := setting(t, "SOAK_CALLS", 50_000), setting(t, "SOAK_SEED", 1)
	s := newSoak(t, seed)
	began := time.Now()
	defer func() { s.summarize(time.Since(began)) }()

	s.awaitService()
	s.claims.collect() // of calls before the first round
	s.pace = max(tasksPerFault, int(calls/maxFaults))
	s.round.of = min(max(int(calls/2500), 4), 20)
	for s.round.number = 1; s.round.number <= s.round.of && !t.Failed(); s.round.number++ {
		s.play(int64(calls) * int64(s.round.number) / int64(s.round.of))
		if !t.Failed() {
			s.audit()
		}
	}
	if !t.Failed() {
		s.usage.check(t)
		s.finalAudit()
	}
}

func setting(t *testing.T, name string, otherwise uint64) uint64 {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		t.Fatalf("%s is %q; give a whole number", name, text)
	}
	return n
}

func newSoak(t *testing.T, seed uint64) *soak {
	s := &soak{t: t, scratch: testkit.New(t), seed: seed, usage: usage{}, random: rand.New(rand.NewPCG(seed, 0))}
	s.disk = newDisk(t, filepath.Join(s.scratch.Root, "disk"))
	s.ledger = newLedger(t, filepath.Join(s.scratch.Root, "ledger"))
	adoptOrphans(t)

	s.must(namespace.EnableLoopback())
	s.port = s.startServer()

	// All that errand writes is on the small disk.
	s.scratch.State = filepath.Join(s.disk.dir, "state")
	s.must(os.Mkdir(s.tempDir(), 0o700))
	s.scratch.Env = append(s.scratch.Env, "ERRAND_STATE_DIR="+s.scratch.State, "TMPDIR="+s.tempDir(), "SOAK_TOKEN="+environmentSecret)
	s.setUpGo()
	s.workspaces = [...]*workspace{s.newWorkspace(plainAgent), s.newWorkspace(sandboxedAgent)}
	s.configure(configuration{})
	for i := range s.hosts {
		s.hosts[i].Store(s.startHost(i))
	}
	return s
}

func (s *soak) tempDir() string { return filepath.Join(s.disk.dir, "tmp") }

// play hands out tasks, with faults between them, until the run has made that
// many calls and the round has had each kind of fault.
func (s *soak) play(calls int64) {
	s.round.began, s.round.later = time.Now(), map[int][]func(){}
	queue := make(chan int)
	var callers sync.WaitGroup
	for i := range hostCount * callersPerHost {
		callers.Go(func() {
			for number := range queue {
				s.newTask(s.hosts[i%hostCount].Load(), number).perform()
			}
		})
	}
	defer func() {
		close(queue)
		callers.Wait()
		s.round.background.Wait()
	}()

	s.deck = s.shuffled(slowFaults...)
	for unplayed := len(s.deck); !s.t.Failed(); {
		enough := unplayed <= 0 && s.calls.Load() >= calls
		if enough && len(s.round.later) == 0 {
			return
		}
		s.tasks++
		for _, lift := range s.round.later[s.tasks] {
			lift()
		}
		delete(s.round.later, s.tasks)
		if s.tasks%s.pace == 0 && !enough {
			s.inflict()
			unplayed--
		}
		queue <- s.tasks
	}
}

// after does something once that many more tasks have been handed out.
func (s *soak) after(tasks int, do func()) {
	s.round.later[s.tasks+tasks] = append(s.round.later[s.tasks+tasks], do)
}

// must is for the test's own goroutine.
func (s *soak) must(err error) {
	if err != nil {
		s.t.Helper()
		s.t.Fatal(err)
	}
}

// await waits for check to find nothing wrong, and reports what it still finds.
func (s *soak) await(check func() error) {
	s.t.Helper()
	for deadline := time.Now().Add(callTimeout); !s.t.Failed(); time.Sleep(50 * time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			s.t.Errorf("after round %d and %s of waiting: %v", s.round.number, callTimeout, err)
		}
	}
}

func (s *soak) summarize(took time.Duration) {
	fmt.Printf("soak: seed %d, %d calls from %d hosts in %s\n", s.seed, s.calls.Load(), hostCount, took.Round(time.Second))
	s.tally.print()
	s.usage.print()
}
