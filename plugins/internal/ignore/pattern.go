package ignore

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is one line of an ignore file. It names a path, and says nothing of
// what is below that path: a later line may bring the folder back.
type pattern struct {
	// dir is the folder of the file. It has slashes, and ends with one.
	dir  string
	glob string
	// anchored says that glob is for the path from dir, and not for a name at any depth.
	anchored    bool
	foldersOnly bool
	negated     bool
}

// escapeOrBrace matches an escaped character, or else a brace.
var escapeOrBrace = regexp.MustCompile(`\\.|[{}]`)

// parsePattern reads a line of a file in dir as git does.
func parsePattern(line, dir string) pattern {
	p := pattern{dir: strings.TrimSuffix(filepath.ToSlash(dir), "/") + "/"}
	if !strings.HasSuffix(line, `\ `) {
		line = strings.TrimRight(line, " ")
	}
	line, p.negated = strings.CutPrefix(line, "!")
	line, p.foldersOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")

	// Unlike git, the library takes dir/** to name dir too, and {a,b} for a choice.
	if strings.HasSuffix(line, "/**") {
		line += "/*"
	}
	line = escapeOrBrace.ReplaceAllStringFunc(line, func(match string) string {
		return `\` + strings.TrimPrefix(match, `\`)
	})
	p.glob = strings.TrimPrefix(line, "/")
	return p
}

// matches takes a path below the pattern's folder, with slashes.
func (p pattern) matches(path string, isFolder bool) bool {
	if p.foldersOnly && !isFolder {
		return false
	}
	subject := path[strings.LastIndexByte(path, '/')+1:]
	if p.anchored {
		subject = strings.TrimPrefix(path, p.dir)
	}
	return doublestar.MatchUnvalidated(p.glob, subject)
}
