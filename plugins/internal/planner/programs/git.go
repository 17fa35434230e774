package programs

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// gitSwitchedOff are the settings that keep Git from starting a pager, an editor or a signer.
var gitSwitchedOff = strings.Fields(`core.pager=cat core.editor=true core.editor=: sequence.editor=true sequence.editor=:
	commit.gpgsign=false commit.gpgSign=false tag.gpgsign=false tag.gpgSign=false`)

// planGit checks the settings given with -c, most of which can name a program.
func planGit(c *call) {
	c.checkBareRepository()
	for _, setting := range c.values(script) {
		key, _, ok := strings.Cut(strings.ToLower(setting.Start()), "=")
		section, _, _ := strings.Cut(key, ".")
		if slices.ContainsFunc(gitSwitchedOff, setting.Is) {
			continue
		}
		if !ok || section != "color" && section != "advice" &&
			!slices.Contains([]string{"user.name", "user.email", "core.quotepath", "init.defaultbranch"}, key) {
			c.unanalyzed("the setting -c %s is not known to be harmless", setting.Text)
		}
	}
}

// checkBareRepository finds a folder of the workspace that Git would take for a
// repository although it is not called .git. Rules guard only that name, and
// even `git status` runs the programs that a repository's config names.
func (c *call) checkBareRepository() {
	dir, ok := c.Disk().Target(c.dir, false)
	for ok && c.Disk().Lstat(disk.Join(dir, ".git/HEAD")) == nil && c.InWorkspace(dir, false) && filepath.Base(dir) != ".git" {
		head := disk.Join(dir, "HEAD")
		if c.Disk().Lstat(head) != nil || c.Disk().Created(head) {
			c.unanalyzed("%s may be a bare repository, whose settings can run programs", dir)
			return
		}
		dir, ok = filepath.Dir(dir), dir != filepath.Dir(dir)
	}
}

// gitOnlyLooks reports whether a subcommand and its arguments change nothing that the plan does not show.
func gitOnlyLooks(words []Arg) bool {
	if len(words) == 2 && words[0].Is("branch") && words[1].Is("--show-current") {
		return true
	}
	return slices.ContainsFunc([]string{"blame", "diff", "grep", "log", "ls-files", "merge-base", "rev-list", "rev-parse", "show", "status"}, words[0].Is)
}

// planGitShow plans the subcommands that print files, or their history.
func planGitShow(c *call) {
	if c.name == "git diff" && len(c.operands) >= 2 && c.outsideIndex() {
		c.on |= tree
	}
	if c.has(tree) {
		c.apply(roleRead, c.operands...)
		return
	}
	for _, lines := range c.values(script) {
		c.gitObject(lines)
	}
	for i, operand := range c.operands {
		switch {
		case c.dashes >= 0 && i >= c.dashes:
			c.gitPath(operand)
		case c.exists(operand):
			c.apply(roleList, operand)
		default:
			c.gitObject(operand)
		}
	}
}

