package programs

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
)

func planGitInit(c *call) {
	c.applyOperands()
	if len(c.operands) == 0 {
		c.newRepository(Known("."))
	} else {
		c.newRepository(c.operands[0])
	}
}

// newRepository notes a new work tree, in which the ignore rules of one above it do not count.
func (c *call) newRepository(folder Arg) {
	if folder.Unknown {
		return
	}
	if dir, ok := c.Disk().Target(c.join(folder.Text), false); ok {
		c.Disk().CreateRepository(dir)
	}
}

// readUntracked adds the reads of the files that are neither tracked nor ignored.
// Once they are in the repository, `git show` prints them whatever the rules say.
// Without pathspecs, those of the whole repository are meant.
func (c *call) readUntracked(pathspecs []Arg) {
	if len(pathspecs) == 0 {
		pathspecs = []Arg{Known(":/")}
	}
	top, exists := c.Disk().PlannedRepository(c.dir)
	folders := c.pathspecFolders(top, pathspecs)
	if len(folders) == 0 {
		return
	}
	var listed bool
	if exists {
		listed = c.readOthers(pathspecs)
	} else {
		listed = c.readUnignored(top, folders)
	}
	for _, folder := range folders {
		if listed {
			c.UseIgnoreRules(folder)
		} else {
			c.Add(sdk.Effect{Kind: sdk.KindRead, Path: folder, Tree: true})
		}
	}
}

// pathspecFolders returns the folders in which pathspecs may match files that they do not name.
func (c *call) pathspecFolders(top string, pathspecs []Arg) []string {
	var folders []string
	for _, pathspec := range pathspecs {
		switch {
		case pathspec.Unknown:
		case looksLikePathspec(pathspec.Text) || strings.Contains(pathspec.Text, `\`):
			folders = append(folders, top)
		case c.isDir(pathspec):
			folder, _ := c.Disk().Target(c.join(pathspec.Text), false)
			folders = append(folders, cmp.Or(folder, top))
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// readOthers adds the reads of the files that git calls untracked, and reports whether those are known.
func (c *call) readOthers(pathspecs []Arg) bool {
	names, ok := c.gitFiles([]string{"--others", "--exclude-standard"}, pathspecs)
	if !ok || len(names) == 0 {
		return ok
	}
	folder, files, ok := c.commonFolder(slices.Clone(names))
	if ok {
		c.readListed(folder, files, false)
	}
	return ok
}

// readUnignored is readOthers for a repository that is yet to be made in top. Git
// lists nothing there, so rg is asked to go by Git's ignore files alone.
func (c *call) readUnignored(top string, folders []string) bool {
	options := []string{"--no-config", "--hidden", "--no-require-git", "--no-ignore-dot", "--no-ignore-parent", "--no-ignore-exclude"}
	names, ok := c.Lister().Ripgrep(top, options, nil)
	if !ok {
		return false
	}
	var files []string
	for _, folder := range folders {
		rel, below := fspath.Rel(folder, top)
		if !below {
			return false
		}
		if rel == "." {
			files = names
			break
		}
		files = append(files, withPrefix(names, filepath.ToSlash(rel)+"/")...)
	}
	c.readListed(top, files, false)
	return true
}

// withPrefix returns those of the sorted names that start with prefix.
func withPrefix(names []string, prefix string) []string {
	first, _ := slices.BinarySearch(names, prefix)
	end := first
	for end < len(names) && strings.HasPrefix(names[end], prefix) {
		end++
	}
	return names[first:end]
}
