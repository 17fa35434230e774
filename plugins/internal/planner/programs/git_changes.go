package programs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// planGitAdd plans the subcommands that copy files into the repository. A folder
// is no tree unless forced, because Git passes over its ignored files.
func planGitAdd(c *call) {
	addsUntracked := c.name != "git commit" && !c.has(exclude)
	if addsUntracked && !c.has(tree) && (len(c.operands) > 0 || c.has(here)) {
		c.readUntracked(c.operands)
	}
	for _, operand := range c.operands {
		switch {
		case !c.has(tree):
			c.gitPath(operand)
		case operand.Unknown || c.exists(operand):
			c.apply(roleRead, operand)
		default:
			c.apply(roleRead, c.workTree())
		}
	}
	if len(c.operands) == 0 && c.has(tree) && c.has(here) {
		c.apply(roleRead, c.workTree())
	}
}

// workTree returns the top of the repository, or the working directory if there is none.
func (c *call) workTree() Arg {
	if top, ok := c.Disk().Repository(c.dir); ok {
		return Known(top)
	}
	return Known(".")
}

// planGitStash plans `git stash`, whose --all takes the ignored files into the repository too.
func planGitStash(c *call) {
	planGitShow(c)
	listsOrShows := len(c.operands) > 0 && (c.operands[0].Is("list") || c.operands[0].Is("show"))
	if !listsOrShows && (c.hasOption("-u") || c.hasOption("--include-untracked")) {
		c.readUntracked(nil)
	}
	if c.has(hidden) {
		c.access(c.workTree(), sdk.Effect{Kind: sdk.KindRead, Tree: true})
	}
}

func planGitRestore(c *call) {
	if !c.has(query) || c.has(inPlace) {
		c.apply(roleMayWrite, c.operands...)
	}
}

