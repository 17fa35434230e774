package policy

import (
	"strings"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// maxLauncherWords is how far into a run's words a launched command may start.
// It keeps the cost of a long run linear.
const maxLauncherWords = 16

// launchedRule returns a preset's rule against a command that stands among a
// run's arguments, as in `dotenv -- npm publish`, or nil. No plan knows every
// launcher, and the sandbox lets a program run that no rule covers.
func (r *runRules) launchedRule(e sdk.Effect) *rule {
	for i := 1; i < min(len(e.Words), maxLauncherWords); i++ {
		if e.Words[i].Unknown {
			continue
		}
		command := commandAt(e.Words[i:])
		for _, entry := range r.byProgram[pattern.ProgramName(command.Words[0].Text)] {
			// A pattern of one word would match any argument that happens to be that word.
			isSpecific := entry.NamedWords() > 1
			restricts := entry.rule.preset && entry.rule.decision != Allow && !entry.rule.unlessUndoable
			if restricts && isSpecific && entry.match(command) == pattern.Yes && !r.overruled(entry, command) {
				return entry.rule
			}
		}
	}
	return nil
}

// commandAt takes words for a command. If the first holds spaces, it is a whole one.
func commandAt(words []sdk.Word) sdk.Effect {
	fields := strings.Fields(words[0].Text)
	if len(fields) > 1 {
		words = make([]sdk.Word, len(fields))
		for i, field := range fields {
			words[i].Text = field
		}
	}
	return sdk.Effect{Kind: sdk.KindRun, Words: words}
}
