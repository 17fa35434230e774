// Package claudecode translates the permissions of Claude Code's settings.json
// into a policy.
package claudecode

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/generate"
	"github.com/errand/errand/host/internal/policy/pattern"
)

type permissions struct {
	Allow, Ask, Deny      []string
	DefaultMode           string
	AdditionalDirectories []string
}

const preface = `# Imported from Claude Code. errand judges what a call does, whatever the tool:
# a read or write rule binds commands too, and an allowed command still needs
# its reads and writes allowed.
policy {
  # To run read-only commands unasked, as Claude Code does:
  # presets = ["inspect"]
`

// Import returns a policy block for the text of a settings file. Each rule that
// has no exact equivalent gets a comment.
func Import(settings []byte) (string, error) {
	settings, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), settings)
	var file struct{ Permissions *permissions }
	if err == nil {
		err = json.Unmarshal(settings, &file)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return "", fmt.Errorf("it is not a settings file of Claude Code: the %s before byte %d is out of place; allow, ask and deny are lists of strings", wrong.Value, wrong.Offset)
	}
	if err != nil {
		return "", fmt.Errorf("it is not valid JSON: %w", err)
	}
	if file.Permissions == nil {
		return "", errors.New(`it has no "permissions"; they are usually in .claude/settings.json or .claude/settings.local.json`)
	}
	p := file.Permissions
	out := preface
	switch p.DefaultMode {
	case "", "default", "manual":
	case "acceptEdits":
		out += "\n  " + generate.Comment("defaultMode acceptEdits is imported as a write rule for the workspace.")
		p.Allow = append(p.Allow, "Edit(./**)")
	case "dontAsk":
		out += "\n  " + generate.Comment("defaultMode dontAsk") + "  default = \"deny\"\n"
	default:
		out += "\n  " + generate.Comment("Not imported: defaultMode "+p.DefaultMode+". See the settings default, outside_workspace and unanalyzed.")
	}
	for _, dir := range p.AdditionalDirectories {
		if strings.HasPrefix(dir, "/") {
			dir = "/" + dir
		}
		if dir != "" {
			p.Allow = append(p.Allow, "Read("+strings.TrimSuffix(pattern.Escape(dir), "/")+"/**)")
		}
	}
	return out + block(policy.Allow, p.Allow) + block(policy.Ask, p.Ask) + block(policy.Deny, p.Deny) + "}\n", nil
}

func block(decision policy.Decision, rules []string) string {
	proposal := generate.Rule{Decision: decision, Name: "claude-code " + string(decision)}
	var out strings.Builder
	for _, rule := range rules {
		t := translate(strings.TrimSpace(rule), decision != policy.Allow)
		if err := t.check(); err != nil {
			t = translation{note: err.Error()}
		}
		if len(t.patterns) == 0 {
			out.WriteString("  " + generate.Comment(fmt.Sprintf("Not imported: %s %s: %s.", decision, rule, t.note)))
		}
		for i, text := range t.patterns {
			line := generate.Line{Kind: t.kind, Pattern: text}
			if i == 0 && t.note != "" {
				line.Comment = rule + ": " + t.note + "."
			}
			if !slices.Contains(proposal.Lines, line) {
				proposal.Lines = append(proposal.Lines, line)
			}
		}
	}
	if len(proposal.Lines) > 0 {
		out.WriteString(proposal.HCL())
	}
	if out.Len() == 0 {
		return ""
	}
	return "\n" + out.String()
}
