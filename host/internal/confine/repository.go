package confine

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"

	"github.com/errand/errand/host/internal/ancestors"
)

// repository is where a git repository keeps its parts.
type repository struct {
	// top is the top of the working tree, which holds .git.
	top string
	// gitDir is this working tree's own data, and commonDir what it shares with
	// linked worktrees. In a plain checkout both are .git.
	gitDir, commonDir string
}

// findRepository returns the repository that a folder belongs to.
func findRepository(dir string) (repository, bool) {
	for _, top := range ancestors.AndSelf(dir) {
		repo := repositoryAt(top)
		if exists(filepath.Join(repo.gitDir, "HEAD")) {
			return repo, true
		}
	}
	return repository{}, false
}

// repositoryAt returns where the parts are if a folder is the top of a repository.
func repositoryAt(top string) repository {
	gitDir := filepath.Join(top, ".git")
	if !mayExist(gitDir) {
		return repository{top: top, gitDir: gitDir, commonDir: gitDir}
	}
	if target, ok := strings.CutPrefix(readSmallFile(gitDir), "gitdir: "); ok {
		gitDir = from(top, target)
	}
	gitDir = resolve(gitDir)
	return repository{top: top, gitDir: gitDir, commonDir: from(gitDir, readSmallFile(filepath.Join(gitDir, "commondir")))}
}

// needsGuard reports whether git uses a folder of its data, or would once a
// command had put back the HEAD that it moved or reopened the folder that it closed.
func needsGuard(gitDir string) bool {
	return mayExist(filepath.Join(gitDir, "HEAD")) || isFile(filepath.Join(gitDir, "config"))
}

// readSmallFile returns the text of one of git's small files, or "" if there is none.
func readSmallFile(path string) string {
	const limit = 1 << 20
	// A command may have put a pipe in its place, which must not block.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _ := io.ReadAll(io.LimitReader(file, limit))
	return strings.TrimSpace(string(data))
}

// from resolves a path that may be relative to dir.
func from(dir, path string) string {
	if !filepath.IsAbs(path) {
		path = dir + "/" + path
	}
	return resolve(path)
}

var worktreeSetting = regexp.MustCompile(`(?m)^\s*worktree\s*=\s*"?(.*?)"?\s*$`)

// writable returns the folders that git writes. A command may have made the .git
// file, so the data that it names counts only if that names this working tree too.
func (r repository) writable() []string {
	linkedWorktree := filepath.Dir(r.gitDir) == filepath.Join(r.commonDir, "worktrees") && checkoutOf(r.gitDir) == r.top
	setting := worktreeSetting.FindStringSubmatch(readSmallFile(filepath.Join(r.gitDir, "config")))
	submodule := r.gitDir == r.commonDir && setting != nil && from(r.gitDir, setting[1]) == r.top
	if linkedWorktree || submodule {
		return []string{r.top, r.commonDir}
	}
	return []string{r.top}
}

// checkoutOf returns the top of the linked worktree whose data is in gitDir.
func checkoutOf(gitDir string) string {
	return filepath.Dir(from(gitDir, readSmallFile(filepath.Join(gitDir, "gitdir"))))
}

// guarded returns the paths, existing or not, that say which programs git runs.
// The user's own git would run those outside the sandbox.
func (r repository) guarded(trees []string) []string {
	paths := guardedIn(r.commonDir)
	if dotGit := filepath.Join(r.top, ".git"); resolve(dotGit) != r.gitDir {
		paths = append(paths, dotGit) // it is a file that says where the data is
	}
	worktrees := filepath.Join(r.commonDir, "worktrees")
	entries, err := listFolder(worktrees)
	if errors.Is(err, fs.ErrPermission) {
		paths = append(paths, worktrees)
	}
	for _, entry := range entries {
		gitDir := filepath.Join(worktrees, entry.Name())
		// One that a command added inside the workspace must stay removable.
		if gitDir == r.gitDir || !withinAny(checkoutOf(gitDir), trees) {
			paths = append(paths, filepath.Join(gitDir, "commondir"), filepath.Join(gitDir, "config.worktree"))
		}
	}
	return append(paths, guardedInSubmodules(filepath.Join(r.commonDir, "modules"))...)
}

func guardedIn(gitDir string) (paths []string) {
	// A commondir file would send git elsewhere for the others.
	for _, name := range []string{"hooks", "config", "config.worktree", "commondir"} {
		paths = append(paths, filepath.Join(gitDir, name))
	}
	return paths
}

func guardedInSubmodules(dir string) (paths []string) {
	if !isFolder(dir) {
		return nil
	}
	if needsGuard(dir) {
		return append(guardedIn(dir), guardedInSubmodules(filepath.Join(dir, "modules"))...)
	}
	entries, err := listFolder(dir)
	if err != nil {
		return []string{dir} // a command could make it listable again
	}
	for _, entry := range entries {
		paths = append(paths, guardedInSubmodules(filepath.Join(dir, entry.Name()))...)
	}
	return paths
}

// escapeGlob makes text match only itself in git's ignore files.
var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, ` `, `\ `).Replace