// planGitClean plans the removal of untracked files. They have no copy in the
// repository, so these are certain writes, as those of rm are.
func planGitClean(c *call) {
	if c.has(query) {
		return
	}
	if c.cleanListed() {
		return
	}
	pathspecs := c.operands
	if len(pathspecs) == 0 {
		pathspecs = []Arg{Known(".")}
	}
	for _, pathspec := range pathspecs {
		switch {
		case strings.HasPrefix(pathspec.Text, ":"):
			c.cleanFolder(c.workTree())
		case !pathspec.Unknown && strings.ContainsAny(pathspec.Text, `*?[\`):
			c.cleanFolder(Known(c.sourceRoot(strings.ReplaceAll(pathspec.Text, `\`, "*"))))
		case c.isDir(pathspec):
			c.cleanFolder(pathspec)
		default:
			c.access(pathspec, sdk.Effect{Kind: sdk.KindWrite, NoFollow: true})
		}
	}
}

// cleanListed adds the removal of the files that git calls untracked, and reports whether those are known.
func (c *call) cleanListed() bool {
	if c.DiskChanged() || c.hasOption("-e") || c.hasOption("--exclude") {
		return false
	}
	options := []string{"--others", "--directory"}
	if !c.has(hidden) {
		options = append(options, "--exclude-standard")
	}
	names, ok := c.gitFiles(options, c.operands)
	if !ok || len(names) > MaxListed {
		return false
	}
	// The folder stands for files that appear before the command runs.
	c.Add(sdk.Write(c.dir))
	for _, name := range names {
		name, isDir := strings.CutSuffix(name, "/")
		if name == "." {
			c.cleanFolder(Known(name))
		} else {
			c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: c.join(name), Tree: isDir, NoFollow: true})
		}
	}
	return true
}

// cleanFolder adds the removal of what is in a folder, but for the repository's own data.
func (c *call) cleanFolder(folder Arg) {
	dir := c.join(folder.Text)
	if c.Disk().Lstat(disk.Join(dir, ".git")) == nil {
		c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: dir, Tree: true, NoFollow: true})
		return
	}
	c.Add(sdk.Write(dir))
	complete := c.Disk().Walk(dir, func(name string, entry fs.DirEntry) bool {
		if name != ".git" {
			c.Add(sdk.Effect{Kind: sdk.KindWrite, Path: disk.Join(dir, name), Tree: entry.IsDir(), NoFollow: true})
		}
		return false
	})
	if !complete {
		c.unanalyzed("%s has too many files to follow", dir)
	}
}

func planGitRemove(c *call) {
	if c.has(query) {
		return
	}
	for _, operand := range c.operands {
		c.toolAccess(operand, sdk.Effect{Kind: sdk.KindWrite, NoFollow: true})
	}
}

// planGitMove plans `git mv`. A folder takes its untracked and ignored files
// along, so it is moved as by mv, and so is a link.
func planGitMove(c *call) {
	if c.has(namesOnly) {
		return
	}
	write := sdk.Effect{Kind: sdk.KindWrite, NoFollow: true}
	c.transfers(func(source Arg, dest string) {
		if !c.isRegular(source) {
			c.on |= tree | noFollow | inPlace
			c.copyTo(source, dest)
			return
		}
		c.possible(source)
		c.toolAccess(source, write)
		c.toolAccess(Known(dest), write)
	})
}

func planGitWorktree(c *call) {
	if len(c.operands) < 2 {
		return
	}
	verb, paths := c.operands[0], c.operands[1:]
	switch {
	case verb.Unknown:
		c.unanalyzed("%s stands for a subcommand that is not known", verb.Text)
	case verb.Is("add"):
		c.requireOneWord(paths[0])
		c.apply(roleMayWrite, paths[0])
		c.newRepository(paths[0])
	case verb.Is("remove"), verb.Is("move"):
		// Git also finds a work tree by the end of its path.
		if !c.exists(paths[0]) {
			c.unanalyzed("the folder of the work tree %s is not known", paths[0].Text)
		}
		c.apply(roleMayWrite, paths...)
	}
}

func planGitClone(c *call) {
	if len(c.operands) == 0 {
		return
	}
	repository := c.operands[0]
	c.requireOneWord(repository)
	c.maybe(repository)
	if strings.Contains(repository.Start(), "://") {
		c.connect(repository, "")
	} else if remote(repository) {
		host, _, _ := strings.Cut(repository.Start(), ":")
		c.connect(Known(host), "ssh")
	}
	var folder Arg
	switch {
	case len(c.operands) > 1:
		folder = c.operands[1]
	case repository.Unknown:
		return
	default:
		name := path.Base(strings.ReplaceAll(strings.TrimSuffix(repository.Text, "/.git"), ":", "/"))
		folder = Known(strings.TrimSuffix(name, ".git"))
	}
	c.apply(roleMayWrite, folder)
	c.newRepository(folder)
}

// planGitMailbox plans `git am`. A mail may encode its patch, so it is not read.
func planGitMailbox(c *call) {
	c.apply(roleRead, c.operands...)
	if !c.has(query) {
		c.unanalyzed("the patch names the files that it changes")
	}
}

// planGitApply adds the writes of the files that a patch names, where its text is known.
func planGitApply(c *call) {
	c.apply(roleRead, c.operands...)
	if c.has(query) {
		return
	}
	patches := c.operands
	if len(patches) == 0 {
		patches = []Arg{Known("-")}
	}
	for _, patch := range patches {
		text, known := c.content(patch)
		names, plain := patchedFiles(text)
		if !known || !plain || slices.ContainsFunc(c.values(script), func(strip Arg) bool { return !strip.Is("1") }) {
			c.unanalyzed("the patch names the files that it changes")
			continue
		}
		// Git's own format names files from the top, and any other from the working directory.
		for _, name := range names {
			for _, dir := range []string{c.join(c.workTree().Text), c.dir} {
				c.toolAccess(Known(disk.Join(dir, name)), sdk.Effect{Kind: sdk.KindWrite, NoFollow: true})
			}
		}
	}
}

// content returns what a program will read from a file, or from - for its input, if that is known.
func (c *call) content(file Arg) (string, bool) {
	if file.Is("-") {
		if text := c.Input().Text; text != nil {
			return text.Text, !text.Unknown
		}
		return "", false
	}
	if file.Unknown {
		return "", false
	}
	return c.ReadFile(c.join(file.Text))
}

// patchedFiles returns every name in the headers of a patch, and whether they
// are all plain: without quotes or spaces, which Git has rules of its own for.
func patchedFiles(patch string) (names []string, plain bool) {
	previous := ""
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		var prefixed []string
		words := strings.Split(line, " ")
		switch {
		case strings.HasPrefix(line, "diff --git "):
			if len(words) != 4 {
				return nil, false
			}
			prefixed = words[2:]
		case strings.HasPrefix(line, "rename "), strings.HasPrefix(line, "copy "):
			if len(words) != 3 {
				return nil, false
			}
			prefixed = []string{"a/" + words[2]}
		case strings.HasPrefix(line, "+++ "):
			prefixed = []string{line[len("+++ "):]}
			if old, ok := strings.CutPrefix(previous, "--- "); ok {
				prefixed = append(prefixed, old)
			}
		}
		for _, name := range prefixed {
			name, _, _ = strings.Cut(name, "\t")
			if strings.ContainsAny(name, "\" \r") {
				return nil, false
			}
			if name != "/dev/null" {
				names = append(names, strings.TrimLeft(name[strings.IndexByte(name, '/')+1:], "/"))
			}
		}
		previous = line
	}
	return names, true
}
