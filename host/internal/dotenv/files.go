// Package dotenv finds the files in which a workspace keeps secrets, and reads their
// variables: dotenv files, direnv's scripts and git's settings.
package dotenv

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/internal/fspath"
)

// maxLoaded bounds the files that scripts add, since each costs every call a stat.
const maxLoaded = 100

// Files follows the files of one workspace. It is not safe for concurrent use.
type Files struct {
	// indexes are the workspace's, and that of the rest of its repository. They are
	// apart so that a large repository neither crowds out the workspace nor delays its search.
	indexes []*Index
	// once are the files that are still to be read, and are not followed after that.
	once   []string
	loaded int
}

// Follow starts to follow the files of a workspace, whose links have been
// resolved. Hosts share what they have found through cacheDir.
func Follow(workspace, home, cacheDir string) *Files {
	own := NewCachedIndex(workspace, "", cacheDir)
	f := &Files{indexes: []*Index{own}, once: userGitConfigs(home)}
	folders := ancestors.AndSelf(workspace)
	for _, dir := range folders[1:] {
		followIfThere(own, filepath.Join(dir, ".envrc"))
	}

	depth := slices.IndexFunc(folders, func(dir string) bool { return exists(filepath.Join(dir, ".git")) })
	if depth < 0 {
		return f
	}
	top := folders[depth]
	own.follow(gitConfigOf(top))
	switch {
	case top == workspace:
	case holdsHome(top, home):
		// A repository of dotfiles must not make every project's files be searched.
		for _, dir := range folders[1 : depth+1] {
			followIfThere(own, filepath.Join(dir, ".env"))
		}
	default:
		// Commands such as `git diff` show the whole repository from any of its folders.
		f.indexes = append(f.indexes, NewCachedIndex(top, workspace, cacheDir))
	}
	return f
}

// Changed reads the files that are new, or may have changed, since it was last called.
func (f *Files) Changed() []File {
	queue := f.once
	f.once = nil
	for _, index := range f.indexes {
		queue = append(queue, index.Changed()...)
	}
	var files []File
	for len(queue) > 0 {
		file := Read(queue[0])
		queue = queue[1:]
		files = append(files, file)
		for _, path := range file.loads {
			if f.loaded < maxLoaded && f.indexes[0].follow(path) {
				f.loaded++
				queue = append(queue, path)
			}
		}
	}
	return files
}

// IsSmall reports whether there are so few folders that searching them takes next to no time.
func (f *Files) IsSmall() bool {
	return !slices.ContainsFunc(f.indexes, func(index *Index) bool { return !index.IsSmall() })
}

func followIfThere(index *Index, path string) {
	if exists(path) {
		index.follow(path)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func holdsHome(dir, home string) bool {
	resolved, _ := filepath.EvalSymlinks(home) // a home folder may not exist
	return fspath.Within(cmp.Or(resolved, home), dir)
}
