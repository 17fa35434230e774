// Package ignore tells which folders of a workspace git would ignore. It needs
// neither git nor a repository.
package ignore

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/errand/errand/plugins/internal/folder"
)

// FileName is the name of the files that hold the rules of their folder.
const FileName = ".gitignore"

const maxFileSize = 1 << 20

// Rules are those of one workspace. Each file of rules is read once, when it is
// first needed. Rules is safe for concurrent use.
type Rules struct {
	root string

	mu       sync.Mutex
	patterns map[string][]gitignore.Pattern // all that hold in a folder
}

// New returns the rules of the workspace at root.
func New(root string) *Rules {
	return &Rules{root: root, patterns: map[string][]gitignore.Pattern{}}
}

// Ignored reports whether the rules name a folder below the root.
func (r *Rules) Ignored(path string) bool {
	r.mu.Lock()
	patterns := r.in(filepath.Dir(path))
	r.mu.Unlock()
	return matches(patterns, path)
}

func (r *Rules) in(dir string) []gitignore.Pattern {
	if patterns, ok := r.patterns[dir]; ok {
		return patterns
	}
	var inherited []gitignore.Pattern
	switch {
	case isRepository(dir):
		inherited = read(dir, filepath.Join(".git", "info", "exclude"))
	case len(dir) > len(r.root):
		inherited = r.in(filepath.Dir(dir))
	case inRepository(dir):
		// A workspace that its repository ignores is no part of it.
		inherited = r.in(filepath.Dir(dir))
		if matches(inherited, dir) {
			inherited = nil
		}
	}
	r.patterns[dir] = append(slices.Clip(inherited), read(dir, FileName)...)
	return r.patterns[dir]
}

func matches(patterns []gitignore.Pattern, dir string) bool {
	return len(patterns) > 0 && gitignore.NewMatcher(patterns).Match(parts(dir), true)
}

func parts(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == filepath.Separator })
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
// read has none, so that more is kept and not less.
func read(dir, name string) []gitignore.Pattern {
	file, _, err := folder.OpenFile(filepath.Join(dir, name))
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize))
	if err != nil || len(data) == maxFileSize {
		return nil
	}
	var patterns []gitignore.Pattern
	for line := range strings.Lines(strings.TrimPrefix(string(data), "\ufeff")) {
		line = strings.TrimRight(line, "\r\n")
		// The library takes dir/** to name dir itself, which may hold a file that is not ignored.
		if strings.HasSuffix(line, "/**") {
			line = strings.TrimSuffix(line, "*")
		}
		if strings.TrimSpace(line) != "" && !strings.HasPrefix(line, "#") {
			patterns = append(patterns, gitignore.ParsePattern(line, parts(dir)))
		}
	}
	return patterns
}
