package claudecode

import (
	"fmt"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
)

// translation is what one rule becomes. Its note says how it differs, or why there are no lines.
type translation struct {
	lines []generate.Line
	note  string
}

func newLines(kind policy.Kind, patterns ...string) []generate.Line {
	lines := make([]generate.Line, len(patterns))
	for i, text := range patterns {
		lines[i] = generate.Line{Kind: string(kind), Pattern: text}
	}
	return lines
}

func (t translation) check() error {
	for _, line := range t.lines {
		if _, err := policy.ParsePattern(policy.Kind(line.Kind), line.Pattern, ""); err != nil {
			return fmt.Errorf("it makes no valid pattern, as %w", err)
		}
	}
	return nil
}

// everything has, for each kind, the pattern that matches all of it.
var everything = map[policy.Kind]string{
	policy.KindRun: "*", policy.KindRead: "/**", policy.KindWrite: "/**", policy.KindConnect: "*", policy.KindTool: "*",
}

const coversEverything = "so this covers everything of its kind; narrow or remove it"

// translate turns a rule of the form TOOL or TOOL(SPECIFIER) into valid patterns.
func translate(rule string, decision policy.Decision, from origin) translation {
	tool, specifier, specific := strings.Cut(rule, "(")
	specifier, closed := strings.CutSuffix(specifier, ")")
	if tool == "" || specific && !closed {
		return translation{note: "it is neither TOOL nor TOOL(PATTERN)"}
	}
	specifier = strings.TrimSpace(specifier)
	if specifier == "*" {
		specifier = ""
	}
	if decision == policy.Allow {
		t := allowing(tool, specifier, from)
		if err := t.check(); err != nil {
			return translation{note: err.Error()}
		}
		return t
	}
	t := restricting(tool, specifier, decision, from)
	if err := t.check(); err != nil {
		t.note = err.Error() + ", " + coversEverything
		for i, line := range t.lines {
			t.lines[i].Pattern = everything[policy.Kind(line.Kind)]
		}
	}
	return t
}

func allowing(tool, specifier string, from origin) translation {
	switch tool {
	case "Bash":
		if specifier == "" {
			return translation{newLines(policy.KindRun, "*"), "what cannot be analyzed still gets the unanalyzed setting"}
		}
		return allowedCommand(specifier)
	case "Read":
		return allowedFiles(policy.KindRead, specifier, from)
	case "Edit":
		return allowedFiles(policy.KindWrite, specifier, from)
	case "Write", "MultiEdit", "NotebookEdit":
		return translation{note: "only an Edit rule allows a path to be changed"}
	case "Grep", "Glob", "LS":
		return translation{note: "only a Read rule allows a path to be read"}
	case "WebFetch":
		domain, ok := strings.CutPrefix(specifier, "domain:")
		if !ok || domain == "*" {
			return translation{note: "it names no domain, and would open the whole network to commands"}
		}
		return translation{newLines(policy.KindConnect, strings.TrimSpace(domain)), "commands may reach the host too"}
	}
	return translation{note: "errand has no such tool"}
}

// readingTools are errand's tools by the names of Claude Code's.
var readingTools = map[string]string{"Read": "read_file", "Grep": "search", "Glob": "find_files", "LS": "list_directory"}

func restricting(tool, specifier string, decision policy.Decision, from origin) translation {
	switch tool {
	case "Bash":
		if specifier == "" {
			return translation{lines: newLines(policy.KindTool, policy.CommandTool, "terminal_*")}
		}
		return restrictedCommand(specifier)
	case "Read", "Grep", "Glob", "LS":
		if specifier == "" {
			return translation{newLines(policy.KindTool, readingTools[tool]), "other tools and commands can still read"}
		}
		t := restrictedFiles(policy.KindRead, specifier, from)
		if decision == policy.Deny {
			// Claude Code lets no tool change a file that may not be read.
			t.lines = append(t.lines, restrictedFiles(policy.KindWrite, specifier, from).lines...)
		}
		return t
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		if specifier == "" {
			return translation{newLines(policy.KindWrite, "/**"), "covers what commands write too"}
		}
		return restrictedFiles(policy.KindWrite, specifier, from)
	case "WebFetch":
		domain, ok := strings.CutPrefix(specifier, "domain:")
		if !ok {
			domain = "*"
		}
		return translation{newLines(policy.KindConnect, strings.TrimSpace(domain)), "covers what commands connect to as well"}
	}
	return restrictedTool(tool)
}

// restrictedTool translates the name of any other tool, an MCP server, or a glob.
func restrictedTool(name string) translation {
	if strings.Contains(name, "*") && !strings.HasPrefix(name, "mcp__") {
		return translation{newLines(policy.KindTool, "*"), "errand's tools have other names, " + coversEverything}
	}
	// Claude Code knows errand's own tools by the name of their MCP server.
	if rest, ok := strings.CutPrefix(name+"__", "mcp__errand__"); ok {
		if rest == "" {
			rest = "*"
		}
		return translation{lines: newLines(policy.KindTool, strings.TrimSuffix(rest, "__"))}
	}
	if strings.HasPrefix(name, "mcp__") && strings.Count(name, "__") == 1 && !strings.HasSuffix(name, "*") {
		name += "__*"
	}
	return translation{newLines(policy.KindTool, name), "holds for every call of that tool that errand is asked about"}
}
