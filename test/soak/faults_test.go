//go:build soak && linux

package soak

import (
	"slices"
	"syscall"
	"time"

	"github.com/errand/errand/internal/testkit"
)

var plugins = []string{"shell", "fileio", "ripgrep", "terminal", "approvals", "history", "lsp"}

// busyPlugins are picked more often.
var busyPlugins = []string{"shell", "shell", "fileio", "fileio", "history", "history"}

// fault is something that goes wrong. It reports whether it found a victim.
type fault struct {
	name    string
	inflict func(*soak) bool
}

var commonFaults = []fault{
	{"plugins killed", (*soak).killPlugin},
	{"plugins killed", (*soak).killPlugin},
	{"plugins killed", (*soak).killPlugin},
	{"sandboxes killed", killer(sandboxHolder)},
	{"supervisors killed", killer(supervisor)},
	{"language servers killed", killer(languageServer)},
	{"plugins frozen briefly", (*soak).freezeBriefly},
	{"hosts killed", (*soak).killHost},
	{"hosts hung up on", (*soak).hangUpOnHost},
	{"configurations replaced", (*soak).replaceConfiguration},
	{"settings changed", (*soak).setThroughCLI},
	{"tools switched off", (*soak).switchOff},
	{"configurations broken", (*soak).breakConfiguration},
	{"disks filled", (*soak).fillDisk},
	{"prunings", (*soak).prune},
}

// slowFaults come once a round. It takes a host eight seconds to give up on a
// plugin, and a language server is costly to start.
var slowFaults = []fault{
	{"plugins frozen for good", (*soak).freezeForGood},
	{"language servers killed at work", (*soak).killBusyLanguageServer},
}

func (s *soak) shuffled(extra ...fault) []fault {
	deck := slices.Concat(commonFaults, extra)
	s.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
	return deck
}

// inflict deals the next fault.
func (s *soak) inflict() {
	if len(s.deck) == 0 {
		s.deck = s.shuffled()
	}
	next := s.deck[0]
	s.deck = s.deck[1:]
	if next.inflict(s) {
		s.tally.add(faults, next.name, 1)
	}
}

// victim picks a host that is not sheltered.
func (s *soak) victim() *host { return s.hosts[s.pickHost(survivor)].Load() }

// signalPlugin signals a running plugin of a victim, and returns its process, or 0.
func (s *soak) signalPlugin(sig syscall.Signal) int {
	host := s.victim()
	names := slices.Concat(plugins, busyPlugins)
	for _, i := range s.random.Perm(len(names)) {
		if pid := testkit.PluginPID(host.pid(), names[i]); pid != 0 && signal(pid, sig) {
			return pid
		}
	}
	return 0
}

// killer returns a fault that kills one process of that name, below any host but the sheltered ones.
func killer(name string) func(*soak) bool {
	return func(s *soak) bool {
		var found []int
		for i := slices.Index(roles[:], survivor); i < hostCount; i++ {
			found = append(found, processesNamed(s.hosts[i].Load().pid(), name)...)
		}
		pick := s.random.Int() // drawn in any case, to keep to the seed
		return len(found) > 0 && signal(found[pick%len(found)], syscall.SIGKILL)
	}
}

func (s *soak) killPlugin() bool    { return s.signalPlugin(syscall.SIGKILL) != 0 }
func (s *soak) freezeForGood() bool { return s.signalPlugin(syscall.SIGSTOP) != 0 }

// freezeBriefly thaws by the clock, since the frozen plugin may hold a lock that stops all tasks.
func (s *soak) freezeBriefly() bool {
	pause := time.Duration(s.random.IntN(200)) * time.Millisecond
	pid := s.signalPlugin(syscall.SIGSTOP)
	if pid != 0 {
		s.round.background.Go(func() {
			time.Sleep(pause)
			signal(pid, syscall.SIGCONT)
		})
	}
	return pid != 0
}

// replaceHost ends a host in the middle of its calls, and starts another in its place.
func (s *soak) replaceHost(end func(*host)) bool {
	number := s.pickHost(mortal)
	old := s.hosts[number].Swap(s.startHost(number))
	end(old)
	s.must(old.checkLog())
	return true
}

func (s *soak) killHost() bool { return s.replaceHost((*host).kill) }

func (s *soak) hangUpOnHost() bool {
	return s.replaceHost(func(h *host) { s.must(h.hangUp()) })
}

// fillDisk may last past the next fault, so that things are also killed and started on a full disk.
func (s *soak) fillDisk() bool {
	spare, tasks := []int64{0, 16 << 10, 256 << 10}[s.random.IntN(3)], tasksPerFault/2+s.random.IntN(tasksPerFault)
	if s.disk.full {
		return false
	}
	s.must(s.disk.fill(spare))
	s.after(tasks, func() { s.must(s.disk.free()) })
	return true
}

// prune removes the rounds that have been audited, under the feet of the hosts.
func (s *soak) prune() bool {
	until := s.round.began.Format(time.RFC3339Nano)
	s.round.background.Go(func() { _, _ = s.operate("records", "prune", "--until", until) }) // the audit prunes too
	return true
}
