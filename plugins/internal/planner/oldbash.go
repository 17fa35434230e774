package planner

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// intactInOldBash checks a substitution that runs from left to right for Bash 3.2,
// which macOS ships. That version finds the end by counting parentheses and
// quotes, so a ) in a here-document or a case pattern ends it early, and a lone
// quote hides its end. The check holds on every system, since `bash -c` may
// start any version. It reports whether the substitution's value is the same there.
func (p *planner) intactInOldBash(left, right syntax.Pos, quoted bool, s *state) bool {
	source := p.shell.source
	start, end := int(left.Offset())+len("$("), int(right.Offset())
	if start > end || end >= len(source) || p.overLimit() {
		return false
	}
	intact := true
	// Whether # starts a comment there depends on the patch level and on the quotes around it.
	for _, comments := range [...]bool{false, true} {
		scanner := pairScanner{text: source, at: start, comments: comments}
		closed := scanner.skipPast(')', 0)
		p.spend((scanner.at - start) / 256)
		found := scanner.at - 1
		switch {
		case scanner.tooDeep:
		case !closed, found == end:
			// Without an end it is a syntax error, and nothing of it runs.
			continue
		case found < end && quoted && !strings.ContainsAny(source[found:end], "\"$`"):
			// The rest is plain text inside the same double quotes.
			intact = false
			continue
		}
		p.unanalyzed("Bash 3.2 may end %s at another ) and run what follows; pair the parentheses and quotes in it", source[start-len("$("):end+1])
		p.scanForCommands(source[min(found, end):max(found, end)], s.dir())
		return false
	}
	return intact
}

// pairScanner finds the end of a bracket or a quote as Bash 3.2 does, with no regard to grammar.
type pairScanner struct {
	text     string
	at       int
	comments bool
	tooDeep  bool
}

// skipPast moves past the character that closes what has just been opened, and reports whether there is one.
func (s *pairScanner) skipPast(closer byte, depth int) bool {
	if depth > maxDepth {
		s.tooDeep = true
		return false
	}
	for s.at < len(s.text) {
		c, previous := s.text[s.at], s.text[s.at-1]
		s.at++
		switch {
		case c == closer:
			return true
		case closer == '\'':
		case c == '\\':
			s.at++
		case closer == '`':
		case c == '#' && closer == ')' && s.comments && strings.IndexByte(" \t\n", previous) >= 0:
			s.skipLine()
		default:
			if !s.skipNested(c, closer, depth) {
				return false
			}
		}
	}
	return false
}

// skipNested moves past whatever c opens, and reports whether that has an end.
func (s *pairScanner) skipNested(c, closer byte, depth int) bool {
	rest := s.text[s.at:]
	switch {
	case c == '`', c == '"', c == '\'' && closer != '"':
		return s.skipPast(c, depth+1)
	case c == '(' && closer == ')':
		return s.skipPast(')', depth+1)
	case c != '$':
	case strings.HasPrefix(rest, "'") && closer != '"':
		return s.skipEscapedQuote()
	case strings.HasPrefix(rest, "(") && closer != ')':
		s.at++
		return s.skipPast(')', depth+1)
	case strings.HasPrefix(rest, "{") && closer != ')':
		s.at++
		return s.skipPast('}', depth+1)
	}
	return true
}

// skipEscapedQuote moves past the quotes of $'...', in which a backslash escapes.
func (s *pairScanner) skipEscapedQuote() bool {
	for s.at++; s.at < len(s.text); s.at++ {
		switch s.text[s.at] {
		case '\\':
			s.at++
		case '\'':
			s.at++
			return true
		}
	}
	return false
}

func (s *pairScanner) skipLine() {
	for s.at < len(s.text) && s.text[s.at] != '\n' {
		s.at++
	}
}
