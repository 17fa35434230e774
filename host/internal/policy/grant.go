package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// Coverage is the effects that a remembered approval answers. Its JSON is stored
// as the data of an [sdk.Grant], which binds it to an agent and a workspace.
type Coverage struct {
	// ID is set by the store.
	ID string `json:"id,omitempty"`
	// Widened marks a grant for a program and subcommand with any arguments.
	Widened bool `json:"widened,omitempty"`
	// Covers is empty when nothing about the call can be remembered.
	Covers []Cover `json:"covers"`
}

// Cover is one effect that a [Coverage] answers.
type Cover struct {
	// Text describes it, with no control characters.
	Text string `json:"text"`
	// Digest identifies an exact effect. Unlike text, it takes any file name
	// through JSON unharmed.
	Digest string `json:"digest,omitempty"`
	// Command is what a run must start with, in place of a Digest.
	Command []string `json:"command,omitempty"`
	// Program identifies the file that Command starts, if it does so by a relative path.
	Program string `json:"program,omitempty"`
}

// String describes the grant in one line.
func (g Coverage) String() string {
	if len(g.Covers) == 0 {
		return "nothing (such a call asks each time)"
	}
	texts := make([]string, len(g.Covers))
	for i, cover := range g.Covers {
		texts[i] = cover.Text
	}
	return strings.Join(texts, "; ")
}

// WithInput ties the verdict to the call's input, and must come before
// [Verdict.Proposals] and [Verdict.WithGrants]. An effect that does not tell
// the whole story, such as an unanalyzed one, is remembered for that input
// only, and without it is not remembered at all.
func (v Verdict) WithInput(input json.RawMessage) Verdict {
	if v.Decision != Ask {
		return v
	}
	v.InputDigest = digest(v.Tool + "\x00" + canonical(input))
	return v
}

// RunningCommands says that the verdict's tool runs commands, so that what a use
// of it does depends on the input. Like [Verdict.WithInput], it comes first.
func (v Verdict) RunningCommands() Verdict {
	if v.Decision != Ask {
		return v
	}
	v.Effects = slices.Clone(v.Effects)
	for i := range v.Effects {
		v.Effects[i].toolRunsCommands = true
	}
	return v
}

// Proposals returns what could be remembered of the effects that asked: exactly
// those, and, where it is safe to offer, the same with any arguments after each
// program's subcommand.
func (v Verdict) Proposals() (exact Coverage, widened *Coverage) {
	wide := Coverage{Widened: true}
	canWiden, hasRun := true, false
	seen := map[string]bool{}
	for _, j := range v.Effects {
		if j.Effect.Kind == sdk.KindEscalation {
			return Coverage{}, nil
		}
		if j.Effect.Kind == sdk.KindUnanalyzed {
			canWiden = false
		}
		if j.Decision != Ask {
			continue
		}
		canWiden = canWiden && j.widenable()
		cover, ok := v.exactCover(j)
		if !ok || seen[cover.Digest] {
			continue
		}
		seen[cover.Digest] = true
		exact.Covers = append(exact.Covers, cover)
		if j.Effect.Kind == sdk.KindRun {
			command := Subcommand(j.Effect.Words)
			files, relative := v.programFiles(j.Effect)
			canWiden, hasRun = canWiden && command != nil && (!relative || files != nil), true
			cover = Cover{
				Text:    "run " + joinQuoted(command) + " with any arguments" + programNote(files),
				Command: command, Program: programDigest(files, relative),
			}
		}
		if !seen[cover.Text] {
			seen[cover.Text] = true
			wide.Covers = append(wide.Covers, cover)
		}
	}
	if canWiden && hasRun {
		return exact, &wide
	}
	return exact, nil
}

// WithGrants returns the verdict with each ask that a grant answers turned into
// an allow. A deny stays a deny.
func (v Verdict) WithGrants(grants []Coverage) Verdict {
	if v.Decision != Ask || len(grants) == 0 {
		return v
	}
	v.Effects = slices.Clone(v.Effects)
	for i := range v.Effects {
		j := &v.Effects[i]
		if j.Decision != Ask || j.Effect.Kind == sdk.KindEscalation {
			continue
		}
		exact, _ := v.exactCover(*j)
		program := programDigest(v.programFiles(j.Effect))
		if at := slices.IndexFunc(grants, func(g Coverage) bool { return g.answers(j, exact.Digest, program) }); at >= 0 {
			j.Decision, j.Basis, j.GrantID = Allow, BasisRemembered, grants[at].ID
			j.Rule, j.Reason, j.Why = nil, "", "remembered approval "+quote(j.GrantID)+" covers it"
		}
	}
	v.Decision = strictest(v.Effects)
	return v
}

func (g Coverage) answers(j *Judgment, digest, program string) bool {
	if g.Widened && !j.widenable() {
		return false
	}
	return slices.ContainsFunc(g.Covers, func(c Cover) bool {
		if len(c.Command) == 0 {
			return digest != "" && c.Digest == digest
		}
		words := j.Effect.Words
		return g.Widened && j.Effect.Kind == sdk.KindRun && c.Program == program && len(words) >= len(c.Command) &&
			slices.EqualFunc(words[:len(c.Command)], c.Command, func(w sdk.Word, text string) bool { return !w.Unknown && w.Text == text })
	})
}

// widenable reports whether the effect asked only for want of a rule.
func (j *Judgment) widenable() bool {
	return j.Effect.Kind != sdk.KindUnanalyzed && (j.Basis == BasisDefault || j.Basis == BasisOutside || j.Basis == BasisSandboxed)
}

func (v Verdict) exactCover(j Judgment) (Cover, bool) {
	shown := j.Effect
	shown.Path = j.Resolved
	if len(shown.Written) > 0 {
		shown.Words = shown.Written
	}
	text, id := plaintext.Clip(shown.String(), 2000), identity(j.Effect, j.Resolved)
	if j.Effect.Kind == sdk.KindUse {
		text, id = "use "+quote(v.Tool), id+v.Tool
	}
	files, relative := v.programFiles(j.Effect)
	text, id = text+programNote(files), id+programDigest(files, relative)
	if j.SpeaksForItself() && (!relative || files != nil) {
		return Cover{Text: text, Digest: digest(id)}, true
	}
	if v.InputDigest == "" {
		return Cover{}, false
	}
	return Cover{Text: text + " (in this very call only)", Digest: digest(id + v.InputDigest)}, true
}

// SpeaksForItself reports whether the effect alone says what was approved. It
// does not when the same effect could stand for other deeds in another call.
func (j Judgment) SpeaksForItself() bool {
	unknown := func(w sdk.Word) bool { return w.Unknown }
	switch e := j.Effect; e.Kind {
	case sdk.KindRun:
		return !slices.ContainsFunc(e.Words, unknown) && !slices.ContainsFunc(e.Written, unknown) && !runsItsInput(e.Words)
	case sdk.KindRead, sdk.KindWrite:
		return j.Basis != BasisTree && j.Basis != BasisUnanalyzed
	case sdk.KindUse:
		return j.Basis != BasisRule && !j.toolRunsCommands
	}
	return false
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func joinQuoted(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}
