package programs

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/sdk"
)

// A search of a folder is planned as a read of the files that it would open.
// Where those cannot be listed, it is a read of all that the folder holds.

// maxSearchWords bounds the words of a search whose files are listed.
const maxSearchWords = 256

// readListed adds the read of some of the files below a folder.
func (c *call) readListed(folder string, files []string, followLinks bool) {
	c.Add(sdk.Effect{Kind: sdk.KindRead, Path: c.join(folder), Tree: true, FollowLinks: followLinks, Listed: true, Files: files})
}

func planGrep(c *call) {
	// GNU's grep takes the next word as the number of lines, and BSD's takes it as the pattern.
	if slices.ContainsFunc(c.args, func(arg Arg) bool { return arg.Is("--context") }) {
		c.unanalyzed("not every grep takes the word after --context as its value; write --context=N")
	}
	for _, action := range c.values(query) {
		if !action.Is("skip") && !action.Is("read") {
			c.on |= tree | here
		}
	}
	_, roots := c.scriptsAndFiles(c.operands)
	if len(roots) == 0 && c.has(here) {
		roots = []Arg{Known(".")}
	}
	filters := newGrepFilters(c.settings)
	// Filters from a file, which turn on mode hidden, could reverse the others.
	listable := c.has(tree) && !c.has(follow|hidden) && filters.key != "" && len(c.args) <= maxSearchWords
	for _, root := range roots {
		if !listable || !c.isDir(root) {
			c.apply(roleRead, root)
			continue
		}
		files, ok := c.Lister().Walk(c.join(root.Text), root.Text+filters.key, func(rel string, isDir bool) bool {
			if isDir {
				return filters.enters(path.Base(rel))
			}
			// BSD's grep also tries each glob on the whole path.
			return filters.reads(path.Base(rel)) || c.BSD() && filters.reads(path.Base(rel), root.Text+"/"+rel)
		})
		if ok {
			c.readListed(root.Text, files, false)
		} else {
			c.apply(roleRead, root)
		}
	}
}

// grepFilters are the --include, --exclude and --exclude-dir of a grep.
type grepFilters struct {
	files   []setting
	folders []Arg
	// key spells them all out. It is empty if there are none.
	key string
}

func newGrepFilters(settings []setting) grepFilters {
	var f grepFilters
	for _, s := range settings {
		switch {
		case s.mode&(include|exclude) != 0:
			f.files = append(f.files, s)
		case s.name == "--exclude-dir":
			f.folders = append(f.folders, s.value)
		default:
			continue
		}
		f.key += "\x00" + s.name + "=" + s.value.Text
	}
	return f
}

func (f grepFilters) enters(name string) bool {
	return !slices.ContainsFunc(f.folders, func(glob Arg) bool {
		matches, _ := matchGlob(glob, name)
		return matches
	})
}

// reads reports whether grep may read a file with these names. The last filter
// that matches decides. If none does, the file is read unless the first is an --include.
func (f grepFilters) reads(names ...string) bool {
	for _, filter := range slices.Backward(f.files) {
		includes := filter.mode&include != 0
		for _, name := range names {
			matches, sure := matchGlob(filter.value, name)
			if matches || !sure && includes {
				return includes
			}
		}
	}
	return len(f.files) == 0 || f.files[0].mode&exclude != 0
}

// matchGlob matches the globs that mean the same to every grep in every locale.
// A * matches a slash too.
func matchGlob(glob Arg, name string) (matches, sure bool) {
	if glob.Unknown || strings.ContainsAny(glob.Text, `[]\/?`) {
		return false, false
	}
	matches, err := path.Match(glob.Text, strings.ReplaceAll(name, "/", "\x00"))
	return matches, err == nil
}

// ripgrepSelectors are the options of rg that decide which files it searches,
// beside those that start with --no-ignore. Options that only narrow the search,
// such as --max-filesize, need not be here, but one that cancels a selector must.
var ripgrepSelectors = strings.Fields(`-g --glob --iglob --glob-case-insensitive -t --type -T --type-not --type-add -. --hidden
	-u --unrestricted --ignore-file --no-require-git --no-config -L --follow --max-depth --maxdepth -d --one-file-system
	--no-glob-case-insensitive --no-one-file-system`)

func planRipgrep(c *call) {
	_, roots := c.scriptsAndFiles(c.operands)
	implied := len(roots) == 0 && (!c.Input().Data || c.has(namesOnly) || c.readsPatternsFromInput())
	if implied {
		roots = []Arg{Known(".")}
	}
	if c.has(namesOnly) || len(c.args) > maxSearchWords {
		c.apply(roleRead, roots...)
		return
	}
	var folders []string
	for _, root := range roots {
		if c.isDir(root) && !root.Is("-") {
			folders = append(folders, root.Text)
		} else {
			c.apply(roleRead, root)
		}
	}
	listings, ok := c.ripgrepFiles(folders, implied)
	for i, folder := range folders {
		if ok {
			c.readListed(folder, listings[i], c.has(follow) || c.Lister().RipgrepIsConfigured())
		} else {
			c.apply(roleRead, Known(folder))
		}
	}
}

func (c *call) readsPatternsFromInput() bool {
	return slices.ContainsFunc(c.settings, func(s setting) bool { return s.role == roleRead && s.value.Is("-") })
}

