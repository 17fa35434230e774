package disk

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/pattern"

	"github.com/errand/errand/internal/fspath"
)

const (
	maxMatches = 2000
	maxPattern = 1024
)

// Expansion is the outcome of [Disk.Glob].
type Expansion struct {
	// Matches are spelled as the shell would pass them, in byte order.
	Matches []string
	// Base is the first folder that was listed, if any was.
	Base string
}

// Glob expands a pattern in dir as Bash does by default; a backslash quotes the
// next character. With dots, ".*" also matches "." and "..", as in other shells
// and Bash before 5.2. It fails if the answer is too large or not certain.
func (d *Disk) Glob(dir, glob string, dots bool) (Expansion, bool) {
	if len(glob) > maxPattern {
		return Expansion{}, false
	}
	var out Expansion
	found, listed := []string{""}, false
	for i, segment := range strings.Split(glob, "/") {
		if i > 0 {
			for j := range found {
				found[j] += "/"
			}
		}
		listed = hasWildcard(segment)
		if !listed {
			for j := range found {
				found[j] += unquote(segment)
			}
			continue
		}
		if out.Base == "" {
			out.Base = Join(dir, path.Dir(found[0]+"x"))
			if strings.Contains(found[0], "..") {
				out.Base = Join(dir, found[0])
			}
		}
		matches, ok := d.matchIn(dir, found, segment, dots)
		if !ok {
			return out, false
		}
		found = matches
	}
	if out.Base == "" {
		return out, true
	}
	if !listed {
		found = slices.DeleteFunc(found, func(name string) bool {
			path := Join(dir, name)
			return d.Lstat(path) == nil && !d.Created(path)
		})
	}
	slices.Sort(found)
	out.Matches = slices.Compact(found)
	return out, !d.Exhausted()
}

// matchIn extends each prefix, a folder, by the names in it that match segment.
func (d *Disk) matchIn(dir string, prefixes []string, segment string, dots bool) ([]string, bool) {
	matches, ok := d.matcher(segment)
	if !ok {
		return nil, false
	}
	hidden := strings.HasPrefix(segment, ".") || strings.HasPrefix(segment, `\.`)
	var found []string
	for _, prefix := range prefixes {
		folder := Join(dir, prefix)
		names, ok := d.names(folder)
		if _, sure := d.Through(folder+"/x", true); !ok || !sure {
			return nil, false
		}
		if dots && hidden && d.IsDir(folder) {
			names = append(names, ".", "..")
		}
		for _, name := range names {
			if (hidden || name[0] != '.') && matches(name) {
				found = append(found, prefix+name)
			}
		}
		if len(found) > maxMatches {
			return nil, false
		}
	}
	return found, true
}

// names lists a folder as it will be once the planned writes have happened.
func (d *Disk) names(folder string) ([]string, bool) {
	if !d.spend(callCost + len(d.created)/16) {
		return nil, false
	}
	entries, ok := list(folder, budget-d.spent)
	if !d.spend(entryCost*len(entries)) || !ok {
		return nil, false
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	folder = filepath.Clean(folder)
	added := map[string]bool{}
	for _, path := range d.created {
		if rest, ok := fspath.Rel(path, folder); ok && rest != "." {
			if name, _, _ := strings.Cut(rest, string(filepath.Separator)); !added[name] {
				names, added[name] = append(names, name), true
			}
		}
	}
	return names, true
}

// matcher compiles one segment. Whether ? and [...] take a character or a byte
// depends on the locale, so a name that matches either way counts.
func (d *Disk) matcher(segment string) (func(string) bool, bool) {
	if !strings.ContainsAny(segment, "?[") {
		return func(name string) bool {
			ok, _ := path.Match(segment, name)
			return ok
		}, !strings.HasSuffix(segment, `\`) || strings.HasSuffix(segment, `\\`)
	}
	if strings.Contains(segment, "[.") || strings.Contains(segment, "[=") || !d.spend(len(segment)*callCost) {
		return nil, false
	}
	characters, bytes := compile(segment), compile(bytewise(segment))
	return func(name string) bool {
		return characters.MatchString(name) || bytes.MatchString(bytewise(name))
	}, characters != nil && bytes != nil
}

func compile(segment string) *regexp.Regexp {
	expr, err := pattern.Regexp(segment, pattern.EntireString)
	if err != nil {
		return nil
	}
	compiled, _ := regexp.Compile(expr)
	return compiled
}

// bytewise makes a character of each byte.
func bytewise(s string) string {
	out := make([]byte, 0, len(s))
	for i := range len(s) {
		out = utf8.AppendRune(out, rune(s[i]))
	}
	return string(out)
}

func hasWildcard(segment string) bool {
	bracket := false
	for i := 0; i < len(segment); i++ {
		switch segment[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			bracket = true
		case ']':
			if bracket {
				return true
			}
		}
	}
	return false
}

func unquote(segment string) string {
	out := make([]byte, 0, len(segment))
	for i := 0; i < len(segment); i++ {
		if segment[i] == '\\' && i+1 < len(segment) {
			i++
		}
		out = append(out, segment[i])
	}
	return string(out)
}
