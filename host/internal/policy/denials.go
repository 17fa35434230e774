package policy

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// Denials are the paths that deny rules keep from being read, or from being
// written, for a sandbox to guard. Its methods take absolute paths and follow no
// link in them.
type Denials struct {
	// Anchors are the literal starts of the patterns that do not match anywhere.
	Anchors []string
	// Floating says that some pattern matches anywhere.
	Floating bool

	restrictions restrictions
	entries      []*pathEntry
}

// Denials returns what is denied of a read or a write. Where the start of a
// pattern is a link, it goes by where that leads at this moment.
func (j *Judge) Denials(kind sdk.Kind) *Denials {
	rules := j.policy.rulesFor(j.roots.caller.Agent)
	denies := func(r *rule) bool { return r.decision == Deny && !r.unlessUndoable }
	of := func(p *patterns) []pattern.Path {
		if kind == sdk.KindWrite {
			return p.write
		}
		return p.read
	}
	d := &Denials{restrictions: indexPaths(j.roots, rules, denies, of).restrictions()}
	for _, index := range d.restrictions {
		if index != nil {
			d.entries = append(d.entries, index.all...)
		}
	}
	for _, r := range rules {
		if !denies(r) {
			continue
		}
		for _, path := range of(&r.patterns) {
			if path.Floating {
				d.Floating = true
			} else if base := j.roots.base(path); base != "" {
				d.Anchors = append(d.Anchors, base)
			}
		}
	}
	return d
}

// File reports whether a rule denies the path itself.
func (d *Denials) File(path string) bool {
	return len(d.entries) > 0 && d.restrictions.find([]string{foldedKey(path)}) != nil
}

// MayDenyIn returns a test that the name of every denied file in a folder passes.
// It takes a fraction of the time of [Denials.File], which matters in a workspace
// with a hundred thousand files.
func (d *Denials) MayDenyIn(dir string) func(name string) bool {
	key := foldedKey(dir)
	var needles []string
	for _, e := range d.entries {
		if !e.couldMatchBelow(key) {
			continue
		}
		// The folder's own path may supply the needle, as it does an empty one.
		if strings.Contains(key, e.glob.Needle()) || len(needles) == maxNeedles {
			return func(string) bool { return true }
		}
		needles = append(needles, e.glob.Needle())
	}
	return func(name string) bool { return containsAny(pattern.Fold(norm.NFC.String(name)), needles) }
}

// Folder reports whether a rule denies a folder and all that is in it. An
// exception that matches anywhere, such as **/.env.example, is not counted.
func (d *Denials) Folder(path string) bool {
	name := foldedKey(path)
	whole := false
	for _, index := range d.restrictions {
		index.candidates(name, func(e *pathEntry) {
			if whole || !e.glob.Whole() || !e.match(name) || e.excepts(name) {
				return
			}
			asWritten := e.writtenBase + name[len(e.base):]
			opensPart := func(except rootedGlob) bool {
				return !except.floats() && (except.couldMatchBelow(name) || except.couldMatchBelow(asWritten))
			}
			whole = !slices.ContainsFunc(e.except, opensPart) &&
				!slices.ContainsFunc(e.overruledBy, func(own pathEntry) bool { return opensPart(own.rootedGlob) })
		})
	}
	return whole
}

// AnchoredBelow reports whether a pattern that does not match anywhere could
// match something below a folder.
func (d *Denials) AnchoredBelow(dir string) bool {
	name := foldedKey(dir)
	return slices.ContainsFunc(d.entries, func(e *pathEntry) bool { return !e.floats() && e.couldMatchBelow(name) })
}

// floats reports whether the pattern matches at any depth below the root.
func (p rootedGlob) floats() bool {
	return p.base == "" && p.glob.CouldMatchBelow("any/folder/at/any/depth")
}
