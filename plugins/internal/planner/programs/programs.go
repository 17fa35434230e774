// Package programs tells what a program does with its arguments: which files it
// reads and writes, and which commands it starts. The knowledge is in the
// table_*.go files, where a program is one row:
//
//	{names: "sort", operands: "read", flags: "-nru --reverse", options: "-k,--key= -o,--output=write --compress-program=shell:unsafe"},
//
// operands gives each operand a role, and the last role repeats. flags lists the
// harmless options without a value. options lists those that take a value or
// matter, as NAMES[=ROLE][:MODE]. A bare = is a value that is only text, and =?
// one that must be attached. notation.go lists the roles and modes. Where roles
// are not enough, a row names a plan function.
//
// Never give a value to an option that takes none in GNU or in BSD, because the
// operand after it would be missed.
//
// After adding a row, add commands to a file in the planner's testdata/plans,
// fill in their plans, and check the diff:
//
//	go test ./plugins/internal/planner -run TestPlans -update
//
// After a change to how syntax is followed, also run the fuzzer. It runs
// generated commands under real Bash with stub programs, and fails if one starts
// a program or opens a file that its plan lacks:
//
//	go test ./plugins/internal/planner -run '^$' -fuzz FuzzPromise -fuzztime 10m -fuzzminimizetime 1x
package programs

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/listing"
	"github.com/errand/errand/sdk"
)

// Planner takes what a program does, and plans the commands that it starts.
type Planner interface {
	// Add adds an effect to the plan.
	Add(sdk.Effect)
	// AddCopied is Add for the write of one entry of a copied folder. These have a
	// limit of their own, and it reports whether there was room.
	AddCopied(sdk.Effect) bool
	// Start plans a command that is started without a shell.
	Start(args []Arg, dir string)
	// Launch is Start for the command of a launcher such as npx. Every run in it is
	// also written as the launcher's words, so that a rule for those covers it.
	Launch(launcher []sdk.Word, args []Arg, dir string)
	// Script plans text that a new shell of the given name runs.
	Script(shell string, text Arg, dir string)
	// Export notes that a variable is set or removed for a command in dir. Its value is
	// empty if it is not known.
	Export(name, value, dir string)
	// Input describes the standard input.
	Input() Input
	// Home is the user's home folder.
	Home() string
	// Disk is the plan's view of the file system.
	Disk() *disk.Disk
	// DiskChanged reports whether an earlier part of the command may have changed any file.
	DiskChanged() bool
	// Lister tells which files git, rg or a walk would find.
	Lister() *listing.Lister
	// InWorkspace reports whether an absolute path leads into the workspace.
	InWorkspace(path string, noFollow bool) bool
	// ReadFile returns the content of a small file, if it is sure to be the same
	// when the command reads it.
	ReadFile(path string) (string, bool)
	// MayList reports whether a program such as find will see no files but those
	// that are on disk now.
	MayList() bool
	// UseListing notes that the plan relies on such a program's output.
	UseListing()
	// UseIgnoreRules notes that a program reads all in a folder that is not ignored.
	// If the command may change what is ignored, the whole folder counts as read.
	UseIgnoreRules(folder string)
	// BSD reports whether the system's own programs are those of BSD or macOS.
	BSD() bool
}

// Output is what is known about a command's standard output.
type Output struct {
	// Inert says that it is made of words that are [Arg.Inert].
	Inert bool
	// Line is all of it, without the final newline, if that is known and not empty.
	Line string
	// Names is set if it consists of the names of files. It returns all that may
	// be among them, and whether those are known.
	Names func() ([]string, bool)
	// NUL says that each name ends in a NUL byte and not in a newline.
	NUL bool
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
	// flags lists the options that change no effect and need no value. -abc stands
	// for -a, -b and -c. An option that is in neither list is unanalyzed.
	flags string
	// options lists the options that take a value or matter, in the notation of [parseOptions].
	options string
	// operands gives the role of each operand. The last role repeats.
	operands string
	// modes are on without any option.
	modes mode
	// subcommands make options the global options, which come before one of them.
	// A subcommand of two words is named as in pr+view.
	subcommands []program
	// otherSubcommand plans a subcommand that has no row.
	otherSubcommand func(*call)
	// plan replaces operands where roles cannot say what the program does.
	plan func(*call)
	// raw says that the plan function parses the options itself.
	raw bool
}

// entry is a row with its notation parsed, on first use.
type entry struct {
	*program
	parse    sync.Once
	option   map[string]option
	roles    []role
	children map[string]*entry
	// sensitive says that some option changes the program's effects, so that an
	// unknown word in the place of an option is unanalyzed.
	sensitive bool
}

var (
	table     map[string]*entry
	loadTable sync.Once
)

func allRows() []program {
	return slices.Concat(readers(), searchers(), writers(), plain(), runners(), git(), github(),
		goTools(), nodeTools(), pythonTools(), rustTools(), taskRunners(), tools())
}

func index(programs []program) map[string]*entry {
	into := map[string]*entry{}
	for i := range programs {
		row := &entry{program: &programs[i]}
		for name := range strings.FieldsSeq(row.names) {
			into[name] = row
		}
	}
	return into
}

func lookup(name string) *entry {
	loadTable.Do(func() { table = index(allRows()) })
	if unversioned := strings.TrimRight(name, "0123456789."); unversioned == "python" || unversioned == "pip" {
		name = unversioned
	}
	return table[name].ready()
}

func (e *entry) ready() *entry {
	if e == nil {
		return nil
	}
	e.parse.Do(func() {
		e.option, e.roles = parseOptions(e.program), parseRoles(e.operands)
		for _, option := range e.option {
			e.sensitive = e.sensitive || option.mode != 0 || option.role > roleText
		}
		if e.subcommands != nil {
			e.children = index(e.subcommands)
		}
	})
	return e
}

// IsSystemProgram reports whether name is one of the basic programs whose every effect the table knows.
func IsSystemProgram(name string) bool {
	row := lookup(name)
	return name == "git" || row != nil && row.modes&open == 0 && row.children == nil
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

// Result is what [Plan] learns beside the effects.
type Result struct {
	// Complete says that the effects show every file that the program may change.
	Complete bool
	Output   Output
}

// Plan adds the run of args in dir, and all that it is known to do. piped is
// what is known of its input.
func Plan(p Planner, args []Arg, dir string, piped Output) Result {
	c := call{Planner: p, name: BaseName(args[0].Text), args: args, words: args, dir: dir, piped: piped}
	row := lookup(c.name)
	if row == nil || args[0].Unknown {
		c.addRun(false)
		c.apply(roleMaybe, args[1:]...)
		return Result{}
	}
	complete := c.planAs(row, args[1:])
	c.addListed()
	if strings.Contains(args[0].Text, "/") {
		return Result{Complete: complete} // it may be another program of that name
	}
	return Result{complete, c.knownOutput()}
}
