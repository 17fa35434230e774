// Package programs tells what a program does with its arguments: which files it
// reads and writes, and which commands it starts. The knowledge is in the
// table_*.go files; docs/command-analysis.md explains how to add to it.
package programs

import (
	"runtime"
	"strings"
	"sync"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// Planner takes what a program does, and plans the commands that it starts.
type Planner interface {
	// Add adds an effect to the plan.
	Add(sdk.Effect)
	// Arrive is Add for the write of one entry of a copied folder. These have a
	// limit of their own, and it reports whether there was room.
	Arrive(sdk.Effect) bool
	// Start plans a command that is started without a shell.
	Start(args []Arg, dir string)
	// Glimpse is Start for a command that only deny and ask rules are to see.
	Glimpse(args []Arg, dir string)
	// Script plans text that a new shell of the given name runs.
	Script(shell string, text Arg, dir string)
	// Export notes that a variable is set or removed for a command. Its value is
	// empty if it is not known.
	Export(name, value string)
	// Input describes the standard input.
	Input() Input
	// Home is the user's home folder.
	Home() string
	// Disk is the plan's view of the file system.
	Disk() *disk.Disk
}

// Input is what is known about a command's standard input.
type Input struct {
	// Data says that it is surely a pipe or a file.
	Data bool
	// Text is its content, for a here-document or a here-string.
	Text *Arg
}

// program is one row of the table.
type program struct {
	// names are the programs, or subcommands, that the row describes.
	names string
	// options lists the options that take a value or matter, in the notation of [parseOptions].
	options string
	// operands gives the role of each operand. The last role repeats.
	operands string
	// modes are on without any option.
	modes mode
	// subcommands make options the global options, which come before one of them.
	subcommands []program
	// plan replaces operands where roles cannot say what the program does.
	plan func(*call)
	// raw leaves the options to plan as well.
	raw bool
}

// entry is a row with its notation parsed, on first use.
type entry struct {
	*program
	parse    sync.Once
	option   map[string]option
	roles    []role
	children map[string]*entry
	// sensitive says that some option changes the program's effects.
	sensitive bool
}

var (
	table     map[string]*entry
	loadTable sync.Once
	// rows is set apart from its tables, whose functions refer back to it.
	rows = [...]func() []program{readers, writers, plain, runners, tools}
)

func index(into map[string]*entry, programs []program) map[string]*entry {
	for i := range programs {
		row := &entry{program: &programs[i]}
		for name := range strings.FieldsSeq(row.names) {
			into[name] = row
		}
	}
	return into
}

func lookup(name string) *entry {
	loadTable.Do(func() {
		table = make(map[string]*entry, 320)
		for _, programs := range rows {
			index(table, programs())
		}
	})
	return table[name].ready()
}

func (e *entry) ready() *entry {
	if e == nil {
		return nil
	}
	e.parse.Do(func() {
		e.option, e.roles = parseOptions(e.options), parseRoles(e.operands)
		for _, option := range e.option {
			e.sensitive = e.sensitive || option.mode != 0 || option.role > roleText
		}
		if e.subcommands != nil {
			e.children = index(map[string]*entry{}, e.subcommands)
		}
	})
	return e
}

// BaseName is the name by which a program's path is looked up.
func BaseName(path string) string {
	name := path[strings.LastIndexByte(path, '/')+1:]
	switch runtime.GOOS {
	case "windows":
		return strings.TrimSuffix(strings.ToLower(name[strings.LastIndexByte(name, '\\')+1:]), ".exe")
	case "darwin":
		return strings.ToLower(name)
	}
	return name
}

// Plan adds the run of args in dir, and all that it is known to do. It reports
// whether that is everything: of most programs, only a part is known.
func Plan(p Planner, args []Arg, dir string) (complete bool) {
	c := call{Planner: p, name: BaseName(args[0].Text), args: args, dir: dir}
	if !args[0].Unknown {
		c.entry = lookup(c.name)
	}
	switch {
	case c.entry == nil:
		c.announce(false)
		c.apply(roleMaybe, args[1:]...)
		return false
	case c.children != nil:
		return c.subcommand()
	case c.modes&wraps == 0:
		c.announce(false)
	}
	c.describe(args[1:])
	return !c.has(open)
}
