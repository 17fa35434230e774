package ignore

import (
	"regexp"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
)

// allBelow matches the end of a pattern such as dir/** or dir/**/.
var allBelow = regexp.MustCompile(`/\*\*(/? *)$`)

// parsePattern has the library read a line of a file in dir as git does. By itself
// it would take dir/** to name dir too, and the ! in [!a] for a member of the set.
func parsePattern(line, dir string) gitignore.Pattern {
	line = allBelow.ReplaceAllString(line, "/**/*$1")
	line = strings.ReplaceAll(line, "[!", "[^")
	if strings.Contains(strings.TrimRight(line, "/ "), "/") {
		return gitignore.ParsePattern(line, parts(dir))
	}
	return namePattern{gitignore.ParsePattern(line, nil)}
}

// namePattern is a pattern without a slash. The library would also try it on the
// folders above a path, so that !src would bring back src/node_modules.
type namePattern struct{ gitignore.Pattern }

func (p namePattern) Match(path []string, isFolder bool) gitignore.MatchResult {
	return p.Pattern.Match(path[len(path)-1:], isFolder)
}
