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
	roleMayWrite             // a possible write
	roleDir                  // the folder to work in
	roleNames                // a file that names further files, or holds options or code
	roleShell                // a command that is given to a shell
)

var roleNotation = [...]string{"none", "text", "maybe", "list", "read", "write", "edit", "maywrite", "dir", "names", "shell"}

// mode is a set of switches that a row or an option turns on.
type mode uint32

const (
	tree       mode = 1 << iota // reads and writes take in all below a folder
	follow                      // the walk of a tree follows links
	noFollow                    // a final link is acted on itself
	skipHidden                  // the walk of a tree skips dot files
	hidden                      // undoes skipHidden
	given                       // the first operand was given by an option
	inPlace                     // what is read is also written
	namesOnly                   // what would be read is only listed
	here                        // without a file operand, the working directory is one
	unsafe                      // the effects cannot be told
	open                        // does more than the row says, so unknown words are let through
	exact                       // long options cannot be abbreviated
	oneDash                     // long options may have a single dash
	ordered                     // options end at the first operand
	strict                      // an option that is not listed is unanalyzed
	wraps                       // plan announces the run, as it must for one that starts a command
	harmless                    // needs no rule when it starts one
	// The rest mean what a row's plan function makes of them.
	target
	noTarget
	symbolic
	relative
	parents
	include
	exclude
	script
	create
	extract
	query
	replace
	pair
	global
)

var modeNotation = [...]string{
	"tree", "follow", "nofollow", "skiphidden", "hidden", "given", "inplace", "namesonly", "here", "unsafe", "open", "exact",
	"onedash", "ordered", "strict", "wraps", "harmless", "target", "notarget", "symbolic", "relative", "parents", "include",
	"exclude", "script", "create", "extract", "query", "replace", "pair", "global",
}

// option is what one option takes and turns on.
type option struct {
	role role
	// optional says that a value counts only if it is attached.
	optional bool
	mode     mode
}

// parseOptions reads entries of the form NAMES[=[?][ROLE]][:MODE]..., such as
//
//	-n,--lines=  -o,--output=write  --color=?  -R:tree:follow  -f=read:given
//
// A bare = is the role text, and ? makes the value optional.
func parseOptions(notation string) map[string]option {
	options := map[string]option{}
	for text := range strings.FieldsSeq(notation) {
		parts := strings.Split(text, ":")
		names, value, valued := strings.Cut(parts[0], "=")
		var opt option
		if valued {
			opt.role = roleText
			if value, opt.optional = strings.CutPrefix(value, "?"); value != "" {
				opt.role = role(position(roleNotation[:], value))
			}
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

// position panics on a mistake in the table, which a test parses whole.
func position(names []string, name string) int {
	i := slices.Index(names, name)
	if i < 0 {
		panic(fmt.Sprintf("the table of programs uses %q, which is not one of %v", name, names))
	}
	return i
}
