package ripgrep

import (
	"path/filepath"
	"strings"
)

// problem is a file or folder that rg had trouble with, and went past.
type problem struct {
	file       string // below the searched folder, or absolute
	reason     string
	ignoreFile bool
}

// parseProblems reads rg's stderr. fatal is what it says before it names any
// file, which is why it would not search at all.
func parseProblems(stderr string) (problems []problem, fatal string) {
	messages := []string{""}
	for line := range strings.Lines(stderr) {
		// rg 14 added the prefix.
		line = strings.TrimPrefix(line, "rg: ")
		// A pattern that rg quotes is indented, so it is never taken for a path.
		if strings.HasPrefix(line, here) || filepath.IsAbs(line) {
			messages = append(messages, line)
		} else if last := &messages[len(messages)-1]; len(*last) < readBuffer {
			*last += line
		}
	}
	for _, message := range messages[1:] {
		if p, ok := parseProblem(strings.TrimSpace(message)); ok {
			problems = append(problems, p)
		}
	}
	return problems, strings.TrimSpace(messages[0])
}

// parseProblem gives up on a message of unknown form, since the policy could
// not be asked whether the caller may see it.
func parseProblem(message string) (p problem, ok bool) {
	for _, name := range []string{".gitignore", ".ignore", ".rgignore", "exclude"} {
		file, rest, found := strings.Cut(message, string(filepath.Separator)+name+": line ")
		if number, _, _ := strings.Cut(rest, ":"); found && number != "" && len(number) < 10 && strings.Trim(number, "0123456789") == "" {
			// The rest quotes the file, and may run on into news of others.
			p = problem{file: file + string(filepath.Separator) + name, reason: "line " + number + " is not a valid pattern", ignoreFile: true}
			return p.relative(), true
		}
	}
	end := strings.LastIndex(message, ": ")
	if end < 0 {
		return p, false
	}
	reason, _, found := strings.Cut(message[end+2:], " (os error ")
	file, _, _ := strings.Cut(message[:end], ": IO error for operation on ")
	return problem{file: file, reason: printable(reason)}.relative(), found
}

func (p problem) relative() problem {
	p.file = strings.TrimPrefix(p.file, here)
	return p
}
