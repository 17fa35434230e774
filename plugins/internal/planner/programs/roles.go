package programs

import (
	"path/filepath"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

// apply adds the effects of giving each of args a role.
func (c *call) apply(r role, args ...Arg) {
	for _, arg := range args {
		switch r {
		case roleMaybe:
			c.maybe(arg)
		case roleList:
			c.access(arg, sdk.Effect{Kind: sdk.KindRead})
		case roleRead, roleEdit:
			// To most programs, a lone dash is the standard input.
			if !arg.Is("-") || r == roleEdit || c.has(inPlace) {
				c.access(arg, c.effect(sdk.KindRead))
			}
			if r == roleEdit || c.has(inPlace) {
				c.access(arg, c.effect(sdk.KindWrite))
			}
		case roleWrite:
			c.access(arg, c.effect(sdk.KindWrite))
		case roleMayWrite:
			c.toolAccess(arg, sdk.Effect{Kind: sdk.KindWrite})
		case roleSource:
			c.source(arg)
		case roleConfig:
			if strings.ContainsAny(arg.Text, "={:") && !c.exists(arg) {
				c.unanalyzed("the settings in %s are not followed", arg.Text)
			}
			c.source(arg)
		case roleReport:
			c.reports(arg)
		case roleForward:
			c.forward(arg)
		case roleDir:
			c.enter(arg)
		case roleNames:
			c.apply(roleRead, arg)
			c.unanalyzed("what it does depends on the content of %s", arg.Text)
		case roleShell:
			c.Script("sh", arg, c.dir)
		}
	}
}

// enter makes a folder the working directory of the call.
func (c *call) enter(folder Arg) {
	path, ok := c.path(folder)
	if !ok {
		return
	}
	c.Add(sdk.Read(path))
	// The read of a longer path is unanalyzed.
	if len(path) <= disk.MaxPath {
		c.dir = path
	}
}

// effect is a read or a write of the kind that the modes call for.
func (c *call) effect(kind sdk.Kind) sdk.Effect {
	effect := sdk.Effect{Kind: kind, NoFollow: c.has(noFollow)}
	if c.has(tree) && !c.has(namesOnly) {
		effect.Tree, effect.FollowLinks = true, c.has(follow)
	}
	return effect
}

func (c *call) join(name string) string { return disk.Join(c.dir, name) }

// path returns the absolute path that arg stands for, if it is one and is known.
func (c *call) path(arg Arg) (string, bool) {
	if arg.Unknown && !arg.Pipe {
		c.unanalyzed("%s stands for a file that is not known", arg.Text)
	}
	return c.join(arg.Text), !arg.Unknown && arg.Text != ""
}

func (c *call) access(arg Arg, effect sdk.Effect) {
	path, ok := c.path(arg)
	effect.Path = path
	if ok && !c.collectListed(arg, effect) {
		c.Add(effect)
	}
}

// toolAccess adds a read or a write by a development tool. The rule that allows
// the tool stands for its work inside the workspace, so there the effect is
// only a possible one. Anywhere else it is judged like any other.
func (c *call) toolAccess(arg Arg, effect sdk.Effect) {
	path, ok := c.path(arg)
	if ok {
		effect.Path, effect.Possible = path, c.InWorkspace(path, effect.NoFollow)
		c.Add(effect)
	}
}

// source adds the effects on a tool's input, which may go on as in ./pkg/...,
// src/**/*.ts or test_a.py::test_b. In mode inPlace the tool rewrites it.
func (c *call) source(arg Arg) {
	if arg.Is("-") || arg.Is("") || arg.isOnlyInert() && !c.has(inPlace) {
		return
	}
	if arg.Unknown {
		c.apply(roleRead, arg)
		return
	}
	if !c.exists(arg) {
		arg = Known(c.sourceRoot(arg.Text))
	}
	switch {
	case c.has(tree):
		c.apply(roleRead, arg)
	case c.has(inPlace) && c.exists(arg) && !c.isDir(arg):
		c.apply(roleEdit, arg)
	case c.has(inPlace):
		// Only the files of the tool's language change, so a folder is no tree.
		c.possible(arg)
		c.apply(roleMayWrite, arg)
	case c.exists(arg):
		c.toolAccess(arg, sdk.Effect{Kind: sdk.KindRead})
	}
}

// sourceRoot returns the file or folder that a pattern for a tool's input starts in.
func (c *call) sourceRoot(pattern string) string {
	pattern, _, _ = strings.Cut(pattern, "::")
	pattern = strings.ReplaceAll(pattern, "...", "*")
	at := strings.IndexAny(pattern, "*?[{(")
	if at < 0 {
		return pattern
	}
	if rest := pattern[at:]; strings.Contains(rest, "..") || strings.Contains(rest, "{/") || strings.Contains(rest, ",/") {
		c.unanalyzed("the pattern %s may match files anywhere", pattern)
	}
	folder, _ := filepath.Split(pattern[:at])
	if folder == "" || folder == "./" {
		return "."
	}
	return folder
}

// reports adds the writes of a list such as text,html:out/coverage.
func (c *call) reports(list Arg) {
	if list.Unknown {
		c.apply(roleMayWrite, list)
		return
	}
	for report := range strings.SplitSeq(list.Text, ",") {
		if _, file, ok := strings.Cut(report, ":"); ok {
			c.apply(roleMayWrite, Known(file))
		}
	}
}

// forward plans a word that a project's script gets. The script may hand it to
// any tool, so a path outside the workspace is taken to be written.
func (c *call) forward(arg Arg) {
	if arg.Unknown {
		if !arg.Numeric && !arg.isOnlyInert() {
			c.unanalyzed("%s could name a file", arg.Text)
		}
		return
	}
	for _, name := range pathsIn(arg.Text) {
		c.possible(Known(name))
		if c.leavesWorkspace(name) {
			c.Add(sdk.Write(c.join(name)))
		}
	}
}

// leavesWorkspace reports whether text is a path outside the workspace. Text such
// as /api/users, whose first folder does not exist, is taken for no path.
func (c *call) leavesWorkspace(text string) bool {
	first, _, _ := strings.Cut(strings.TrimLeft(text, "/"), "/")
	if strings.HasPrefix(text, "/") {
		first = "/" + first
	}
	return len(text) <= disk.MaxPath && (c.exists(Known(first)) || strings.Contains(text, "../")) && !c.InWorkspace(c.join(text), false)
}

// pathsIn returns what may be a path in a word of unknown meaning: the word
// itself, and what follows the marks in --file=PATH, -fPATH, @PATH and file://PATH.
func pathsIn(word string) []string {
	paths := []string{word}
	if len(word) > 2 && word[0] == '-' && word[1] != '-' {
		paths = append(paths, word[2:])
	}
	for _, mark := range [...]string{"=", "@", "file://"} {
		if _, rest, ok := strings.Cut(word, mark); ok {
			paths = append(paths, rest)
		}
	}
	return paths
}

// maybe adds a possible read for each existing path in a word of unknown meaning.
func (c *call) maybe(arg Arg) {
	if arg.Unknown {
		return
	}
	for _, name := range pathsIn(arg.Text) {
		c.possible(Known(name))
	}
}

// possible adds a possible read if arg names something that exists.
func (c *call) possible(arg Arg) {
	if c.exists(arg) {
		c.Add(sdk.Effect{Kind: sdk.KindRead, Path: c.join(arg.Text), Possible: true})
	}
}

func (c *call) exists(arg Arg) bool {
	if arg.Unknown || arg.Text == "" || len(arg.Text) > disk.MaxPath {
		return false
	}
	return c.Disk().Lstat(c.join(arg.Text)) != nil
}

func (c *call) isRegular(arg Arg) bool {
	if arg.Unknown {
		return false
	}
	info := c.Disk().Lstat(c.join(arg.Text))
	return info != nil && info.Mode().IsRegular()
}

func (c *call) isDir(arg Arg) bool {
	return !arg.Unknown && c.Disk().IsDir(c.join(arg.Text))
}
