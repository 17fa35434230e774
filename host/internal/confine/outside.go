package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/internal/environ"
	"github.com/errand/errand/sdk"
)

// RunsOutside reports whether a plan runs a program that the `outside` setting
// names. A background process never does, since it could be typed into later.
func (b *Boundary) RunsOutside(plan sdk.Plan) bool {
	return !plan.Background && slices.ContainsFunc(plan.Effects, b.isOutside)
}

func (b *Boundary) isOutside(e sdk.Effect) bool {
	return e.Kind == sdk.KindRun && slices.ContainsFunc(b.settings.Outside, func(p config.RunPattern) bool {
		return p.Match(e.Words, pattern.AsWritten) == pattern.Yes
	})
}

// filters only pass text along, so they may stand beside a program that runs outside.
var filters = []string{
	"cat", "column", "cut", "echo", "grep", "head", "jq", "nl", "printf", "sleep", "sort", "tac", "tail", "test", "[", "tr", "uniq", "wc",
}

// changesRepository are the words with which a program such as gh has git run hooks.
var changesRepository = []string{"checkout", "clone", "create", "develop", "merge", "sync"}

// splitPath divides the folders of a plan's PATH into those that sandboxed commands
// cannot put a program in, and the rest.
func (b *Boundary) splitPath(plan sdk.Plan) (safe, unsafe []string) {
	writable := b.writableRoots()
	for _, dir := range filepath.SplitList(environ.Get(b.commandEnv(plan.Variables), "PATH")) {
		if filepath.IsAbs(dir) && !withinAny(resolve(dir), writable) {
			safe = append(safe, dir)
		} else {
			unsafe = append(unsafe, dir)
		}
	}
	return safe, unsafe
}

// SafePath returns PATH without the folders that sandboxed commands can write, such
// as an activated .venv. It returns "" if there are none, or if the plan runs a
// program that only they have.
func (b *Boundary) SafePath(plan sdk.Plan) string {
	safe, unsafe := b.splitPath(plan)
	has := func(folders []string, program string) bool {
		return slices.ContainsFunc(folders, func(dir string) bool { return exists(filepath.Join(from(b.caller.Workspace, dir), program)) })
	}
	needsUnsafe := func(e sdk.Effect) bool {
		return e.Kind == sdk.KindRun && len(e.Words) > 0 && has(unsafe, e.Words[0].Text) && !has(safe, e.Words[0].Text)
	}
	if len(unsafe) == 0 || slices.ContainsFunc(plan.Effects, needsUnsafe) {
		return ""
	}
	return strings.Join(safe, string(filepath.ListSeparator))
}

// OutsideRisk says how a plan that runs outside the sandbox could run something
// that a sandboxed command has written. It returns nil if it cannot.
func (b *Boundary) OutsideRisk(plan sdk.Plan) error {
	if err := b.OutsideRiskOnSafePath(plan); err != nil {
		return err
	}
	_, unsafe := b.splitPath(plan)
	switch {
	case len(unsafe) == 0:
		return nil
	case !filepath.IsAbs(unsafe[0]):
		return fmt.Errorf("it looks for programs in the relative folder %q, which is on PATH", unsafe[0])
	}
	return fmt.Errorf("it looks for programs in %s, which is on PATH and writable in the sandbox", unsafe[0])
}

// OutsideRiskOnSafePath is [Boundary.OutsideRisk] for a plan that runs with [Boundary.SafePath].
func (b *Boundary) OutsideRiskOnSafePath(plan sdk.Plan) error {
	writable := b.writableRoots()
	folders := b.foldersOf(plan)
	usesGit := false
	for _, e := range plan.Effects {
		if err := b.effectRisk(e, folders); err != nil {
			return err
		}
		if b.isOutside(e) {
			usesGit = usesGit || e.Words[0].Text == "git" || slices.ContainsFunc(e.Words, func(w sdk.Word) bool { return slices.Contains(changesRepository, w.Text) })
		}
	}
	for _, dir := range folders {
		if err := b.repositoryRisk(dir, writable, usesGit); err != nil {
			return err
		}
	}
	return nil
}

