package policy

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// programFiles reports whether an effect runs a program by a relative path, such
// as ./setup.sh, and which files that path names in this call. A run does not say
// in which folder it happens, so the files come from the plan's possible reads
// that end in the path. There may be none.
func (v Verdict) programFiles(e sdk.Effect) (files []string, relative bool) {
	if e.Kind != sdk.KindRun || len(e.Words) == 0 {
		return nil, false
	}
	program := filepath.ToSlash(e.Words[0].Text)
	if strings.IndexByte(program, '/') <= 0 || filepath.IsAbs(program) {
		return nil, false
	}
	suffix := "/" + program
	for i := range v.Effects {
		j := &v.Effects[i]
		if j.Effect.Kind == sdk.KindRead && j.Effect.Possible && strings.HasSuffix(filepath.ToSlash(j.Effect.Path), suffix) {
			files = append(files, cmp.Or(j.Resolved, j.Effect.Path))
		}
	}
	slices.Sort(files)
	return slices.Compact(files), true
}

// programDigest identifies the files of a relative program. It is empty for any other.
func programDigest(files []string, relative bool) string {
	if !relative {
		return ""
	}
	return digest(strings.Join(files, "\x00"))
}

// programNote tells an approver which files those are.
func programNote(files []string) string {
	if len(files) == 0 {
		return ""
	}
	return " (the program " + plaintext.Clip(joinQuoted(files), 2000) + ")"
}
