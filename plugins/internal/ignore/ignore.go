// Package ignore tells which paths of a workspace its ignore files exclude. It
// needs neither git nor a repository, and does not know git's global excludes.
package ignore

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/folder"
)

// GitFile is the name of the files that hold git's rules for their folder.
const GitFile = ".gitignore"

const maxFileSize = 1 << 20

// Rules are those of one workspace. Each file of rules is read once, when it is
// first needed. Rules is safe for concurrent use.
type Rules struct {
	root      string
	fileNames []string // a later one overrides an earlier

	mu       sync.Mutex
	patterns map[string][]pattern // all that hold in a folder
}

// Git returns the rules that git obeys in the workspace at root.
func Git(root string) *Rules { return newRules(root, GitFile) }

// Ripgrep returns the rules that ripgrep obeys in the workspace at root.
func Ripgrep(root string) *Rules { return newRules(root, GitFile, ".ignore", ".rgignore") }

func newRules(root string, fileNames ...string) *Rules {
	return &Rules{root: root, fileNames: fileNames, patterns: map[string][]pattern{}}
}

// Ignores reports whether the rules name a path, which is absolute and holds no
// links. What is in an ignored folder is judged as if that folder stood alone.
func (r *Rules) Ignores(path string, isFolder bool) bool {
	r.mu.Lock()
	patterns := r.in(filepath.Dir(path))
	r.mu.Unlock()
	return matches(patterns, path, isFolder)
}

func (r *Rules) in(dir string) []pattern {
	if patterns, ok := r.patterns[dir]; ok {
		return patterns
	}
	var patterns []pattern
	switch {
	case isRepository(dir):
		patterns = read(dir, filepath.Join(".git", "info", "exclude"))
	case dir != r.root && fspath.Within(dir, r.root), inRepository(dir):
		above := r.in(filepath.Dir(dir))
		if !matches(above, dir, true) {
			patterns = slices.Clip(above)
		}
	}
	for _, name := range r.fileNames {
		patterns = append(patterns, read(dir, name)...)
	}
	r.patterns[dir] = patterns
	return patterns
}

// matches reports whether the last pattern that names a path ignores it.
func matches(patterns []pattern, path string, isFolder bool) bool {
	path = filepath.ToSlash(path)
	for _, p := range slices.Backward(patterns) {
		if p.matches(path, isFolder) {
			return !p.negated
		}
	}
	return false
}

func isRepository(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

func inRepository(dir string) bool {
	parent := filepath.Dir(dir)
	return parent != dir && (isRepository(parent) || inRepository(parent))
}

// read returns the patterns of a file, which hold in dir. A file that cannot be
// read has none, so that less is ignored and not more.
func read(dir, name string) []pattern {
	file, _, err := folder.OpenFile(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil || len(data) == maxFileSize {
		return nil
	}
	var patterns []pattern
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, parsePattern(strings.TrimRight(line, "\r\n"), dir))
		}
	}
	return patterns
}
