package policy

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/host/internal/policy/pattern"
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

// Cover is one effect that a [Coverage] answers. One of Digest, Command and Host is set.
type Cover struct {
	// Text describes it, with no control characters.
	Text string `json:"text"`
	// Digest identifies an exact effect. Unlike text, it takes any file name
	// through JSON unharmed.
	Digest string `json:"digest,omitempty"`
	// Command is what a run must start with.
	Command []string `json:"command,omitempty"`
	// Program identifies the file that Command starts, if it does so by a relative path.
	Program string `json:"program,omitempty"`
	// Host is where a connection may go, as HOST or HOST:PORT.
	Host string `json:"host,omitempty"`
}

// String describes the coverage in one line.
func (c Coverage) String() string {
	if len(c.Covers) == 0 {
		return "nothing (such a call asks each time)"
	}
	texts := make([]string, len(c.Covers))
	for i, cover := range c.Covers {
		texts[i] = cover.Text
	}
	return strings.Join(texts, "; ")
}

// WithInput ties the verdict to the call's input, and must come before
// [Verdict.Proposals] and [Verdict.WithGrants]. An effect that is not
// [Judgment.SelfContained] is remembered for that input only, and without it is
// not remembered at all.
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
	seenExact, seenWide := map[string]bool{}, map[string]bool{}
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
		if !ok || seenExact[cover.Digest+cover.Host] {
			continue
		}
		seenExact[cover.Digest+cover.Host] = true
		exact.Covers = append(exact.Covers, cover)
		if j.Effect.Kind == sdk.KindRun {
			cover, ok = v.widenedCover(j.Effect)
			canWiden, hasRun = canWiden && ok, true
		}
		if !seenWide[cover.Text] {
			seenWide[cover.Text] = true
			wide.Covers = append(wide.Covers, cover)
		}
	}
	if canWiden && hasRun {
		return exact, &wide
	}
	return exact, nil
}

// WithGrants returns the verdict with each ask that a remembered approval
// answers turned into an allow. A deny stays a deny.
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
		answers := v.answeredBy(*j)
		at := slices.IndexFunc(grants, func(c Coverage) bool {
			return (!c.Widened || j.widenable()) && slices.ContainsFunc(c.Covers, answers)
		})
		if at >= 0 {
			j.Decision, j.Basis, j.GrantID = Allow, BasisRemembered, grants[at].ID
			j.Rule, j.Reason, j.Why = nil, "", "remembered approval "+quote(j.GrantID)+" covers it"
		}
	}
	v.Decision = strictest(v.Effects)
	return v
}

// answeredBy returns a test of whether a cover answers an effect.
func (v Verdict) answeredBy(j Judgment) func(Cover) bool {
	exact, _ := v.exactCover(j)
	// An approval may also be stored with its free text spelled out, as the first release stored all.
	literal, _ := v.exactCover(withoutFreeTextMarks(j))
	program := programDigest(v.programFiles(j.Effect))
	return func(c Cover) bool {
		switch {
		case c.Host != "":
			approved, err := pattern.ParseEndpoint(c.Host)
			wanted, _ := pattern.ParseEndpoint(exact.Host)
			return err == nil && approved.Includes(wanted)
		case len(c.Command) > 0:
			return j.Effect.Kind == sdk.KindRun && c.Program == program && slices.Equal(knownWords(j.Effect.Words, len(c.Command)), c.Command)
		}
		return c.Digest != "" && (c.Digest == exact.Digest || c.Digest == literal.Digest)
	}
}

// widenable reports whether the effect asked only because no rule covers it.
func (j *Judgment) widenable() bool {
	return j.Effect.Kind != sdk.KindUnanalyzed && (j.Basis == BasisDefault || j.Basis == BasisOutside || j.Basis == BasisSandboxed)
}

// Command returns the words that name the command of a run, such as git and
// commit. It returns nil unless the plugin says that those are safe to allow
// with any arguments.
func Command(run sdk.Effect) []string { return knownWords(run.Words, run.CommandWords) }

// knownWords returns the first n words, or nil unless each is known and can be stored as JSON.
func knownWords(words []sdk.Word, n int) []string {
	if n <= 0 || n > len(words) {
		return nil
	}
	texts := make([]string, n)
	for i, word := range words[:n] {
		if word.Unknown || !utf8.ValidString(word.Text) {
			return nil
		}
		texts[i] = word.Text
	}
	return texts
}

// widenedCover covers a run's command with any arguments, and reports whether that is safe.
func (v Verdict) widenedCover(run sdk.Effect) (Cover, bool) {
	command := Command(run)
	files, relative := v.programFiles(run)
	cover := Cover{
		Text:    "run " + joinQuoted(command) + " with any arguments" + programNote(files),
		Command: command,
		Program: programDigest(files, relative),
	}
	return cover, command != nil && (!relative || files != nil)
}

// exactCover covers one effect, with any free text, and reports whether it can be remembered.
func (v Verdict) exactCover(j Judgment) (Cover, bool) {
	if j.Effect.Kind == sdk.KindConnect {
		endpoint, err := pattern.ParseEndpoint(j.Effect.Host)
		return Cover{Text: "connect " + endpoint.String(), Host: endpoint.String()}, err == nil
	}
	files, relative := v.programFiles(j.Effect)
	selfContained := j.SelfContained() && (!relative || files != nil)
	if !selfContained && v.InputDigest == "" {
		return Cover{}, false
	}
	e := j.Effect
	var ruleName string
	if selfContained && slices.ContainsFunc(e.Words, isFreeText) {
		e.Words, e.Written = blankFreeText(e.Words), blankFreeText(e.Written)
		// An ask rule may be about the text, so approving other text must not answer it.
		if j.Rule != nil {
			ruleName = strconv.Quote(j.Rule.Name)
		}
	}
	id := identity(e, j.Resolved) + ruleName
	e.Path = j.Resolved
	if len(e.Written) > 0 {
		e.Words = e.Written
	}
	text := plaintext.Clip(e.String(), 2000)
	if e.Kind == sdk.KindUse {
		text, id = "use "+quote(v.Tool), id+v.Tool
	}
	text, id = text+programNote(files), id+programDigest(files, relative)
	if !selfContained {
		text, id = text+" (in this very call only)", id+v.InputDigest
	}
	return Cover{Text: text, Digest: digest(id)}, true
}

// SelfContained reports whether the effect alone says what was approved. It does
// not if, in another call, the same effect could do something else.
func (j Judgment) SelfContained() bool {
	e := j.Effect
	switch e.Kind {
	case sdk.KindRun:
		unknown := func(w sdk.Word) bool { return w.Unknown && !isFreeText(w) }
		return !e.RunsInput && !slices.ContainsFunc(e.Words, unknown) && !slices.ContainsFunc(e.Written, unknown)
	case sdk.KindRead, sdk.KindWrite:
		return j.Basis != BasisTree && j.Basis != BasisUnanalyzed
	case sdk.KindConnect:
		return true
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