// foldersOf returns the folders that a plan may work in.
func (b *Boundary) foldersOf(plan sdk.Plan) (folders []string) {
	for _, e := range plan.Effects {
		if dir := resolve(e.Path); e.Path != "" && isFolder(dir) && !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	return folders
}

func (b *Boundary) effectRisk(e sdk.Effect, folders []string) error {
	if e.Kind == sdk.KindUnanalyzed {
		return errors.New("a part of it cannot be analyzed")
	}
	if e.Kind != sdk.KindRun || len(e.Words) == 0 {
		return nil
	}
	program := e.Words[0]
	switch {
	case program.Unknown || strings.Contains(program.Text, "/") && withinAny(from(b.caller.Workspace, program.Text), b.writableRoots()):
		return fmt.Errorf("sandboxed commands can replace %s", program)
	case !b.isOutside(e):
		if e.Harmless || slices.Contains(filters, program.Text) && len(e.Written) == 0 {
			return nil
		}
		return fmt.Errorf("it also runs %s, which `outside` does not name; run that in a call of its own", program)
	case len(e.Written) > 0:
		return fmt.Errorf("it gives %s options or variables that can point it at other files", program)
	case program.Text == "git":
		for _, word := range e.Words[1:] {
			if word.Unknown || namesLocalRepository(word.Text, folders) {
				return fmt.Errorf("%s may be a repository on this machine, with hooks of its own", word)
			}
		}
	}
	return nil
}

func namesLocalRepository(word string, folders []string) bool {
	if _, value, isOption := strings.Cut(word, "="); isOption {
		word = value
	}
	if strings.HasPrefix(word, "file:") || strings.Contains(word, "::") || strings.HasPrefix(word, "~") {
		return true
	}
	return word != "" && slices.ContainsFunc(folders, func(dir string) bool {
		path := from(dir, word)
		return exists(path+"/.git") || exists(path+"/HEAD") || exists(path+".git") || exists(path) && !isFolder(path)
	})
}

var (
	// harmlessSetting matches the keys of git's configuration that name no program and no file.
	harmlessSetting = regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|` +
		`worktree|autocrlf|eol|sparsecheckout(cone)?)|remote\..+\.(url|pushurl|fetch|push|tagopt|prune|promisor|partialclonefilter|gh-resolved)|` +
		`submodule\.(.+\.)?(url|active)|lfs\.repositoryformatversion|user\.(name|email)|pull\.(rebase|ff)|push\.(default|autosetupremote)|` +
		`fetch\.prune|(branch|extensions|gc|maintenance|rerere|index|color|init)\..+)$`)
	// networkURL matches https://host/path and user@host:path.
	networkURL = regexp.MustCompile(`^((https?|ssh|git)://|[\w.@-]+:[^:/]|[\w.@-]+:/[^/])`)
)

// repositoryRisk looks at what git would obey in a folder. The sandbox guards the
// workspace's own configuration and hooks, but a command may have made the repository.
func (b *Boundary) repositoryRisk(dir string, writable []string, usesGit bool) error {
	// The answer alternates between an origin and a key with its value.
	settings, err := b.git(dir, "config", "--list", "--show-origin", "-z")
	if errors.Is(err, errNoGit) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("git's configuration in %s cannot be read", dir)
	}
	var remotes []string
	for pair := range slices.Chunk(settings, 2) {
		file, inFile := strings.CutPrefix(pair[0], "file:")
		key, value, _ := strings.Cut(pair[len(pair)-1], "\n")
		if !inFile || filepath.IsAbs(file) && !withinAny(resolve(file), writable) {
			continue
		}
		if !harmlessSetting.MatchString(key) {
			return fmt.Errorf("the repository's setting %s may name a program or a file", key)
		}
		if name, ok := strings.CutPrefix(key, "remote."); ok && strings.HasSuffix(key, "url") {
			remotes = append(remotes, name[:strings.LastIndexByte(name, '.')])
			local := strings.TrimPrefix(value, "file://")
			if usesGit && !networkURL.MatchString(value) && (strings.Contains(value, "::") || !filepath.IsAbs(local) || withinAny(resolve(local), writable)) {
				return fmt.Errorf("the remote %s is a repository that sandboxed commands can change", value)
			}
		}
		// Git takes a remote that it does not know for a path.
		isBranchRemote := strings.HasPrefix(key, "branch.") && strings.HasSuffix(key, "remote")
		if usesGit && isBranchRemote && value != "." && !slices.Contains(remotes, value) && !networkURL.MatchString(value) {
			return fmt.Errorf("the repository's setting %s may name a repository on this machine", key)
		}
	}
	if !usesGit {
		return nil
	}
	return b.hookRisk(dir)
}

// hookRisk refuses hooks, which mostly run the workspace's own scripts, and
// submodules, whose configuration git obeys too.
func (b *Boundary) hookRisk(dir string) error {
	answer, err := b.git(dir, "rev-parse", "--git-path", "hooks")
	if err != nil || len(answer) != 1 {
		return nil // there is no repository
	}
	hooks, _ := os.ReadDir(from(dir, strings.TrimSuffix(answer[0], "\n"))) // without the folder there are no hooks
	for _, hook := range hooks {
		if !strings.HasSuffix(hook.Name(), ".sample") {
			return fmt.Errorf("the repository has the hook %s, which may run the workspace's code", hook.Name())
		}
	}
	repo, ok := findRepository(dir)
	if !ok {
		return nil // a bare repository has no submodules
	}
	const submoduleMode = "160000 "
	entries, err := b.git(repo.top, "ls-files", "--stage", "-z")
	if err != nil {
		return errors.New("the repository's index cannot be read")
	}
	for _, entry := range entries {
		_, name, _ := strings.Cut(entry, "\t")
		if strings.HasPrefix(entry, submoduleMode) && exists(filepath.Join(repo.top, name, ".git")) {
			return fmt.Errorf("git also enters the submodule %s, which sandboxed commands can change", name)
		}
	}
	return nil
}
