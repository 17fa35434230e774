//go:build soak && linux

package soak

import (
	"fmt"
	"os"

	"github.com/errand/errand/internal/testkit"
)

// The policy denies one harmless program and asks about another.
const (
	deniedProgram = "whoami"
	askedProgram  = "uname"
)

// configuration is what varies in the configuration file.
type configuration struct {
	commandsOff, searchOff bool
	// edition changes a limit and a variable, so that running plugins are configured anew.
	edition int
}

func (s *soak) configure(c configuration) {
	s.scratch.Set(testkit.Setup{
		Execution:   fmt.Sprintf("enabled = %t\nmax_concurrent_calls = %d", !c.commandsOff, 2+c.edition%7),
		Environment: fmt.Sprintf("set = { EDITION = \"%d\" }", c.edition),
		Policy: testkit.AllowAll + fmt.Sprintf("deny \"never\" {\nrun = [%q]\nread = [%q]\n}\nask \"sometimes\" {\nrun = [%q]\n}",
			deniedProgram, secret, askedProgram),
		Capabilities: []string{"local_execution", "file_read", "file_write", "search", "terminal"},
		Extra:        fmt.Sprintf("plugin \"ripgrep\" {\nenabled = %t\n}", !c.searchOff),
	})
}

// restoreSoon puts a good configuration back before the next fault.
func (s *soak) restoreSoon() {
	s.after(tasksPerFault/2, func() { s.configure(configuration{edition: s.tasks}) })
}

func (s *soak) replaceConfiguration() bool {
	s.configure(configuration{edition: s.tasks})
	return true
}

func (s *soak) setThroughCLI() bool {
	_, err := s.operate("config", "set", "execution.timeout_seconds", fmt.Sprint(600+s.tasks))
	return err == nil
}

// switchOff switches commands off, or in the first half of the run a plugin.
// After that the sheltered host must keep its plugins, for a leak to show.
func (s *soak) switchOff() bool {
	plugin := s.random.IntN(2) == 0 && s.round.number <= s.round.of/2
	s.configure(configuration{commandsOff: !plugin, searchOff: plugin})
	s.restoreSoon()
	return true
}

// breakConfiguration leaves the file as an editor does in the middle of saving it.
// Running hosts keep the last good one.
func (s *soak) breakConfiguration() bool {
	s.must(os.WriteFile(s.scratch.Config, []byte([]string{"", "execution {\n  enabled ="}[s.random.IntN(2)]), 0o644))
	s.restoreSoon()
	return true
}
