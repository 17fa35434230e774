package listing

import (
	"context"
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
		key := strings.Join(append([]string{program, l.getenv("HOME"), l.getenv("XDG_CONFIG_HOME"), dir}, args...), "\x00")
		cacheable := l.cache != nil && !l.RipgrepIsConfigured() && !slices.ContainsFunc(options, dependsOnMore)
		if cacheable {
			if files, ok := l.cache.get(key); ok {
				return files, true
			}
		}
		files, _, ok := l.ripgrep(l.ctx, program, dir, args)
		if cacheable && ok && len(files) >= l.cache.minFiles() && len(files) <= MaxFiles {
			// Most filters are used once, so a filtered listing is cached when it is needed again.
			if len(options) == 0 || l.cache.noteMiss(key) {
				l.cache.fill(key, func() ([]string, *snapshot) { return l.listForCache(program, dir, args, paths) })
			}
		}
		return files, ok
	})
}

// dependsOnMore reports whether an option makes a listing depend on files that the cache does not watch.
func dependsOnMore(option string) bool {
	return option == "-L" || option == "--follow" || option == "--ignore-file" || option == "--one-file-system"
}

// RipgrepIsConfigured reports whether rg takes further options from a file of
// the user's. A listing obeys them, so it may lead through symbolic links.
func (l *Lister) RipgrepIsConfigured() bool {
	return l != nil && l.getenv("RIPGREP_CONFIG_PATH") != ""
}

// listForCache lists again, and stamps all that the listing depends on. It needs
// rg's debug log, which can take longer than the search, so no call waits for it.
func (l *Lister) listForCache(program, dir string, args, paths []string) ([]string, *snapshot) {
	ctx := context.WithoutCancel(l.ctx)
	if len(paths) == 0 {
		paths = []string{"."}
	}
	s := &snapshot{began: time.Now()}
	s.add(program)
	s.addGlobalSettings(l.getenv("HOME"), l.getenv("XDG_CONFIG_HOME"))
	s.addExcludesFile(ctx, l)
	for _, path := range paths {
		s.addParents(join(dir, path))
	}
	files, log, ok := l.ripgrep(ctx, program, dir, append([]string{"--debug"}, args...))
	s.unreliable = s.unreliable || !ok
	skipped := skippedPaths(log)
	for _, path := range paths {
		s.addTree(dir, path, skipped)
	}
	return files, s
}

// ripgrep runs rg, and returns the files that it names and its standard error.
func (l *Lister) ripgrep(ctx context.Context, program, dir string, args []string) (files []string, log string, ok bool) {
	var stderr cappedBuffer
	cmd := exec.CommandContext(ctx, program, args...)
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
