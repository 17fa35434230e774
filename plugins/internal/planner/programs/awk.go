package programs

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func planAwk(c *call) {
	scripts, files := c.scriptsAndFiles(c.operands)
	for _, script := range scripts {
		if script.Unknown {
			c.unanalyzed("the program %s is not known", script.Text)
		} else if !awkIsFilter(script.Text) {
			c.unanalyzed("its program may run commands or open files")
			c.awkCommands(script.Text)
		}
	}
	for _, file := range files {
		if name, _, ok := strings.Cut(file.Start(), "="); !ok || !syntax.ValidName(name) {
			c.apply(roleRead, file)
		}
	}
}

// awkCommands plans the command of the first system("...").
func (c *call) awkCommands(program string) {
	if _, rest, ok := strings.Cut(program, `system("`); ok {
		command, _, _ := strings.Cut(rest, `"`)
		c.apply(roleShell, Known(command))
	}
}

// awkIsFilter reports whether a program surely reads only its input and writes
// only its output. Awk cannot be tokenized without being parsed, so a word
// counts wherever it stands, in a string too.
func awkIsFilter(program string) bool {
	const maxPrints, maxLength = 256, 32 << 10
	if len(program) > maxLength {
		return false
	}
	program = strings.ReplaceAll(program, "\\\n", "")
	for _, word := range [...]string{"system", "ARGV", "SYMTAB", "@load", "@include", "@namespace", "extension"} {
		if strings.Contains(program, word) {
			return false
		}
	}
	if strings.Contains(program, "getline") && strings.ContainsAny(program, "<|") || callsIndirectly(program) {
		return false
	}
	for prints := 0; ; prints++ {
		_, rest, found := strings.Cut(program, "print")
		if !found {
			return true
		}
		program = rest
		if prints > maxPrints || redirects(program) {
			return false
		}
	}
}

// callsIndirectly finds gawk's @name(...), which can call system by a computed name.
func callsIndirectly(program string) bool {
	for _, rest := range strings.Split(program, "@")[1:] {
		after := strings.TrimLeftFunc(rest, func(r rune) bool { return r == ' ' || r == ':' || syntax.ValidName("a"+string(r)) })
		if len(after) < len(rest) && strings.HasPrefix(after, "(") {
			return true
		}
	}
	return false
}

// redirects reports whether the print statement that continues with text may
// send its output to a file or a command.
func redirects(text string) bool {
	depth, last := 0, byte('t')
	for i := 0; i < len(text); i++ {
		b := text[i]
		switch b {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '/', '#':
			// A regular expression or a comment could hide a quote or a semicolon.
			return strings.ContainsAny(text[i:], ">|")
		case '>', '|':
			if depth <= 0 {
				return true
			}
		case ';', '}':
			return false
		case '\n':
			if depth <= 0 && !strings.ContainsRune(",&|?:", rune(last)) {
				return false
			}
		}
		if b != ' ' && b != '\t' && b != '\n' {
			last = b
		}
	}
	return false
}
