package programs

import (
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

// findTerm is an operator or a primary of find, with the words that it takes.
type findTerm struct {
	name   string
	values []Arg
	// batched says that the command of an -exec ends in {} +, which is left out of values.
	batched bool
}

// value returns the one known word that a primary takes, or "".
func (t *findTerm) value() string {
	if len(t.values) != 1 || t.values[0].Unknown {
		return ""
	}
	return t.values[0].Text
}

func (t *findTerm) runs() bool {
	return slices.Contains([]string{"-exec", "-ok", "-execdir", "-okdir"}, t.name)
}

func planFind(c *call) {
	roots, args := c.findRoots(c.operands)
	c.apply(roleList, roots...)
	terms := c.findTerms(args)
	for _, term := range terms {
		switch {
		case term.runs():
			c.findCommand(roots, terms, term)
		case term.name == "-delete" && !c.has(inPlace):
			c.on |= inPlace
			c.findDelete(roots, terms)
		}
	}
	c.output = c.findOutput(roots, terms)
}

// findDelete adds the removal of the files that -delete may get, or else of all below the roots.
func (c *call) findDelete(roots []Arg, terms []*findTerm) {
	names, known := c.deletedNames(roots, terms)
	for _, root := range roots {
		// Beside the names, the root stands for files that appear before the command runs.
		c.access(root, sdk.Effect{Kind: sdk.KindWrite, Tree: !known, FollowLinks: c.has(follow)})
	}
	for _, name := range names {
		c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: c.join(name), NoFollow: true})
	}
}

// deletedNames returns the files that -delete may get, if a test of their names picks them.
// By any other test it may get nearly all, and a rule would deny a file that it leaves alone.
func (c *call) deletedNames(roots []Arg, terms []*findTerm) ([]string, bool) {
	picksByName := false
	var deletes []*findTerm
	for _, term := range terms {
		switch term.name {
		case "-delete":
			deletes = append(deletes, term)
		case "-name", "-iname", "-path":
			picksByName = picksByName || hasOnlyStars(term.value())
		case "-files0-from":
			return nil, false
		}
	}
	// The command of an -exec may make files while find is under way.
	if !picksByName || !c.MayList() || slices.ContainsFunc(terms, (*findTerm).runs) {
		return nil, false
	}
	names, ok := c.findNames(roots, terms, deletes)
	if !ok || len(names) > MaxListed {
		return nil, false
	}
	return names, true
}

// findTerms splits an expression into its terms, and plans the files that they name.
func (c *call) findTerms(args []Arg) []*findTerm {
	var terms []*findTerm
	for len(args) > 0 {
		primary := args[0]
		args = args[1:]
		term := &findTerm{name: primary.Text}
		terms = append(terms, term)
		roles, known := findValues(term.name)
		switch {
		case primary.Unknown:
			c.unanalyzed("%s could be an action", primary.Text)
		case term.name == "-follow":
			c.on |= follow
		case term.runs():
			args = c.readFindCommand(term, args)
		case !known:
			c.unlisted(term.name)
		}
		for _, r := range roles[:min(len(roles), len(args))] {
			c.requireOneWord(args[0])
			c.apply(r, args[0])
			term.values, args = append(term.values, args[0]), args[1:]
		}
	}
	return terms
}

// findOutput describes what find prints, if that is only the names of files.
func (c *call) findOutput(roots []Arg, terms []*findTerm) Output {
	var prints []*findTerm
	for _, term := range terms {
		switch {
		case term.name == "-print" || term.name == "-print0":
			if len(prints) > 0 && prints[0].name != term.name {
				return Output{}
			}
			prints = append(prints, term)
		case term.runs(), strings.HasPrefix(term.name, "--"), strings.HasPrefix(term.name, "-fprint"),
			slices.Contains([]string{"-printf", "-ls", "-fls", "-delete", "-quit"}, term.name):
			return Output{}
		}
	}
	if prints == nil {
		prints = []*findTerm{{name: "-print"}}
		terms = slices.Concat([]*findTerm{{name: "("}, {name: "-true"}}, terms, []*findTerm{{name: ")"}}, prints)
	}
	return c.listing(prints[0].name == "-print0", func() ([]string, bool) { return c.findNames(roots, terms, prints) })
}

