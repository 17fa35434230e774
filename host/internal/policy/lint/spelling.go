package lint

import (
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
)

// misspelled says which common mistake a pattern makes, or returns "".
func misspelled(p policy.Pattern, decision policy.Decision) string {
	switch p.Kind {
	case policy.KindRun:
		return misspelledRun(p.Text, decision)
	case policy.KindTool:
		return misspelledTool(p.Text, decision)
	case policy.KindRead, policy.KindWrite:
		return misspelledPath(p.Text)
	}
	return ""
}

func misspelledTool(text string, decision policy.Decision) string {
	judgedByEffects := []string{"local_exec", "read_file", "write_file", "edit_file", "apply_patch", "list_directory", "search", "find_files"}
	switch {
	case strings.ContainsAny(text, " ()/"):
		return "can never match: a tool's name has no spaces, slashes or parentheses"
	case decision == policy.Allow && slices.Contains(judgedByEffects, text):
		return "can never match: that tool's calls are judged by what they do; allow them with run, read or write"
	}
	return ""
}

func misspelledPath(text string) string {
	switch {
	case strings.HasPrefix(text, "$"):
		return "can never match: variables are not expanded; start with ~/ for the home folder"
	case strings.HasPrefix(text, "~") && strings.Contains(text, "/") && !strings.HasPrefix(text, "~/"):
		return "can never match: only ~/ stands for a home folder"
	case strings.HasPrefix(text, "!"):
		return "can never match: ! does not negate; use except"
	}
	return ""
}

func misspelledRun(text string, decision policy.Decision) string {
	words := strings.Fields(text)
	if strings.ContainsAny(text, `'"\`) {
		words = words[:1] // the rest may be inside quotes
	}
	operator := func(word string) bool {
		return slices.Contains([]string{"&&", "||", "|", "&", ">", ">>", "<", "2>", "2>&1"}, word) || len(word) > 1 && strings.HasSuffix(word, ";")
	}
	name, _, assigns := strings.Cut(words[0], "=")
	switch {
	case slices.ContainsFunc(words, operator):
		return "can never match: each command of a list or a pipe is judged alone, and a redirection is a read or a write"
	case assigns && !strings.ContainsAny(name, "/*"):
		return "can never match: a command is matched without the variables before it"
	case slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "$") }):
		return "can never match what the variable stands for: variables are not expanded; write ~ for the home folder, or *"
	case decision == policy.Allow && len(words) > 2 && slices.Contains([]string{"timeout", "time", "nice", "stdbuf"}, words[0]):
		return "allows only the wrapper, which needs no rule; write the command inside it alone"
	case strings.HasSuffix(text, ":*") && len(words) <= 2:
		return `can never match the command with arguments: for any arguments, end with a space and a *`
	}
	return ""
}
