package pattern

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Root is where a path pattern starts.
type Root int

// The roots of a [Path].
const (
	Workspace Root = iota
	Home
	Absolute
)

// Path is a path pattern, split where its first wildcard is.
type Path struct {
	Root Root
	// Prefix is the literal path from the root, with forward slashes.
	Prefix string
	// Glob matches what lies below Prefix. It is empty if there is no wildcard.
	Glob Glob
	// Floating says that the pattern starts with **/.
	Floating bool
}

// ParsePath reads a doublestar glob, and returns a Path for each alternative of its braces.
func ParsePath(source string) ([]Path, error) {
	if err := checkSource(source); err != nil {
		return nil, err
	}
	globs, err := expand(source)
	if err != nil {
		return nil, err
	}
	paths := make([]Path, len(globs))
	for i, glob := range globs {
		paths[i], err = parsePath(glob)
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func parsePath(glob string) (Path, error) {
	p := Path{Floating: strings.HasPrefix(glob, "**/")}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	switch {
	case glob == "~" || strings.HasPrefix(glob, "~/"):
		p.Root, glob = Home, glob[1:]
	case strings.HasPrefix(glob, "/") || filepath.IsAbs(glob):
		p.Root, p.Prefix = Absolute, filepath.ToSlash(filepath.VolumeName(glob))+"/"
		glob = glob[len(p.Prefix)-1:]
	}
	var rest []string
	for part := range strings.SplitSeq(glob, "/") {
		text, literal := literalPrefix(part)
		switch {
		case part == "" || part == ".":
		case strings.ContainsAny(part, `[\`) && !doublestar.ValidatePattern(part):
			return p, errors.New("it has a slash inside brackets or after a backslash")
		case literal && rest == nil:
			p.Prefix += text + "/"
		case part == "..":
			return p, errors.New("it has .. after a wildcard")
		case part != "**" || len(rest) == 0 || rest[len(rest)-1] != "**":
			rest = append(rest, part)
		}
	}
	p.Prefix = path.Clean(p.Prefix)
	p.Glob = newGlob(strings.Join(rest, "/"))
	return p, nil
}

// Glob matches relative paths with forward slashes. The empty path is the folder itself.
type Glob struct {
	text string
	// needle is text that every match contains, which rules out most paths quickly.
	needle string
}

func newGlob(text string) Glob {
	g := Glob{text: text}
	if !strings.ContainsAny(text, `[\`) {
		for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '*' || r == '?' || r == '/' }) {
			if len(run) > len(g.needle) {
				g.needle = run
			}
		}
	}
	return g
}

// Folded returns the glob for paths that went through [Fold].
func (g Glob) Folded() Glob { return Glob{Fold(g.text), Fold(g.needle)} }

// String returns the glob's text.
func (g Glob) String() string { return g.text }

// Needle returns text, with no slash, that every match contains. It may be empty.
func (g Glob) Needle() string { return g.needle }

// Match reports whether g matches rel.
func (g Glob) Match(rel string) bool {
	switch {
	case g.text == "**":
		return true
	case g.text == "" || rel == "":
		return g.text == rel
	}
	return strings.Contains(rel, g.needle) && matchParts(g.text, rel)
}

// matchParts matches name by name. doublestar is not given whole paths because it
// is not consistent there: a/** matches the folder a itself, while a*/** does not.
func matchParts(glob, rel string) bool {
	var retryGlob, retryRel string
	for {
		part, globRest, _ := strings.Cut(glob, "/")
		name, relRest, _ := strings.Cut(rel, "/")
		switch {
		case part == "**" && globRest == "", glob == "" && rel == "":
			return true
		case part == "**":
			glob, retryGlob, retryRel = globRest, globRest, rel
		case glob != "" && rel != "" && doublestar.MatchUnvalidated(part, name):
			glob, rel = globRest, relRest
		case retryRel == "":
			return false
		default:
			_, retryRel, _ = strings.Cut(retryRel, "/")
			glob, rel = retryGlob, retryRel
		}
	}
}

// Whole reports whether g matches all that lies below each of its matches.
func (g Glob) Whole() bool { return g.text == "**" || strings.HasSuffix(g.text, "/**") }

// Literal reports whether g matches only the folder itself.
func (g Glob) Literal() bool { return g.text == "" }

// CouldMatchBelow reports whether g matches any path below the folder rel.
func (g Glob) CouldMatchBelow(rel string) bool {
	glob := g.text
	for glob != "" && rel != "" {
		var part, name string
		part, glob, _ = strings.Cut(glob, "/")
		name, rel, _ = strings.Cut(rel, "/")
		if part == "**" {
			return true
		}
		if !doublestar.MatchUnvalidated(part, name) {
			return false
		}
	}
	return glob != ""
}

// Name returns a file or folder name that is part of every match, if there is one.
func (g Glob) Name() (string, bool) {
	for _, part := range slices.Backward(strings.Split(g.text, "/")) {
		if name, literal := literalPrefix(part); literal && name != "" {
			return name, true
		}
	}
	return "", false
}

// Covers reports whether p, in a restricting rule, certainly matches all that
// other does. otherFloats says whether other may match anywhere too.
func (p Path) Covers(other Path, otherFloats bool) bool {
	rel, glob := other.Prefix, other.Glob.text
	if !p.Floating {
		var under bool
		rel, under = strings.CutPrefix(path.Clean(other.Prefix)+"/", strings.TrimSuffix(p.Prefix, "/")+"/")
		if p.Prefix == "." {
			rel, under = other.Prefix, other.Prefix != ".." && !strings.HasPrefix(other.Prefix, "../")
		}
		if !under || p.Root != other.Root || other.Floating && otherFloats {
			return false
		}
	}
	rel = strings.Trim(rel, "/")
	if rel == "." {
		rel = ""
	}
	switch {
	case glob == "" || p.Glob.Whole() && p.Glob.Match(rel):
		return p.Glob.Match(rel)
	case rel == "" && glob == p.Glob.text:
		return true
	}
	tail, deep := strings.CutPrefix(p.Glob.text, "**/")
	return deep && strings.HasSuffix("/"+glob, "/"+tail)
}