// findRoots splits find's arguments into where it starts and its expression.
func (c *call) findRoots(args []Arg) (roots, expression []Arg) {
	for len(args) > 0 && !args[0].Unknown {
		text := args[0].Text
		if text == "-L" {
			c.on |= follow
		} else if text == "-d" {
			c.on |= query // BSD's way to say -depth
		} else if text == "-D" && len(args) > 1 {
			args = args[1:]
		} else if !slices.Contains([]string{"-H", "-P", "-E", "-X", "-s", "-x", "-f", "--"}, text) && !strings.HasPrefix(text, "-O") {
			break
		}
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg Arg) bool {
		return len(arg.Start()) > 1 && arg.Start()[0] == '-' || arg.Is("(") || arg.Is("!")
	})
	if end < 0 {
		end = len(args)
	}
	if end == 0 {
		return []Arg{Known(".")}, args
	}
	return args[:end], args[end:]
}

// findValues gives the roles of the words that a primary takes, and whether it is known.
func findValues(primary string) ([]role, bool) {
	switch primary {
	case "(", ")", "!", ",", "-not", "-a", "-and", "-o", "-or", "-true", "-false", "-print", "-print0", "-ls", "-prune", "-quit", "-empty", "-delete",
		"-depth", "-xdev", "-mount", "-noleaf", "-daystart", "-readable", "-writable", "-executable", "-nouser", "-nogroup", "--help", "--version":
		return nil, true
	case "-fprint", "-fprint0", "-fls":
		return []role{roleWrite}, true
	case "-fprintf":
		return []role{roleWrite, roleText}, true
	case "-files0-from":
		return []role{roleNames}, true
	case "-name", "-iname", "-path", "-ipath", "-wholename", "-iwholename", "-regex", "-iregex", "-regextype", "-lname", "-ilname",
		"-type", "-xtype", "-size", "-perm", "-user", "-group", "-uid", "-gid", "-links", "-inum", "-fstype", "-samefile", "-used",
		"-mtime", "-mmin", "-atime", "-amin", "-ctime", "-cmin", "-anewer", "-cnewer", "-maxdepth", "-mindepth", "-printf", "-context":
		return []role{roleText}, true
	}
	if strings.HasPrefix(primary, "-newer") {
		return []role{roleText}, true
	}
	return nil, isCount(Known(primary), "") // the number of BSD's -depth
}

// readFindCommand moves the command of an -exec into its term, and returns what follows it.
func (c *call) readFindCommand(term *findTerm, args []Arg) []Arg {
	for ; len(args) > 0 && !args[0].Is(";"); args = args[1:] {
		if args[0].Is("{}") && len(args) > 1 && args[1].Is("+") {
			term.batched = true
			return args[2:]
		}
		if args[0].Unknown && (args[0].Prefix == "" || strings.ContainsAny(args[0].Prefix[:1], ";+{")) {
			c.unanalyzed("%s could end the command of -exec", args[0].Text)
		}
		term.values = append(term.values, args[0])
	}
	return args[min(1, len(args)):]
}

// findCommand plans the command of an -exec, with the files that it may get if those are known.
func (c *call) findCommand(roots []Arg, terms []*findTerm, exec *findTerm) {
	command := slices.Clone(exec.values)
	holdsName := slices.ContainsFunc(command, func(arg Arg) bool { return strings.Contains(arg.TextOrTemplate(), "{}") })
	if strings.HasSuffix(exec.name, "dir") {
		c.unanalyzed("%s runs a command in folders that are not known", exec.name)
	} else if len(command) > 0 && holdsName != exec.batched {
		found := c.listing(true, func() ([]string, bool) { return c.findNames(roots, terms, []*findTerm{exec}) })
		names, known := found.Args(true, "")
		if known && exec.batched {
			c.startWith(command, names, false)
			return
		}
		if known && c.startForEach(command, "{}", names) {
			return
		}
	}
	for i, arg := range command {
		command[i] = arg.filledIn("{}")
	}
	if exec.batched {
		command = append(command, Unknown("{}"))
	}
	if len(command) > 0 {
		c.Start(command, c.dir)
	}
}

// planFd plans fd, whose -x takes the rest of the line as a command.
func planFd(c *call) {
	args := c.operands
	if at := slices.IndexFunc(args, fdRuns); at >= 0 {
		c.unanalyzed("%s runs a command on files that are not known", args[at].Text)
		if command := args[at+1:]; len(command) > 0 {
			c.Start(append(slices.Clone(command), Unknown("{}")), c.dir)
		}
		args = args[:at]
	}
	c.operands, c.on = nil, exact|here
	c.parse(args)
	c.applySettings()
	c.applyOperands()
}

func fdRuns(arg Arg) bool {
	text := arg.Start()
	if strings.HasPrefix(text, "--") {
		return strings.HasPrefix(text, "--exec")
	}
	// The letters before -x in a group take no value.
	rest := strings.TrimLeft(strings.TrimPrefix(text, "-"), "HIusigFaLlp01q")
	return strings.HasPrefix(text, "-") && strings.IndexAny(rest, "xX") == 0
}
