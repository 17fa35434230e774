// Package ignore reads ignore files, to order a listing and to explain an empty
// search. It does not know git's global excludes, and decides no access.
package ignore

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/folder"
)

const maxFileBytes = 64 << 10

// Rules are the ignore rules that hold in one folder. A later rule overrides an earlier.
type Rules []rule

type rule struct {
	base             string // the ignore file's folder
	pattern          string
	negated, onlyDir bool
}

// For returns the rules of a folder, and of those above it up to top. Both paths
// are absolute and hold no links.
func For(dir, top string) Rules {
	var above Rules
	if dir != top && fspath.Within(dir, top) {
		above = For(filepath.Dir(dir), top)
	}
	return above.Enter(dir)
}

// Enter returns the rules of a folder, given those of its parent.
func (r Rules) Enter(dir string) Rules {
	r = slices.Clip(r)
	for _, name := range []string{".git/info/exclude", ".gitignore", ".ignore", ".rgignore"} {
		for line := range strings.Lines(read(filepath.Join(dir, name))) {
			line = strings.TrimRight(line, " \r\n")
			if line != "" && line[0] != '#' {
				r = append(r, parseRule(dir, line))
			}
		}
	}
	return r
}

func parseRule(dir, line string) rule {
	r := rule{base: dir}
	line, r.negated = strings.CutPrefix(line, "!")
	line, r.onlyDir = strings.CutSuffix(line, "/")
	if !strings.Contains(line, "/") {
		line = "**/" + line
	}
	// Braces are plain characters to git.
	r.pattern = strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(line, "/"))
	return r
}

// Ignores reports whether the rules exclude an entry of their folder, given by its whole path.
func (r Rules) Ignores(path string, isDir bool) bool {
	for _, rule := range slices.Backward(r) {
		below := strings.TrimPrefix(filepath.ToSlash(path[len(rule.base):]), "/")
		if (isDir || !rule.onlyDir) && doublestar.MatchUnvalidated(rule.pattern, below) {
			return !rule.negated
		}
	}
	return false
}

// read returns "" for a file that cannot be read, which then has no rules.
func read(path string) string {
	file, _, err := folder.OpenFile(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxFileBytes))
	return strings.TrimPrefix(string(data), "\uFEFF")
}