// ripgrepFiles asks rg which files it would search below each folder. implied
// says that the only folder is the working directory, which rg was not given.
func (c *call) ripgrepFiles(folders []string, implied bool) ([][]string, bool) {
	options, ok := c.ripgrepSelection()
	// With a filter that few files pass, a listing of the whole disk would not end in time.
	isWholeDisk := func(folder string) bool {
		clean := filepath.Clean(c.join(folder))
		return clean == filepath.Dir(clean)
	}
	if !ok || len(folders) == 0 || slices.ContainsFunc(folders, isWholeDisk) {
		return nil, false
	}
	if implied {
		files, ok := c.Lister().Ripgrep(c.dir, options, nil)
		return [][]string{files}, ok
	}
	files, ok := c.Lister().Ripgrep(c.dir, options, folders)
	listings := make([][]string, len(folders))
	found := 0
	for i, folder := range folders {
		prefix := strings.TrimSuffix(filepath.ToSlash(folder), "/") + "/"
		for _, file := range withPrefix(files, prefix) {
			listings[i] = append(listings[i], file[len(prefix):])
		}
		found += len(listings[i])
	}
	// The counts differ if one folder holds another, or rg spells a folder in its own way.
	return listings, ok && found == len(files)
}

// ripgrepSelection returns the options that decide which files rg searches, if they are known.
func (c *call) ripgrepSelection() ([]string, bool) {
	var options []string
	for _, s := range c.settings {
		if !slices.Contains(ripgrepSelectors, s.name) && !strings.HasPrefix(s.name, "--no-ignore") {
			continue
		}
		// A value such as that of -g=x, or one that looks like an option, may not be read the same way again.
		ambiguous := strings.HasPrefix(s.value.Text, "=") || strings.HasPrefix(s.value.Text, "-")
		if s.value.Unknown || ambiguous || s.name == "--ignore-file" && !c.isUnchangedFile(s.value) {
			return nil, false
		}
		options = append(options, s.name)
		if s.role != roleNone {
			options = append(options, s.value.Text)
		}
	}
	return options, true
}

func (c *call) isUnchangedFile(arg Arg) bool {
	_, ok := c.ReadFile(c.join(arg.Text))
	return ok
}

func (c *call) hasOption(name string) bool {
	return slices.ContainsFunc(c.settings, func(s setting) bool { return s.name == name })
}

func planGitGrep(c *call) {
	patterns, operands := c.scriptsAndFiles(c.operands)
	dashes := c.dashes
	if !c.has(given) {
		dashes -= len(patterns)
	}
	var revisions, pathspecs []string
	var namesFolder bool
	for i, operand := range operands {
		switch {
		case operand.Unknown || c.exists(operand) && !c.isDir(operand) && i >= dashes:
			c.apply(roleRead, operand)
		case i < dashes || dashes < 0 && !c.exists(operand) && !looksLikePathspec(operand.Text):
			c.gitObject(operand)
			revisions = append(revisions, operand.Text)
			continue
		default:
			c.gitObject(operand)
			namesFolder = true
		}
		pathspecs = append(pathspecs, operand.Text)
	}
	if len(pathspecs) > 0 && !namesFolder {
		return
	}
	if folder, files, ok := c.gitGrepFiles(revisions, pathspecs); ok && !slices.ContainsFunc(operands, func(arg Arg) bool { return arg.Unknown }) {
		c.readListed(folder, files, false)
		return
	}
	if len(pathspecs) == 0 {
		pathspecs = []string{"."}
	}
	for _, pathspec := range pathspecs {
		if !c.exists(Known(pathspec)) {
			pathspec = "." // it may match anywhere
		}
		c.apply(roleRead, Known(pathspec))
	}
}

// looksLikePathspec reports whether git takes a word for a path though no such file exists.
func looksLikePathspec(word string) bool {
	return strings.ContainsAny(word, "*?[") || strings.HasPrefix(word, ":")
}

// gitGrepFiles asks git which files it would search, and returns them relative to a folder.
func (c *call) gitGrepFiles(revisions, pathspecs []string) (folder string, files []string, ok bool) {
	changesPathspecs := func(arg Arg) bool { return strings.HasSuffix(arg.Text, "-pathspecs") }
	searchesIgnored := c.hasOption("--no-index") || c.hasOption("--no-exclude-standard")
	if searchesIgnored || len(c.args) > maxSearchWords || slices.ContainsFunc(c.args, changesPathspecs) {
		return "", nil, false
	}
	// A setting may make git grep enter submodules.
	sources := [][]string{{"--recurse-submodules"}}
	// An earlier part of the command may have added the untracked files.
	if c.hasOption("--untracked") || c.DiskChanged() {
		sources = append(sources, []string{"--others", "--exclude-standard"})
	}
	for _, revision := range revisions {
		if strings.Contains(revision, ":") {
			return "", nil, false // it names a file or a folder within the revision
		}
		sources = append(sources, []string{"--with-tree=" + revision})
	}
	for _, options := range sources {
		listed, ok := c.Lister().Git(c.dir, slices.Concat(options, []string{"--"}, pathspecs)...)
		if !ok {
			return "", nil, false
		}
		files = append(files, listed...)
	}
	return c.commonFolder(files)
}

// commonFolder returns a folder that holds files, which are relative to the
// working directory and may start with "..", and the files relative to that folder.
func (c *call) commonFolder(files []string) (folder string, below []string, ok bool) {
	folder = "."
	for i, file := range files {
		files[i] = strings.TrimSuffix(file, "/") // as an untracked repository is listed
		for strings.HasPrefix(file, path.Join(folder, "..")+"/") {
			folder = path.Join(folder, "..")
		}
	}
	if folder == "." {
		return folder, files, true
	}
	dir, ok := c.Disk().Resolve(c.dir)
	for i, file := range files {
		rel, err := filepath.Rel(filepath.Join(dir, folder), filepath.Join(dir, file))
		files[i] = filepath.ToSlash(rel)
		ok = ok && err == nil
	}
	return folder, files, ok
}
