package programs

import (
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

func planFind(c *call) {
	roots, args := c.findRoots(c.operands)
	c.apply(roleList, roots...)
	deletes := false
	for len(args) > 0 {
		primary := args[0]
		args = args[1:]
		if primary.Unknown {
			c.unanalyzed("%s could be an action", primary.Text)
			continue
		}
		switch primary.Text {
		case "-follow":
			c.on |= follow
		case "-delete":
			deletes = true
		case "-exec", "-ok", "-execdir", "-okdir":
			if strings.HasSuffix(primary.Text, "dir") {
				c.unanalyzed("%s runs a command in folders that are not known", primary.Text)
			}
			args = c.findCommand(args)
		default:
			roles, known := findValues(primary.Text)
			if !known {
				c.unlisted(primary.Text)
			}
			for _, r := range roles {
				if len(args) > 0 {
					c.requireOneWord(args[0])
					c.apply(r, args[0])
					args = args[1:]
				}
			}
		}
	}
	if deletes {
		for _, root := range roots {
			c.access(root, sdk.Effect{Kind: sdk.KindWrite, Tree: true, FollowLinks: c.has(follow)})
		}
	}
}

// findRoots splits find's arguments into where it starts and its expression.
func (c *call) findRoots(args []Arg) (roots, expression []Arg) {
	for len(args) > 0 && !args[0].Unknown {
		text := args[0].Text
		if text == "-L" {
			c.on |= follow
		} else if text == "-D" && len(args) > 1 {
			args = args[1:]
		} else if !slices.Contains([]string{"-H", "-P", "-E", "-X", "-d", "-s", "-x", "-f", "--"}, text) && !strings.HasPrefix(text, "-O") {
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
	case "(", ")", "!", ",", "-not", "-a", "-and", "-o", "-or", "-true", "-false", "-print", "-print0", "-ls", "-prune", "-quit", "-empty",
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

// findCommand plans the command of an -exec, and returns what follows it.
func (c *call) findCommand(args []Arg) []Arg {
	var command []Arg
	for ; len(args) > 0 && !args[0].Is(";"); args = args[1:] {
		if args[0].Is("{}") && len(args) > 1 && args[1].Is("+") {
			command, args = append(command, Unknown("{}")), args[1:]
			break
		}
		if args[0].Unknown && (args[0].Prefix == "" || strings.ContainsAny(args[0].Prefix[:1], ";+{")) {
			c.unanalyzed("%s could end the command of -exec", args[0].Text)
		}
		command = append(command, args[0].filledIn("{}"))
	}
	if len(command) > 0 {
		c.Start(command, c.dir)
	}
	return args[min(1, len(args)):]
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
