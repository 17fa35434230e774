package programs

import (
	"fmt"
	"slices"
	"strings"
)

// role is what a program does with a word.
type role uint8

const (
	roleNone     role = iota // an option without a value
	roleText                 // data: a number, a pattern, a message
	roleMaybe                // not known: a possible read, if it names something that exists
	roleList                 // a path of which only names and metadata are read
	roleRead                 // a path that is read, with all below it in tree mode
	roleWrite                // a path that is written, with all below it in tree mode
	roleEdit                 // read and written
	roleMayWrite             // a development tool's output, which needs no allow rule inside the workspace
	roleSource               // a development tool's input: a file, a folder, a glob or a package
	roleConfig               // a configuration file; settings given in its place are unanalyzed
	roleReport               // a list of FORMAT or FORMAT:OUTPUT
	roleForward              // passed on to a script whose options are not known
	roleDir                  // the folder to work in
	roleNames                // a file that names further files, or holds options or code
	roleShell                // a command that is given to a shell
)

var roleNotation = [...]string{
	"none", "text", "maybe", "list", "read", "write", "edit", "maywrite", "source", "config", "report", "forward", "dir", "names", "shell",
}

// mode is a set of switches that a row or an option turns on.
type mode uint64

// These modes say what happens to files.
const (
	tree      mode = 1 << iota // reads and writes take in all below a folder
	follow                     // the walk of a tree follows links
	noFollow                   // a final link is acted on itself
	hidden                     // takes in files that are otherwise left out
	given                      // the first operand was given by an option
	inPlace                    // what is read is also written
	namesOnly                  // what would be read is only listed
	here                       // without a file operand, the working directory is one
	unsafe                     // the effects cannot be told
	open                       // the program may change files that the row does not show

	// These say how the arguments are parsed.
	exact    // long options cannot be abbreviated
	oneDash  // long options may have a single dash
	ordered  // options end at the first operand
	permutes // options may follow operands on BSD too
	lenient  // an option that is not listed is let through; for no program that a preset allows
	literal  // every word before the operands must be known, and no glob's match
	pair     // the option takes a name and then its value
	atFiles  // the word @FILE stands for the arguments in that file
	forwards // the words after -- are passed on to another program

	// These are for programs that start a command.
	wraps    // the row's plan function adds the run
	harmless // the program needs no rule when it starts a command
	fetches  // the launcher may download what it starts

	// These are read by the plan functions of single rows.
	target   // the value is a destination
	noTarget // the destination is never a folder to copy into
	symbolic // the link is symbolic
	relative // the link is relative; for rg, one more kind of file is searched
	parents  // folders on the way are made too
	include  // the value selects what to work on
	exclude  // the value leaves something out
	script   // the value is code or a setting, which the plan function inspects
	create   // something new is made
	extract  // an archive is unpacked
	query    // the program only reports, or the value chooses what it looks at
	replace  // the value is a placeholder in a command
	global   // the user's own configuration is meant
)

var modeNotation = [...]string{
	"tree", "follow", "nofollow", "hidden", "given", "inplace", "namesonly", "here", "unsafe", "open",
	"exact", "onedash", "ordered", "permutes", "lenient", "literal", "pair", "atfiles", "forwards",
	"wraps", "harmless", "fetches",
	"target", "notarget", "symbolic", "relative", "parents", "include", "exclude", "script", "create", "extract", "query", "replace", "global",
}

// option is what one option takes and turns on.
type option struct {
	role role
	// optional says that a value counts only if it is attached.
	optional bool
	mode     mode
}

// parseOptions returns the options of a row. Its options field has entries of
// the form NAMES[=[?][ROLE]][:MODE]..., such as
//
//	-n,--lines=  -o,--output=write  --color=?  -R:tree:follow  -f=read:given
//
// A bare = is the role text, and ? makes the value optional.
func parseOptions(row *program) map[string]option {
	options := map[string]option{"--help": {}, "--version": {}}
	for flag := range strings.FieldsSeq(row.flags) {
		if strings.HasPrefix(flag, "--") || row.modes&oneDash != 0 {
			options[flag] = option{}
			continue
		}
		for _, letter := range flag[1:] {
			options["-"+string(letter)] = option{}
		}
	}
	for text := range strings.FieldsSeq(row.options) {
		parts := strings.Split(text, ":")
		names, value, valued := strings.Cut(parts[0], "=")
		var opt option
		value, opt.optional = strings.CutPrefix(value, "?")
		if value != "" {
			opt.role = role(position(roleNotation[:], value))
		} else if valued {
			opt.role = roleText
		}
		for _, name := range parts[1:] {
			opt.mode |= 1 << position(modeNotation[:], name)
		}
		for name := range strings.SplitSeq(names, ",") {
			options[name] = opt
		}
	}
	return options
}

func parseRoles(notation string) []role {
	var roles []role
	for name := range strings.FieldsSeq(notation) {
		roles = append(roles, role(position(roleNotation[:], name)))
	}
	return roles
}

// position returns the index of name. It panics on a mistake in the table,
// which is caught by the test that parses every row.
func position(names []string, name string) int {
	i := slices.Index(names, name)
	if i < 0 {
		panic(fmt.Sprintf("the table of programs uses %q, which is not one of %v", name, names))
	}
	return i
}
