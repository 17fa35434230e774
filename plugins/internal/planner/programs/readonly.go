package programs

import (
	"slices"
	"strings"
	"sync"

	"github.com/errand/errand/sdk"
)

// inert are the builtins and wrappers that write no file themselves. What a
// wrapper starts is a run of its own.
const inert = `: [ cd pushd popd exit return break continue shift wait read unset export set local
	timeout nice time stdbuf env command exec xargs`

var (
	readingPrograms    = sync.OnceValue(func() map[string]*entry { return index(slices.Concat(readers(), searchers(), plain())) })
	readingSubcommands = sync.OnceValue(func() map[string]*entry { return index(gitQueries()) })
)

// OnlyRead reports whether a plan's programs are all known to leave the files of
// a workspace alone. Anything that is written or unanalyzed rules that out, since
// a program may write more than its plan shows, as `sed -i.bak` does.
func OnlyRead(effects []sdk.Effect) bool {
	return !slices.ContainsFunc(effects, func(effect sdk.Effect) bool {
		if effect.Kind == sdk.KindRun {
			return !onlyReads(effect)
		}
		return effect.Kind == sdk.KindWrite || effect.Kind == sdk.KindUnanalyzed
	})
}

// onlyReads knows no program that is given by a path, which may be any other.
func onlyReads(run sdk.Effect) bool {
	program := run.Words[0]
	switch {
	case program.Unknown:
		return false
	case program.Text == "git":
		// format-patch writes into the current folder without being told to.
		return len(run.Words) > 1 && run.Words[1].Text != "format-patch" && readingSubcommands()[run.Words[1].Text] != nil
	case program.Text == "bash" || program.Text == "sh":
		return run.Harmless // its script has been planned
	}
	return readingPrograms()[program.Text] != nil || slices.Contains(strings.Fields(inert), program.Text)
}
