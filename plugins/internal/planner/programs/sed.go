package programs

import (
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

const maxSedScript = 64 << 10

func planSed(c *call) {
	suffixes, files := c.values(inPlace), c.operands
	if c.BSD() && c.name == "sed" && c.has(inPlace) && suffixes == nil && len(files) > 0 {
		// To BSD, -i always takes a value. Were this GNU sed after all, that word would be the script.
		suffixes, files = files[:1], files[1:]
		if suffix := suffixes[0].Text; suffix != "" && suffix[0] != '.' || !slices.Equal(c.wordsAfterBareInPlace(), suffixes) {
			c.unanalyzed("BSD takes the word after -i for the suffix of a backup; write -i ''")
		}
	}
	scripts, files := c.scriptsAndFiles(files)
	c.apply(roleRead, files...)
	if len(suffixes) > 1 {
		c.unanalyzed("it names several backups")
		suffixes = nil
	}
	for _, suffix := range suffixes {
		if suffix.Unknown || strings.ContainsAny(suffix.Text, "*/") {
			c.unanalyzed("the backup %s may be anywhere", suffix.Text)
			continue
		}
		for _, file := range files {
			if !file.Unknown {
				c.apply(roleWrite, Known(file.Text+suffix.Text))
			}
		}
	}
	var text strings.Builder
	for _, script := range scripts {
		if script.Unknown || text.Len()+len(script.Text) > maxSedScript {
			c.unanalyzed("the script %s is not known, or is too long", script.Text)
			return
		}
		text.WriteString(script.Text + "\n")
	}
	// Implementations differ on whether a delimiter inside [...] ends a regular expression.
	aware, naive := sedScript{rest: text.String(), brackets: true}, sedScript{rest: text.String()}
	if !aware.parse() {
		c.unanalyzed("its script runs a command, or cannot be followed")
	}
	if !naive.parse() {
		naive.files = nil
	}
	if naive.runs && !aware.runs {
		c.unanalyzed("its script can be read as running a command")
	}
	for _, file := range append(aware.files, naive.files...) {
		c.access(Known(file.Path), file)
	}
	for _, command := range aware.commands {
		c.apply(roleShell, Known(command))
	}
}

// wordsAfterBareInPlace returns the word after each group of letters that ends in sed's -i.
func (c *call) wordsAfterBareInPlace() []Arg {
	var words []Arg
	for i, arg := range c.args[:len(c.args)-1] {
		if letters := strings.TrimLeft(arg.Text, "-Enrsuz"); strings.HasPrefix(arg.Text, "-") && (letters == "i" || letters == "I") {
			words = append(words, c.args[i+1])
		}
	}
	return words
}

// sedScript finds the commands of a script that touch files or run programs.
type sedScript struct {
	rest     string
	brackets bool

	files    []sdk.Effect
	runs     bool
	commands []string
}

// parse reports whether the whole script is understood and runs nothing.
func (s *sedScript) parse() bool {
	for s.skip(" \t\n;"); s.rest != ""; s.skip(" \t\n;") {
		if !s.addresses() || s.rest == "" || !s.command() {
			s.runs = s.runs && s.brackets
			return false
		}
	}
	return !s.runs
}

func (s *sedScript) skip(set string) string {
	all := s.rest
	s.rest = strings.TrimLeft(all, set)
	return all[:len(all)-len(s.rest)]
}

func (s *sedScript) next() byte {
	b := s.rest[0]
	s.rest = s.rest[1:]
	return b
}

func (s *sedScript) line() (line string) {
	line, s.rest, _ = strings.Cut(s.rest, "\n")
	return strings.TrimLeft(line, " \t")
}

func (s *sedScript) addresses() bool {
	for s.skip("0123456789$,~+! \t"); len(s.rest) > 1 && (s.rest[0] == '/' || s.rest[0] == '\\'); s.skip("0123456789$,~+!IM \t") {
		delimiter := s.next()
		if delimiter == '\\' {
			delimiter = s.next()
		}
		if !s.until(delimiter, s.brackets) {
			return false
		}
	}
	return true
}

func (s *sedScript) command() bool {
	switch command := s.next(); command {
	case '{', '}', '=', 'd', 'D', 'g', 'G', 'h', 'H', 'n', 'N', 'p', 'P', 'x', 'z', 'F':
	case 'l', 'q', 'Q':
		s.skip(" 0123456789")
	case '#':
		s.line()
	case ':', 'b', 't', 'T':
		// GNU sed ends a label at a blank or a semicolon, where another command may start.
		s.skip(" \t")
		s.rest = s.rest[max(0, strings.IndexAny(s.rest, " \t\n;}")):]
	case 'a', 'i', 'c':
		for line := s.line(); (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1; {
			line = s.line()
		}
	case 'r', 'R':
		s.files = append(s.files, sdk.Read(s.line()))
	case 'w', 'W':
		s.files = append(s.files, sdk.Write(s.line()))
	case 'e':
		s.runs, s.commands = true, append(s.commands, s.line())
	case 's', 'y':
		if s.rest == "" {
			return false
		}
		delimiter := s.next()
		if !s.until(delimiter, s.brackets && command == 's') || !s.until(delimiter, false) {
			return false
		}
		// A w flag is left to be read as the command that it is the same as.
		s.runs = strings.Contains(s.skip("0123456789gpiImMe \t"), "e") || s.runs
	default:
		return false
	}
	return true
}

// until skips past the delimiter that ends a regular expression or a replacement.
func (s *sedScript) until(delimiter byte, brackets bool) bool {
	for s.rest != "" && delimiter != '\\' && delimiter < 0x80 {
		switch b := s.next(); {
		case b == delimiter:
			return true
		case b == '\\' && s.rest != "":
			s.next()
		case b == '[' && brackets && !s.bracket():
			return false
		}
	}
	return false
}

func (s *sedScript) bracket() bool {
	s.rest = strings.TrimPrefix(strings.TrimPrefix(s.rest, "^"), "]")
	for s.rest != "" {
		switch b := s.next(); {
		case b == ']':
			return true
		case b == '[' && strings.IndexAny(s.rest[:min(1, len(s.rest))], ":.=") == 0:
			_, s.rest, _ = strings.Cut(s.rest[1:], s.rest[:1]+"]")
		}
	}
	return false
}
