package fileio

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/plugins/fileio/internal/alike"
)

// suggest names files like the missing target, of those that the caller may read.
func (t target) suggest(ctx context.Context) string {
	const shown = 5
	fallback := "Check the path."
	if t.call.Offers("find_files") {
		fallback = "Look for it with find_files."
	} else if t.call.Offers("list_directory") {
		fallback = "Look for it with list_directory."
	}
	judged, err := t.judged()
	if err != nil {
		return fallback
	}
	candidates := alike.Paths(judged)
	names := make([]string, len(candidates))
	for i, candidate := range candidates {
		names[i] = throughNamedLinks(candidate, judged, filepath.Clean(t.path))
	}
	readable, err := readableAs(ctx, t.call, names, candidates)
	if err != nil {
		return fallback
	}
	var quoted []string
	for i, name := range names {
		if !readable[i] || len(quoted) == shown {
			continue
		}
		// Two spellings of one accent differ only when they are escaped.
		quote := strconv.Quote
		if norm.NFC.String(name) == norm.NFC.String(t.path) {
			quote = strconv.QuoteToASCII
		}
		quoted = append(quoted, quote(t.call.Rel(name)))
	}
	if len(quoted) == 0 {
		return fallback
	}
	return "Did you mean " + strings.Join(quoted, " or ") + "?"
}

// throughNamedLinks rewrites a neighbor of the resolved path so that it goes through
// the same symbolic links as the path that the caller named.
func throughNamedLinks(neighbor, judged, named string) string {
	for filepath.Base(judged) == filepath.Base(named) && filepath.Dir(judged) != judged {
		judged, named = filepath.Dir(judged), filepath.Dir(named)
		if rel, err := filepath.Rel(judged, neighbor); err == nil && filepath.IsLocal(rel) {
			return filepath.Join(named, rel)
		}
	}
	return neighbor
}
