package environ

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/supervisor"
)

const (
	// answerLife bounds how long a change goes unseen in a file that the
	// start-up files only source.
	answerLife = 24 * time.Hour
	// failureLife is how long a failure stands before it is paid for again.
	failureLife = 10 * time.Minute

	cachePrefix = "login-environment-"
)

// answer is the outcome of a probe, as it is cached.
type answer struct {
	// inputs is a checksum of what the probe depended on.
	inputs  string
	failure string
	env     []string
}

// Added returns what the login shell adds, from the cache while that is good.
// With an error it may still return the last answer that the same files gave.
func (l *Login) Added(ctx context.Context) ([]string, error) {
	if cached, good := l.loadCurrent(); good {
		return cached.result()
	}
	return l.Probe(ctx)
}

// Cached returns what [Login.Added] would, if that takes no probe. It needs no Pool.
func (l *Login) Cached() (added []string, ok bool) {
	cached, good := l.loadCurrent()
	return cached.env, good
}

func (l *Login) loadCurrent() (cached answer, good bool) {
	cached, age := load(l.cacheFile())
	life := answerLife
	if cached.failure != "" {
		life = failureLife
	}
	return cached, cached.inputs == l.inputs() && age <= life && age >= -time.Minute
}

// Probe is [Login.Added] without trust in the cache, which it renews.
func (l *Login) Probe(ctx context.Context) ([]string, error) {
	fresh := answer{inputs: l.inputs()}
	env, err := l.probe(ctx)
	if errors.Is(err, context.Canceled) || errors.Is(err, supervisor.ErrClosed) {
		return nil, err
	}
	fresh.env = env
	if err != nil {
		fresh.failure = err.Error()
		cached, _ := load(l.cacheFile())
		if cached.inputs == fresh.inputs {
			fresh.env = cached.env
		}
	}
	_ = l.store(fresh) // without the cache, the next host only probes again
	l.removeCachesWithUnset()
	return fresh.result()
}

// removeCachesWithUnset removes what was cached for another login shell or user,
// if it holds a variable that has since been unset.
func (l *Login) removeCachesWithUnset() {
	entries, _ := os.ReadDir(l.StateDir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), cachePrefix) {
			continue
		}
		path := filepath.Join(l.StateDir, entry.Name())
		cached, _ := load(path)
		if slices.ContainsFunc(cached.env, l.isUnset) {
			_ = os.Remove(path) // another host may have been quicker
		}
	}
}

func (a answer) result() ([]string, error) {
	if a.failure != "" {
		return a.env, errors.New(a.failure)
	}
	return a.env, nil
}

// cacheFile differs with the seed, so that hosts which differ in it do not undo each other's work.
func (l *Login) cacheFile() string {
	return filepath.Join(l.StateDir, cachePrefix+sum(l.seed()))
}

// load returns the zero answer if there is none. The file is a list of
// NUL-terminated fields, since values need not be text.
func load(path string) (_ answer, age time.Duration) {
	data, err := os.ReadFile(path)
	info, statErr := os.Stat(path)
	fields := strings.Split(string(data), "\x00")
	if err != nil || statErr != nil || len(fields) < 3 || fields[len(fields)-1] != "" {
		return answer{}, 0
	}
	return answer{inputs: fields[0], failure: fields[1], env: fields[2 : len(fields)-1]}, time.Since(info.ModTime())
}

func (l *Login) store(a answer) error {
	if err := os.MkdirAll(l.StateDir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(l.StateDir, ".login-environment-") // mode 0600
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(strings.Join(slices.Concat([]string{a.inputs, a.failure}, a.env, []string{""}), "\x00"))
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), l.cacheFile())
}

// inputs returns a checksum of the unset patterns, and of the stamp of
// every file that the shell may read as it starts.
func (l *Login) inputs() string {
	facts := slices.Clone(l.Unset)
	note := func(path string) (isDir bool) {
		info, err := os.Stat(path)
		if err == nil {
			facts = append(facts, fmt.Sprint(path, filestamp.Of(info)))
		}
		return err == nil && info.IsDir()
	}
	for _, path := range l.startUpPaths() {
		if note(path) {
			entries, _ := os.ReadDir(path) // the shell cannot read it either
			for _, entry := range entries {
				note(filepath.Join(path, entry.Name()))
			}
		}
	}
	return sum(facts)
}

func (l *Login) startUpPaths() []string {
	paths := []string{l.Shell}
	add := func(dir string, names ...string) {
		for _, name := range names {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	add("/etc", "profile", "profile.d", "environment", "paths", "paths.d")
	// Any shell's files may source Bash's.
	add("/etc", "bashrc", "bash.bashrc")
	add(l.Home, ".profile", ".bash_profile", ".bash_login", ".bashrc", ".bashrc.d", ".bash_aliases")
	switch name := filepath.Base(l.Shell); {
	case strings.Contains(name, "zsh"):
		add("/etc", "zsh", "zshenv", "zprofile", "zshrc", "zlogin")
		add(l.Home, ".zshenv")
		add(cmp.Or(Get(l.Host, "ZDOTDIR"), l.Home), ".zshenv", ".zprofile", ".zshrc", ".zlogin")
	case strings.Contains(name, "fish"):
		add("/etc", "fish", "fish/conf.d")
		add(cmp.Or(Get(l.Host, "XDG_CONFIG_HOME"), filepath.Join(l.Home, ".config")), "fish/config.fish", "fish/conf.d", "fish/fish_variables")
	case strings.Contains(name, "csh"):
		add("/etc", "csh.cshrc", "csh.login")
		add(l.Home, ".cshrc", ".tcshrc", ".login")
	case strings.Contains(name, "ksh"):
		add(l.Home, ".kshrc", ".mkshrc")
	}
	return paths
}

func sum(list []string) string {
	hash := fnv.New64a()
	hash.Write([]byte(strings.Join(list, "\x00")))
	return strconv.FormatUint(hash.Sum64(), 16)
}
