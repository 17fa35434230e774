// Package claudecode translates the permissions of Claude Code's settings.json
// into a policy. Where a rule has no exact equivalent, the result is stricter:
// an allow rule is narrowed or left out, and a deny or ask rule is widened.
package claudecode

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
)

const preface = `# Imported from Claude Code. errand judges what a call does, whatever the tool:
# a read or write rule binds commands too, and an allowed command still needs
# its reads and writes allowed.
policy {
  # To run read-only commands unasked, as Claude Code does:
  # presets = ["inspect"]
`

// guardedPaths are those that Claude Code asks before writing, whatever allows it.
var guardedPaths = []string{
	"**/{.git,.config/git,.claude,.vscode,.idea,.husky,.cargo,.devcontainer,.yarn,.mvn}/**",
	"**/{.mcp.json,.claude.json,.gitconfig,.gitmodules,.ripgreprc,.devcontainer.json,pyrightconfig.json}",
	"**/{.profile,.envrc,.bashrc,.bash_*,.zshrc,.zshenv,.zprofile,.zlogin,.zlogout}",
	"**/{.npmrc,.yarnrc*,.pnp.*,.pnpmfile.cjs,{,.}bunfig.toml,.bazel*,{gradle,maven}-wrapper.properties}",
	"**/{.pre-commit-config.yaml,{,.}lefthook.{yml,yaml}}",
}

// settings is what is imported of a settings file.
type settings struct {
	allow, ask, deny []string
	defaultMode      string
	directories      []string
	// dropped names the file's other keys.
	dropped []string
}

// Import returns a policy block for the text of a settings file. path is where
// the file is, or "" if that is not known. Comments in the result name each rule
// that has no exact equivalent and each key that is left out.
func Import(text []byte, path, home string) (string, error) {
	s, err := parse(text)
	if err != nil {
		return "", err
	}
	im := importer{origin: originOf(path, home)}
	im.out.WriteString(preface)
	for _, key := range s.dropped {
		im.comment("Not imported: the key %s.", key)
	}
	asking := policy.Ask
	switch s.defaultMode {
	case "", "default", "manual":
	case "acceptEdits":
		im.comment("defaultMode acceptEdits is imported as a write rule for the workspace.")
		s.allow = append(s.allow, "Edit(./**)")
	case "dontAsk":
		im.comment("defaultMode dontAsk denies whatever would ask.")
		im.out.WriteString("  default = \"deny\"\n")
		asking = policy.Deny
	case "plan":
		im.withoutWrites = "defaultMode plan allows no edit"
	default:
		im.comment("Not imported: defaultMode %s. See the settings default, outside_workspace and unanalyzed.", s.defaultMode)
	}

	allowed := append(im.lines(policy.Allow, s.allow), im.directoryLines(s.directories)...)
	im.rule(policy.Allow, "allow", allowed)
	if slices.ContainsFunc(allowed, func(line generate.Line) bool { return line.Kind == string(policy.KindWrite) }) {
		im.rule(asking, "guarded files", newLines(policy.KindWrite, guardedPaths...))
	}
	im.rule(asking, "ask", im.lines(policy.Ask, s.ask))
	im.rule(policy.Deny, "deny", im.lines(policy.Deny, s.deny))
	return im.out.String() + "}\n", nil
}

// parse goes by way of maps, which keep unknown keys and, as Claude Code does, tell "allow" from "Allow".
func parse(text []byte) (settings, error) {
	var s settings
	var top, permissions map[string]json.RawMessage
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err == nil {
		err = json.Unmarshal(text, &top)
	}
	if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
		return s, fmt.Errorf("it is not valid JSON: %w", err)
	}
	if json.Unmarshal(top["permissions"], &permissions) != nil || permissions == nil {
		return s, errors.New(`it has no "permissions" object; that is usually in .claude/settings.json or .claude/settings.local.json`)
	}
	delete(top, "permissions")
	s.dropped = slices.Sorted(maps.Keys(top))
	fields := map[string]any{"allow": &s.allow, "ask": &s.ask, "deny": &s.deny, "defaultMode": &s.defaultMode, "additionalDirectories": &s.directories}
	for _, key := range slices.Sorted(maps.Keys(permissions)) {
		field, known := fields[key]
		if !known {
			s.dropped = append(s.dropped, "permissions."+key)
		} else if json.Unmarshal(permissions[key], field) != nil {
			return s, fmt.Errorf("it is not a settings file of Claude Code: permissions.%s has the wrong type; allow, ask and deny are lists of strings", key)
		}
	}
	return s, nil
}

// origin is where a path rule with one leading slash starts.
type origin struct {
	// dir is absolute, or "" if it is not known.
	dir string
	// project says that dir is the top of a project, for which the workspace stands.
	project bool
}

func originOf(path, home string) origin {
	if path == "" {
		return origin{}
	}
	dir := filepath.Dir(path)
	if filepath.Base(dir) == ".claude" && filepath.Dir(dir) != filepath.Clean(home) {
		return origin{dir: filepath.Dir(dir), project: true}
	}
	return origin{dir: dir}
}

type importer struct {
	origin origin
	// withoutWrites, if set, says why no write is to be allowed.
	withoutWrites string
	out           strings.Builder
}

func (im *importer) comment(format string, args ...any) {
	im.out.WriteString("  " + generate.Comment(fmt.Sprintf(format, args...)))
}

func (im *importer) rule(decision policy.Decision, name string, lines []generate.Line) {
	if len(lines) > 0 {
		im.out.WriteString("\n" + generate.Rule{Decision: decision, Name: "claude-code " + name, Lines: lines}.HCL())
	}
}

// lines translates one list of rules, and writes a comment for each that it leaves out.
func (im *importer) lines(decision policy.Decision, rules []string) []generate.Line {
	// Dropping only the negation from a list of allowed paths would allow more than the list does.
	negated := map[string]bool{}
	for _, rule := range rules {
		if tool, _, ok := strings.Cut(strings.TrimSpace(rule), "(!"); ok && decision == policy.Allow {
			negated[tool] = true
		}
	}
	var lines []generate.Line
	seen := map[generate.Line]bool{}
	for _, rule := range rules {
		rule = strings.TrimSpace(rule)
		tool, _, _ := strings.Cut(rule, "(")
		t := translate(rule, decision, im.origin)
		switch {
		case negated[tool]:
			t = translation{note: "another " + tool + " rule narrows it with !; write the two as one rule with an except list"}
		case im.withoutWrites != "" && decision == policy.Allow && tool == "Edit":
			t = translation{note: im.withoutWrites}
		}
		if len(t.lines) == 0 {
			im.comment("Not imported: %s %s: %s.", decision, rule, t.note)
		}
		for i, line := range t.lines {
			if i == 0 && t.note != "" {
				line.Comment = rule + ": " + t.note + "."
			}
			if !seen[line] {
				seen[line] = true
				lines = append(lines, line)
			}
		}
	}
	return lines
}

func (im *importer) directoryLines(dirs []string) []generate.Line {
	var lines []generate.Line
	for _, dir := range dirs {
		t := translation{lines: newLines(policy.KindRead, below(dir, "**"))}
		if dir == "" || t.check() != nil {
			im.comment("Not imported: the additional directory %q, which is not a path.", dir)
			continue
		}
		lines = append(lines, t.lines...)
	}
	return lines
}
