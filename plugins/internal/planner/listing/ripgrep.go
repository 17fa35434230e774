package listing

import (
	"errors"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Ripgrep returns, in order, the files that rg would search in dir when given
// the paths and those of its options that select files. Each file starts with
// the path that it was found under. With no paths, rg searches dir.
func (l *Lister) Ripgrep(dir string, options, paths []string) ([]string, bool) {
	args := slices.Concat(options, []string{"--files", "--null", "--color=never", "--path-separator=/", "--"}, paths)
	return l.once(append([]string{"rg", dir}, args...), func() ([]string, bool) {
		program := l.lookPath("rg")
		if program == "" {
			return nil, false
		}
		// Options make a listing depend on more than the cache watches.
		if l.cache == nil || len(options) > 0 || l.RipgrepIsConfigured() {
			files, _, ok := l.ripgrep(program, dir, args)
			return files, ok
		}
		return l.cachedRipgrep(program, dir, args, paths)
	})
}

// RipgrepIsConfigured reports whether rg takes further options from a file of
// the user's. A listing obeys them, so it may lead through symbolic links.
func (l *Lister) RipgrepIsConfigured() bool {
	return l != nil && l.getenv("RIPGREP_CONFIG_PATH") != ""
}

func (l *Lister) cachedRipgrep(program, dir string, args, paths []string) ([]string, bool) {
	key := strings.Join(slices.Concat([]string{program, l.getenv("HOME"), l.getenv("XDG_CONFIG_HOME"), dir}, paths), "\x00")
	if files, ok := l.cache.get(key); ok {
		return files, true
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	s := &snapshot{began: time.Now()}
	s.add(program)
	s.addGlobalSettings(l.getenv("HOME"), l.getenv("XDG_CONFIG_HOME"))
	for _, path := range paths {
		s.addParents(join(dir, path))
	}
	files, log, ok := l.ripgrep(program, dir, append([]string{"--debug"}, args...))
	if !ok || len(files) < l.cache.minFiles() || len(files) > MaxFiles {
		return files, ok
	}
	// The walk takes nearly as long as the listing did, so the call does not wait for it.
	l.cache.filling.Go(func() {
		s.addExcludesFile(l)
		skipped := skippedPaths(log)
		for _, path := range paths {
			s.addTree(dir, path, skipped)
		}
		if !s.unreliable {
			l.cache.put(cacheEntry{key: key, files: files, stamps: s.stamps})
		}
	})
	return files, true
}

// ripgrep runs rg, and returns the files that it names and its standard error.
func (l *Lister) ripgrep(program, dir string, args []string) (files []string, log string, ok bool) {
	var stderr cappedBuffer
	cmd := exec.CommandContext(l.ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, l.env, &stderr
	out, err := output(cmd)
	// rg exits with 1 if there is no file, and with 2 after any error. If it named
	// files too, the error was a folder that the search cannot enter either.
	if exit, exited := errors.AsType[*exec.ExitError](err); exited && (exit.ExitCode() == 1 || exit.ExitCode() == 2 && out != "") {
		err = nil
	}
	if err != nil || stderr.overflowed {
		return nil, "", false
	}
	files = splitNames(out)
	slices.Sort(files)
	return files, stderr.data.String(), true
}

// skippedPaths returns the paths that rg's debug log says it left out. The log's
// form is not promised, but a line that is missed only makes the cache watch more.
func skippedPaths(log string) map[string]bool {
	const before, after = ": ignoring ", ": Ignore("
	skipped := map[string]bool{}
	for line := range strings.Lines(log) {
		source, rest, _ := strings.Cut(line, before)
		if strings.Contains(source, "DEBUG|ignore::walk|") && strings.Count(rest, after) == 1 {
			path, _, _ := strings.Cut(rest, after)
			skipped[filepath.Clean(path)] = true
		}
	}
	return skipped
}

// join does not clean its result, because what .. means depends on the links before it.
func join(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + string(filepath.Separator) + path
}
