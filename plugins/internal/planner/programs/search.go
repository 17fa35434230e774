package programs

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/sdk"
)

func planGrep(c *call) {
	for _, action := range c.values(query) {
		if !action.Is("skip") && !action.Is("read") {
			c.on |= tree | here
		}
	}
	_, files := c.scriptsAndFiles(c.operands)
	if len(files) == 0 && c.has(here) {
		files = []Arg{Known(".")}
	}
	var filters []setting
	for _, s := range c.settings {
		if s.mode&(include|exclude) != 0 {
			filters = append(filters, s)
		}
	}
	if !c.has(tree) || c.has(hidden) || filters == nil {
		c.apply(roleRead, files...)
		return
	}
	// The last filter that matches decides. If none does, the first one's kind does.
	c.readFiltered(files, true, func(name string) bool {
		for _, filter := range slices.Backward(filters) {
			if matches, sure := matchName(filter.value, name); !sure || matches {
				return !sure || filter.mode&include != 0
			}
		}
		return filters[0].mode&exclude != 0
	})
}

func planRipgrep(c *call) {
	unrestricted := 0
	for _, s := range c.settings {
		if s.mode&relative != 0 {
			unrestricted++
		}
		// A type selects hidden files too, and these have dot files among them.
		if unrestricted > 1 || s.mode&query != 0 && (s.value.Unknown || s.value.Is("sh") || s.value.Is("all")) {
			c.on |= hidden
		}
	}
	_, files := c.scriptsAndFiles(c.operands)
	if len(files) == 0 && (!c.Input().Data || c.has(namesOnly) || c.readsPatternsFromInput()) {
		files = []Arg{Known(".")}
	}
	globs := slices.DeleteFunc(c.values(include), func(glob Arg) bool { return strings.HasPrefix(glob.Start(), "!") })
	if c.has(hidden|namesOnly) || len(globs) == 0 {
		c.apply(roleRead, files...)
		return
	}
	// A glob brings back the hidden names that it matches.
	c.readFiltered(files, false, func(name string) bool {
		return slices.ContainsFunc(globs, func(glob Arg) bool { return mayMatch(glob, name) })
	})
}

func (c *call) readsPatternsFromInput() bool {
	return slices.ContainsFunc(c.settings, func(s setting) bool { return s.role == roleRead && s.value.Is("-") })
}

// mayMatch reports whether a ripgrep glob could match a file or folder called name.
func mayMatch(glob Arg, name string) bool {
	before, rest, braces := strings.Cut(strings.ToLower(glob.Text), "{")
	choices, after, _ := strings.Cut(rest, "}")
	if !braces {
		choices, after = "", ""
	}
	for choice := range strings.SplitSeq(choices, ",") {
		glob.Text = path.Base(before + choice + after)
		if matches, sure := matchName(glob, strings.ToLower(name)); matches || !sure {
			return true
		}
	}
	return false
}

// matchName matches the globs that mean the same to every program.
func matchName(glob Arg, name string) (matches, sure bool) {
	if glob.Unknown || strings.ContainsAny(glob.Text, `[]{}\/?`) {
		return false, false
	}
	matches, err := path.Match(glob.Text, name)
	return matches, err == nil
}

// readFiltered adds the reads of a search that filters by name. An effect can
// leave out only hidden files, so the hidden ones that pass are added apart.
// That spares `grep -r --include='*.go'` a question about .env.
func (c *call) readFiltered(roots []Arg, entersHidden bool, passes func(name string) bool) {
	for _, root := range roots {
		if !c.isDir(root) || c.has(follow) || len(c.args) > maxFiltered {
			c.on |= hidden
			c.apply(roleRead, root)
			c.on &^= hidden
			continue
		}
		dir := disk.Join(c.dir, root.Text)
		var found []string
		complete := c.Disk().Walk(dir, func(rel string, entry fs.DirEntry) bool {
			top := hiddenPart(rel)
			switch {
			case top == "":
				return true
			case len(found) > maxHidden || slices.Contains(found, top):
				return false
			case entersHidden && entry.IsDir():
				return true
			case passes(entry.Name()):
				found = append(found, top)
			}
			return false
		})
		if complete = complete && len(found) <= maxHidden; !complete {
			found = nil
		}
		c.Add(sdk.Effect{Kind: sdk.KindRead, Path: dir, Tree: true, SkipHidden: complete})
		slices.Sort(found)
		for _, rel := range found {
			// A search that meets a protected file asks, where naming the file is
			// denied. So only a file picked by its extension is named.
			if !c.Disk().IsDir(disk.Join(dir, rel)) && strings.Count(path.Base(rel), ".") < 2 {
				rel = path.Dir(rel)
			}
			c.Add(sdk.Effect{Kind: sdk.KindRead, Path: disk.Join(dir, rel), Tree: true})
		}
	}
}

const (
	maxHidden = 32
	// maxFiltered bounds the words of a search whose filters are tried on each name.
	maxFiltered = 128
)

// hiddenPart returns rel up to its first hidden name, or "" if it has none.
func hiddenPart(rel string) string {
	at := strings.Index("/"+rel, "/.")
	if at < 0 {
		return ""
	}
	if end := strings.IndexByte(rel[at:], '/'); end >= 0 {
		return rel[:at+end]
	}
	return rel
}

func planGitGrep(c *call) {
	_, paths := c.scriptsAndFiles(c.operands)
	// Git's * crosses folders, so that *.go picks files by their name alone.
	if len(paths) > 0 && !slices.ContainsFunc(paths, func(path Arg) bool { return !isExtensionGlob(path) }) {
		c.readFiltered([]Arg{Known(".")}, true, func(name string) bool {
			return slices.ContainsFunc(paths, func(glob Arg) bool { return mayMatch(glob, name) })
		})
		return
	}
	whole := len(paths) == 0
	for _, path := range paths {
		if path.Unknown || c.exists(path) {
			c.apply(roleRead, path)
			continue
		}
		// A revision, or a pathspec that may match anywhere.
		c.gitObject(path)
		whole = true
	}
	if whole {
		c.apply(roleRead, Known("."))
	}
}

func isExtensionGlob(arg Arg) bool {
	extension, ok := strings.CutPrefix(arg.Text, "*.")
	return ok && !arg.Unknown && !strings.ContainsAny(extension, `*?[]{}\/:`)
}
