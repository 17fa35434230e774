package listing

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ignoreFiles are the files in a folder that decide what rg skips there.
var ignoreFiles = []string{".gitignore", ".ignore", ".rgignore"}

// Affects reports whether writing a path may change what git or rg would list
// among files that are there already.
func Affects(path string) bool {
	names := strings.Split(strings.ToLower(filepath.ToSlash(path)), "/")
	return slices.Contains(ignoreFiles, names[len(names)-1]) || slices.Contains(names, ".git")
}

// version tells the states of a file or folder apart. It is zero if nothing is there.
type version struct {
	inode uint64
	// changed is the time of the last change to the inode, in nanoseconds. Unlike
	// the time of modification, no program can set it back.
	changed int64
}

// stamp is the version that a path had.
type stamp struct {
	path string
	version
}

func (s stamp) outdated() bool {
	now, err := versionOf(s.path)
	return err != nil || now != s.version
}

// snapshot collects the stamps of all that a listing depends on.
type snapshot struct {
	// began is a time before the listing was made.
	began   time.Time
	stamps  []stamp
	entries int
	// unreliable says that the stamps may not show a change since the listing.
	unreliable bool
}

func (s *snapshot) add(path string) {
	v, err := versionOf(path)
	// A second change within one tick of the file system's clock would leave the same version.
	tick := 50 * time.Millisecond
	if v.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if err != nil || v.changed > s.began.Add(-tick).UnixNano() {
		s.unreliable = true
	}
	s.stamps = append(s.stamps, stamp{path, v})
}

func (s *snapshot) addGlobalSettings(home, configHome string) {
	configHome = cmp.Or(configHome, filepath.Join(home, ".config"))
	s.add(filepath.Join(home, ".gitconfig"))
	s.add(filepath.Join(configHome, "git", "config"))
	s.add(filepath.Join(configHome, "git", "ignore"))
}

// addExcludesFile adds the ignore file that the user's git settings name, if they name one.
func (s *snapshot) addExcludesFile(ctx context.Context, l *Lister) {
	const notSet = 1 // an exit code of `git config`
	out, err := l.git(ctx, "", "config", "--global", "--null", "--path", "--get-all", "core.excludesFile")
	exit, exited := errors.AsType[*exec.ExitError](err)
	if err != nil && (!exited || exit.ExitCode() != notSet) {
		s.unreliable = true
	}
	for _, path := range splitNames(out) {
		s.add(path)
	}
}

// addParents adds the ignore files that the folders above root have, or may get.
func (s *snapshot) addParents(root string) {
	dir, err := filepath.EvalSymlinks(root)
	if err != nil {
		s.unreliable = true
		return
	}
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		for _, name := range ignoreFiles {
			s.add(filepath.Join(dir, name))
		}
		s.addRepository(filepath.Join(dir, ".git"))
	}
}

// addRepository adds what shows that a .git is there, and its list of excluded
// files. A .git folder itself changes with almost every git command.
func (s *snapshot) addRepository(dotGit string) {
	info, err := os.Stat(dotGit)
	if err != nil || !info.Mode().IsRegular() {
		s.add(join(dotGit, "HEAD"))
		s.add(join(dotGit, "info/exclude"))
		return
	}
	// In a submodule or a linked worktree, the file names the real folder. A
	// worktree's is COMMON/worktrees/NAME, and its excludes are those of COMMON.
	s.add(dotGit)
	data, err := os.ReadFile(dotGit)
	gitDir, ok := strings.CutPrefix(strings.TrimSpace(string(data)), "gitdir: ")
	if err != nil || !ok {
		s.unreliable = true
		return
	}
	gitDir = join(strings.TrimSuffix(dotGit, ".git"), gitDir)
	s.add(join(gitDir, "info/exclude"))
	s.add(join(gitDir, "../../info/exclude"))
}

// addTree adds the folder at path, and each folder and ignore file below it that rg did not skip.
func (s *snapshot) addTree(dir, path string, skipped map[string]bool) {
	folder := join(dir, path)
	// The final separator keeps a pipe from blocking the open.
	entries, err := os.ReadDir(folder + string(filepath.Separator))
	// Stamped after the read, so that a change during it is noticed.
	s.add(folder)
	s.entries += len(entries)
	if err != nil && !errors.Is(err, os.ErrPermission) || s.entries > MaxFiles {
		s.unreliable = true
	}
	for _, entry := range entries {
		switch {
		case s.unreliable:
			return
		case entry.Name() == ".git":
			s.addRepository(join(folder, ".git"))
		case Affects(entry.Name()):
			s.add(join(folder, entry.Name()))
		}
		child := join(path, entry.Name())
		if entry.IsDir() && !skipped[filepath.Clean(child)] {
			s.addTree(dir, child, skipped)
		}
	}
}
