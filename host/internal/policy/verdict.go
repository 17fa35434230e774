package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// Decision is the answer for an effect or for a call.
type Decision string

// The decisions, from the mildest to the strictest.
const (
	Allow Decision = "allow"
	Ask   Decision = "ask"
	Deny  Decision = "deny"
)

// rank orders decisions by strictness. Whatever is not a decision counts as Deny.
func (d Decision) rank() int {
	switch d {
	case Allow:
		return 0
	case Ask:
		return 1
	}
	return 2
}

func (d Decision) stricterThan(other Decision) bool { return d.rank() > other.rank() }

// Basis is what a [Judgment] rests on.
type Basis string

// The bases of a judgment. Four are named for the setting that decided.
const (
	BasisDefault    Basis = "default"
	BasisOutside    Basis = "outside_workspace"
	BasisUnanalyzed Basis = "unanalyzed"
	BasisSandboxed  Basis = "sandboxed"
	// BasisRule is a rule that matches.
	BasisRule Basis = "rule"
	// BasisWorkspace is a read inside the workspace.
	BasisWorkspace Basis = "workspace"
	// BasisHarmless is an effect that needs no rule.
	BasisHarmless Basis = "harmless"
	// BasisTree is what a tree holds, or may hold.
	BasisTree Basis = "tree"
	// BasisProtected is the protection of errand's own files.
	BasisProtected Basis = "protected"
	// BasisEscalation is a request to leave the sandbox.
	BasisEscalation Basis = "escalation"
	// BasisSandbox is what the sandbox permits or refuses in any case.
	BasisSandbox Basis = "sandbox"
	// BasisInvalid is an effect that cannot be judged.
	BasisInvalid Basis = "invalid"
	// BasisRemembered is a remembered approval.
	BasisRemembered Basis = "remembered"
)

// Rule says where a rule is written.
type Rule struct {
	Name string `json:"name"`
	File string `json:"file"`
	Line int    `json:"line"`
}

// String gives the rule's name, file and line.
func (r Rule) String() string { return fmt.Sprintf("%q (%s:%d)", r.Name, r.File, r.Line) }

// Judgment is the answer for one effect.
type Judgment struct {
	Effect sdk.Effect `json:"effect"`
	// Resolved is the path of a read or write with its links followed.
	Resolved string   `json:"resolved,omitempty"`
	Decision Decision `json:"decision"`
	Basis    Basis    `json:"basis"`
	// Rule is the rule behind the decision, if there is one. It must not be changed.
	Rule *Rule `json:"rule,omitempty"`
	// Why is errand's explanation: one clause, with no control characters.
	Why string `json:"why"`
	// Reason is the rule's own `reason`.
	Reason string `json:"reason,omitempty"`
	// GrantID names the remembered approval that turned an ask into an allow.
	GrantID string `json:"grant_id,omitempty"`

	// toolRunsCommands is set by [Verdict.RunningCommands].
	toolRunsCommands bool
}

// Subject describes the effect in one line, and where a link leads.
func (j Judgment) Subject() string {
	if j.Effect.Kind == sdk.KindUse {
		return "use this tool"
	}
	if j.Resolved == "" || j.Resolved == j.Effect.Path {
		return j.Effect.String()
	}
	resolved := j.Effect
	resolved.Path = j.Resolved
	return resolved.String() + ", named as " + quote(j.Effect.Path)
}

// Verdict is the answer for a call: the strictest among its effects.
type Verdict struct {
	Decision Decision   `json:"decision"`
	Effects  []Judgment `json:"effects"`
	Tool     string     `json:"tool"`
	// InputDigest identifies the call's input. See [Verdict.WithInput].
	InputDigest string `json:"input_digest,omitempty"`

	// variables are the plan's, with which the user's tools are asked for their registries.
	variables []string
}

func strictest(judgments []Judgment) Decision {
	decision := Allow
	for i := range judgments {
		if judgments[i].Decision.stricterThan(decision) {
			decision = judgments[i].Decision
		}
	}
	return decision
}

// Decisive returns the judgment that best explains the verdict: among the
// strictest, a remembered approval, else a rule, else a setting.
func (v Verdict) Decisive() Judgment {
	best := Judgment{Decision: v.Decision, Basis: BasisHarmless, Why: "the call has no effect"}
	bestWeight := -1
	for i := range v.Effects {
		j := &v.Effects[i]
		if j.Decision == v.Decision && j.weight() > bestWeight {
			best, bestWeight = *j, j.weight()
		}
	}
	return best
}

func (j *Judgment) weight() int {
	switch {
	case j.GrantID != "":
		return 3
	case j.Rule != nil:
		return 2
	case j.Basis != BasisHarmless && j.Basis != BasisWorkspace:
		return 1
	}
	return 0
}

// Message tells a model which parts of its call were refused or need approval,
// and why.
func (v Verdict) Message() string {
	const maxParts, maxSubject = 5, 300
	if v.Decision == Allow {
		return "Allowed by policy."
	}
	var parts []string
	seen := map[string]bool{}
	more := 0
	advice := ""
	for _, j := range v.Effects {
		if j.Decision != v.Decision {
			continue
		}
		if !j.hasOwnAdvice() {
			advice = " Do without what was denied, or ask the operator."
		}
		if len(parts) == maxParts {
			more++
			continue
		}
		part := "`" + plaintext.Clip(j.Subject(), maxSubject) + "`: " + j.Why + "."
		if j.Reason != "" && !seen[j.Reason] {
			seen[j.Reason] = true
			part += " " + strings.TrimSpace(j.Reason)
		}
		if !seen[part] {
			seen[part] = true
			parts = append(parts, part)
		}
	}
	if more > 0 {
		parts = append(parts, fmt.Sprintf("And %d more.", more))
	}
	if v.Decision == Ask {
		return "The policy asks for approval of " + strings.Join(parts, " Also ")
	}
	return "The policy denies " + strings.Join(parts, " Also ") + " No part of the call ran." + advice
}

// hasOwnAdvice reports whether a denial comes with the operator's reason or the
// sandbox's way out, which general advice would repeat or contradict.
func (j *Judgment) hasOwnAdvice() bool {
	return j.Reason != "" || j.Basis == BasisSandbox && j.Effect.Kind == sdk.KindWrite
}

// Fingerprint identifies the effects and where their paths lead. An approval
// holds only while it stays the same.
func (v Verdict) Fingerprint() string {
	hash := sha256.New()
	for _, j := range v.Effects {
		_, _ = io.WriteString(hash, identity(j.Effect, j.Resolved)+strconv.Quote(j.Effect.Path)+"\n")
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// identity is the same for two effects only if they do the same thing.
// Remembered approvals store its digest, so its form must stay as it is.
func identity(e sdk.Effect, resolved string) string {
	b := []byte(e.Kind)
	for _, words := range [][]sdk.Word{e.Words, e.Written} {
		b = append(b, '|')
		for _, word := range words {
			b = strconv.AppendQuote(b, word.Text)
			if word.Unknown {
				b = append(b, '?')
			}
		}
	}
	b = strconv.AppendQuote(b, resolved)
	b = strconv.AppendQuote(b, e.Reason)
	if e.Kind == sdk.KindConnect {
		b = strconv.AppendQuote(b, e.Host)
	}
	for _, flag := range []bool{e.Harmless, e.Tree, e.Possible, e.NoFollow, e.SkipHidden, e.FollowLinks} {
		b = strconv.AppendBool(b, flag)
	}
	return string(b)
}

// quote makes text from a call safe to put in a sentence.
func quote(text string) string { return sdk.Word{Text: text}.String() }
