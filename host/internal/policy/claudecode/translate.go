package claudecode

import (
	"fmt"
	"path"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// translation is what one rule becomes. Its note says how it differs, or why
// there are no patterns.
type translation struct {
	kind     string
	patterns []string
	note     string
}

func (t translation) check() (err error) {
	for _, text := range t.patterns {
		if t.kind == "run" {
			_, err = pattern.ParseRun(text, "")
		} else {
			_, err = pattern.ParsePath(text)
		}
		if err != nil {
			return fmt.Errorf("it makes no valid pattern, as %w", err)
		}
	}
	return nil
}

func translate(rule string, restricts bool) translation {
	tool, specifier, specific := strings.Cut(rule, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	if specific && !closed {
		return translation{note: "its parenthesis is not closed"}
	}
	specifier = strings.TrimSpace(specifier)
	all := specifier == "" || specifier == "*"
	switch tool {
	case "Bash":
		switch {
		case all && restricts:
			return translation{"tool", []string{policy.CommandTool, "terminal_*"}, ""}
		case all:
			return translation{"run", []string{"*"}, "what cannot be analyzed still gets the unanalyzed setting"}
		}
		return command(specifier)
	case "Read", "Grep", "Glob", "LS":
		switch {
		case all && restricts:
			ours := map[string]string{"Read": "read_file", "Grep": "search", "Glob": "find_files", "LS": "list_directory"}
			return translation{"tool", []string{ours[tool]}, "other tools and commands can still read"}
		case all:
			return translation{"read", []string{"**"}, "imported for the workspace only"}
		}
		return files("read", specifier, restricts)
	case "Edit", "Write", "MultiEdit":
		switch {
		case all && restricts:
			return translation{"write", []string{"/**"}, "covers what commands write too"}
		case all:
			return translation{"write", []string{"**"}, "imported for the workspace only"}
		}
		return files("write", specifier, restricts)
	case "WebFetch", "WebSearch":
		return translation{note: "errand has no web tool; for commands, write run rules or use the sandbox"}
	}
	if strings.HasPrefix(tool, "mcp__") {
		return translation{note: "other MCP servers' tools do not pass through errand"}
	}
	return translation{note: "errand has no such tool"}
}

// command translates a pattern over a command's text into one over its words.
func command(text string) translation {
	if prefix, ok := strings.CutSuffix(text, ":*"); ok {
		text = prefix + " *"
	}
	words, problem := split(strings.NewReplacer(`\(`, "(", `\)`, ")").Replace(text))
	if problem != "" {
		return translation{note: problem}
	}
	var note string
	for len(words) > 0 && strings.Contains(words[0], "=") {
		words, note = words[1:], "matched without its variables"
	}
	if len(words) == 0 || note != "" && words[0] == "*" {
		return translation{note: "it names no program"}
	}
	for i, word := range words {
		parts := strings.Split(word, "*")
		for k, part := range parts {
			if part != "" || word == "" {
				parts[k] = pattern.Quote(part)
			}
		}
		words[i] = strings.Join(parts, "*")
		if len(parts) > 1 && word != "*" {
			note = "a * inside a word stays within that word"
		}
	}
	if last := words[len(words)-1]; last != "*" && strings.HasSuffix(last, "*") {
		words = append(words, "*")
	}
	return translation{"run", []string{strings.Join(words, " ")}, note}
}

// split returns the words of a simple command, or why text is not one.
func split(text string) (words []string, problem string) {
	var word strings.Builder
	var quote rune
	open, escaped := false, false
	for _, r := range text + " " {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == quote:
			quote = 0
		case quote != '\'' && (r == '$' || r == '`'):
			return nil, "a word that the shell expands cannot be matched by its text"
		case quote != 0:
			word.WriteRune(r)
		case r == '\'' || r == '"' || r == '\\':
			if open, escaped = true, r == '\\'; !escaped {
				quote = r
			}
		case strings.ContainsRune("|&;<>()\n", r):
			return nil, "errand judges each command of a list or a pipe alone, and a redirection as a read or a write"
		case r == ' ' || r == '\t':
			if open {
				words = append(words, word.String())
			}
			word.Reset()
			open = false
		default:
			word.WriteRune(r)
			open = true
		}
	}
	if open {
		return nil, "its quoting is not closed"
	}
	return words, ""
}

// files translates a pattern in the manner of .gitignore.
func files(kind, glob string, restricts bool) translation {
	var note string
	switch {
	case strings.HasPrefix(glob, "!"):
		return translation{note: "write it as an except of the rule that it narrows"}
	case strings.HasPrefix(glob, "//"):
		glob = glob[1:]
	case strings.HasPrefix(glob, "/"):
		glob, note = "."+glob, "a single / is relative in Claude Code; here it starts at the workspace"
	case !strings.Contains(strings.TrimSuffix(glob, "/"), "/") && glob != "**" && glob != "~" && glob != "~/":
		glob = "**/" + glob
	}
	if rest, ok := strings.CutPrefix(glob, "./"); ok && rest != "" && rest[0] != '~' && rest[0] != '/' && (!restricts || !strings.HasPrefix(rest, "**/")) {
		glob = rest
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	// A name that may be a folder's takes in what lies below it.
	if name := path.Base(glob); !strings.Contains(name[1:], ".") && name != ".env" && name != "**" && (restricts || !strings.Contains(name, "*")) {
		return translation{kind, []string{glob, glob + "/**"}, note}
	}
	return translation{kind, []string{glob}, note}
}
