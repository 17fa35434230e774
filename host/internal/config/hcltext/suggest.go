package hcltext

import (
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
)

// maxName bounds the work on a name that is no misspelling of anything.
const maxName = 160

// DidYouMean returns ` Did you mean "x"?` for the candidate that name is most
// likely a misspelling of, or the empty string.
func DidYouMean(name string, candidates []string) string {
	if len(name) > maxName {
		return ""
	}
	name = strings.ToLower(name)
	best, bestDistance := "", min(len(name)/3+1, 3)+1
	for _, candidate := range candidates {
		lower := strings.ToLower(candidate)
		distance := levenshtein.Distance(name, lower, nil)
		// `timeout` is far from `timeout_seconds` by edits, but not in the writer's mind.
		if len(name) > 3 && (strings.Contains(lower, name) || strings.HasPrefix(name, lower)) {
			distance = min(distance, 2)
		}
		if distance < bestDistance {
			best, bestDistance = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return fmt.Sprintf(" Did you mean %q?", best)
}