// planGitFiles describes the output of `git ls-files`, where that is only names.
func planGitFiles(c *call) {
	var options []string
	nul := false
	for _, s := range c.settings {
		switch s.name {
		case "-z":
			nul = true
		case "-c", "--cached", "-o", "--others", "--exclude-standard":
			options = append(options, s.name)
		case "-m", "--modified", "-d", "--deleted":
			// To find these, git would run the repository's filters before the call is judged.
			options = append(options, "--cached")
		default:
			return
		}
	}
	// An earlier write may have changed what is ignored.
	if c.DiskChanged() && c.hasOption("--exclude-standard") {
		return
	}
	c.output = c.listing(nul, func() ([]string, bool) {
		names, ok := c.gitFiles(options, c.operands)
		// Git quotes other names, unless they end in NUL.
		quoted := func(name string) bool {
			return utf8.RuneCountInString(name) < len(name) || strings.ContainsAny(name, `"\`)
		}
		return names, ok && (nul || !slices.ContainsFunc(names, quoted))
	})
}

// gitFiles asks git for the files that `git ls-files` would name with options and pathspecs.
func (c *call) gitFiles(options []string, pathspecs []Arg) ([]string, bool) {
	// A global option such as --icase-pathspecs changes what the pathspecs mean.
	changesPathspecs := slices.ContainsFunc(c.args, func(arg Arg) bool { return strings.HasSuffix(arg.Text, "-pathspecs") })
	if changesPathspecs || slices.ContainsFunc(pathspecs, func(arg Arg) bool { return arg.Unknown }) || len(c.args) > maxSearchWords {
		return nil, false
	}
	args := append(slices.Clone(options), "--")
	for _, pathspec := range pathspecs {
		args = append(args, pathspec.Text)
	}
	return c.Lister().Git(c.dir, args...)
}

// outsideIndex reports whether git diff would compare two paths on disk, as it
// does without being told when one is outside the repository.
func (c *call) outsideIndex() bool {
	onDisk := func(arg Arg) bool { return arg.Is("-") || c.exists(arg) || c.Disk().Created(c.join(arg.Text)) }
	if !onDisk(c.operands[0]) || !onDisk(c.operands[1]) {
		return false
	}
	_, inRepository := c.Disk().Repository(c.dir)
	return !inRepository || !filepath.IsLocal(c.operands[0].Text) || !filepath.IsLocal(c.operands[1].Text)
}

// gitPath adds the read of a pathspec, which may name a file that is gone from disk.
func (c *call) gitPath(arg Arg) {
	if strings.HasPrefix(arg.Start(), ":") {
		c.gitObject(arg)
		return
	}
	c.access(arg, sdk.Effect{Kind: sdk.KindRead, Possible: !c.exists(arg)})
}

// gitObject adds the read of the path in REVISION:PATH, :/PATH or :(top)PATH.
func (c *call) gitObject(arg Arg) {
	if arg.Inert {
		// The unknown parts are revisions or empty, so the rest may still name a file.
		known := Known(strings.ReplaceAll(arg.Template, Placeholder, ""))
		if strings.Contains(known.Text, ":") && !strings.HasSuffix(arg.Template, known.Text[strings.IndexByte(known.Text, ':'):]) {
			c.unanalyzed("%s could name a file", arg.Text)
		}
		c.possible(known)
		arg = known
	}
	if arg.Unknown {
		if !arg.Numeric {
			c.unanalyzed("%s could name a file", arg.Text)
		}
		return
	}
	at := strings.LastIndexByte(arg.Text, ':')
	path := arg.Text[at+1:]
	if at < 0 || path == "" || path[0] == '!' || path[0] == '^' || strings.HasPrefix(path, "(exclude") {
		return
	}
	if path[0] == '(' {
		_, path, _ = strings.Cut(path, ")")
	}
	path = strings.TrimPrefix(path, "/")
	c.Add(sdk.Effect{Kind: sdk.KindRead, Path: disk.Join(c.dir, path), Possible: true})
	if top, ok := c.Disk().Repository(c.dir); ok {
		c.Add(sdk.Effect{Kind: sdk.KindRead, Path: disk.Join(top, path), Possible: true})
	}
}

func planGitConfig(c *call) {
	reads := c.has(query) || len(c.operands) < 2 && !c.has(inPlace)
	if len(c.operands) > 0 {
		first := c.operands[0]
		reads = reads && !first.Is("edit") || first.Is("get") || first.Is("list")
	}
	if files := c.values(target); files != nil {
		c.apply(roleRead, files...)
		if !reads {
			c.apply(roleWrite, files...)
		}
		return
	}
	top, ok := c.Disk().Repository(c.dir)
	switch {
	case reads:
	case c.has(global):
		c.Add(sdk.Write(disk.Join(c.Home(), ".gitconfig")))
	case ok:
		c.Add(sdk.Write(disk.Join(top, ".git/config")))
	default:
		c.apply(roleWrite, Known(".git/config"))
	}
}

// planGitRunner plans `git bisect run` and `git submodule foreach`.
func planGitRunner(c *call) {
	at := slices.IndexFunc(c.operands, func(arg Arg) bool { return !strings.HasPrefix(arg.Start(), "-") })
	if at < 0 {
		return
	}
	verb, command := c.operands[at], c.operands[at+1:]
	switch {
	case verb.Unknown:
		c.unanalyzed("%s stands for a subcommand that is not known", verb.Text)
	case verb.Is("run") && len(command) > 0:
		c.Start(command, c.dir)
	case verb.Is("foreach"):
		for len(command) > 0 && strings.HasPrefix(command[0].Start(), "-") {
			command = command[1:]
		}
		c.unanalyzed("it runs a command in folders that are not known")
		c.apply(roleShell, Joined(command))
	default:
		c.apply(roleMaybe, command...)
	}
}
