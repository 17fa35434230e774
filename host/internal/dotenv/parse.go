package dotenv

import (
	"regexp"
	"strings"
)

// assignment matches the start of a variable's line, also if that is commented out.
var assignment = regexp.MustCompile(`(?m)^[ \t#]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*[=:][ \t]*`)

var escapes = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, `$`)

// parse gives each value both as it is written and as a program would get it,
// since either may be printed. Dotenv libraries give only the second, and give
// up on the whole file at a line that they do not understand.
func parse(text string) []string {
	var variables []string
	for _, match := range assignment.FindAllStringSubmatchIndex(text, -1) {
		name, rest := text[match[2]:match[3]], text[match[1]:]
		written := valueAt(rest)
		variables = append(variables, name+"="+written)
		unescaped := escapes.Replace(written)
		if strings.HasPrefix(rest, `"`) && unescaped != written {
			variables = append(variables, name+"="+unescaped)
		}
		// Node's readers start a comment at any # outside quotes, and a shell only after a space.
		beforeHash, _, hasHash := strings.Cut(written, "#")
		if hasHash && strings.HasPrefix(rest, written) {
			variables = append(variables, name+"="+beforeHash)
		}
	}
	return variables
}

// valueAt returns the value that text starts with: what is in quotes, or else the
// line up to a comment.
func valueAt(text string) string {
	const quotes = "\"'`"
	if text != "" && strings.Contains(quotes, text[:1]) {
		for i := 1; i < len(text); i++ {
			if text[i] == text[0] {
				return text[1:i]
			}
			if text[i] == '\\' && text[0] == '"' {
				i++
			}
		}
	}
	line, _, _ := strings.Cut(text, "\n")
	line, _, _ = strings.Cut(line, " #")
	line, _, _ = strings.Cut(line, "\t#")
	return strings.Trim(line, " \t"+quotes)
}
