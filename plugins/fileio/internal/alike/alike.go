// Package alike finds the files that someone may have meant by a path that does
// not exist.
package alike

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/agext/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/plugins/internal/folder"
)

// maxNames bounds the time that a huge folder takes.
const maxNames = 50_000

// Paths returns existing paths that resemble a missing one, the closest first.
// They differ from it in its first part that is missing.
func Paths(missing string) []string {
	path, name := folder.Split(missing)
	rest := ""
	dir, err := folder.Open(path)
	for errors.Is(err, fs.ErrNotExist) && name != "." {
		rest = filepath.Join(name, rest)
		path, name = folder.Split(path)
		dir, err = folder.Open(path)
	}
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Names(maxNames) // a folder that cannot be listed has nothing to suggest

	var paths []string
	for _, similar := range rank(name, names) {
		candidate := filepath.Join(path, similar, rest)
		if _, err := os.Lstat(candidate); err == nil {
			paths = append(paths, candidate)
		}
	}
	return paths
}

// rank returns the names that resemble the wanted one, the closest first.
func rank(wanted string, names []string) []string {
	wanted = fold(wanted)
	allowed := min(3, (len(wanted)+2)/4)
	if len(wanted) >= 4 {
		allowed = max(allowed, 2) // two swapped letters
	}
	distances := map[string]int{}
	var similar []string
	for _, name := range names {
		folded, distance := fold(name), allowed+1
		if max(len(folded)-len(wanted), len(wanted)-len(folded)) <= allowed {
			distance = levenshtein.Distance(wanted, folded, nil)
		}
		if distance <= allowed || stem(folded) == stem(wanted) || stem(folded) == wanted || folded == stem(wanted) {
			distances[name] = min(distance, allowed+1)
			similar = append(similar, name)
		}
	}
	slices.SortFunc(similar, func(a, b string) int { return cmp.Or(distances[a]-distances[b], cmp.Compare(a, b)) })
	return similar
}

// fold removes what is hard to see or to type: case, accents, invisible
// characters, and the kinds of space, dash and quote.
func fold(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r <= unicode.MaxASCII:
			return unicode.ToLower(r)
		case unicode.In(r, unicode.Mn, unicode.Cf):
			return -1
		case unicode.Is(unicode.Dash, r):
			return '-'
		case unicode.Is(unicode.Quotation_Mark, r):
			return '\''
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(name)))
}

// stem is a name without its extension. The dot of a hidden name starts none.
func stem(name string) string {
	if dot := strings.LastIndexByte(name, '.'); dot > 0 {
		return name[:dot]
	}
	return name
}
