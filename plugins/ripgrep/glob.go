package ripgrep

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// A glob is matched against every file, and each group of braces multiplies that work.
const (
	maxGlobBytes  = 4 << 10
	maxGlobGroups = 8
)

// glob selects files by their path below the searched folder. The zero glob
// selects all.
//
// It is matched here, because rg's --glob would bring back the ignored files
// that it matches.
type glob struct {
	pattern string // doublestar syntax, from the searched folder
	// literal is the pattern with its brackets as plain characters, as in
	// app/[slug]/page.tsx, or "" if it has none.
	literal string
	negated bool
}

// parseGlob reads a glob as .gitignore would: one with no slash applies at any
// depth. An absolute one may start with root, the path that is searched.
func parseGlob(text, root string) (glob, error) {
	if text == "" {
		return glob{}, nil
	}
	if len(text) > maxGlobBytes || strings.Count(text, "{") > maxGlobGroups {
		return glob{}, sdk.Errorf(sdk.CodeTooLarge, "a glob may have %d KiB and %d groups of braces; give a simpler one", maxGlobBytes>>10, maxGlobGroups)
	}
	pattern, negated := strings.CutPrefix(text, "!")
	if below, ok := strings.CutPrefix(pattern, filepath.ToSlash(filepath.Clean(root))+"/"); ok {
		pattern = "/" + below
	}
	switch {
	case pattern == "" || strings.ContainsRune(pattern, 0) || !doublestar.ValidatePattern(pattern):
		return glob{}, sdk.Errorf(sdk.CodeInvalidArgument,
			`%q is not a valid glob; close each [ and {, or put \ before one that is part of a name`, plaintext.Clip(text, 200))
	case strings.Contains("/"+pattern+"/", "/../") || strings.HasPrefix(pattern, "~/"):
		return glob{}, sdk.Errorf(sdk.CodeInvalidArgument,
			"the glob %q leads out of the searched folder; give the folder as path, and the rest as the glob", plaintext.Clip(text, 200))
	}

	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") && pattern != "./" && pattern != "/" {
		pattern = "**/" + pattern
	}
	pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
	if pattern == "" || strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	// Alone, doublestar would take `src/**` to match a file named src too.
	if pattern == "**" || strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	g := glob{pattern: norm.NFC.String(pattern), negated: negated}
	if strings.Contains(pattern, "[") && !strings.Contains(pattern, `\`) {
		g.literal = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(g.pattern)
	}
	return g, nil
}

// selects reports whether a file, given by its path below the searched folder,
// is wanted. A negated glob also leaves out the folders that it matches.
func (g glob) selects(file string) bool {
	if g.pattern == "" {
		return true
	}
	// An accent may be part of its letter or follow it, depending on what made the file.
	file = norm.NFC.String(filepath.ToSlash(file))
	if g.negated {
		return !g.matches(file, "") && !g.matches(file, "/**")
	}
	return g.matches(file, "")
}

func (g glob) matches(file, suffix string) bool {
	return doublestar.MatchUnvalidated(g.pattern+suffix, file) || g.literal != "" && doublestar.MatchUnvalidated(g.literal+suffix, file)
}

// hints name the usual mistakes by which a glob selects no file. folder is the
// searched one, as results show it.
func (g glob) hints(folder string) []string {
	if g.negated {
		return nil
	}
	var hints []string
	if strings.Contains(g.pattern, ",") && !strings.Contains(g.pattern, "{") {
		hints = append(hints, "A comma outside braces is part of a name; for several globs, write {*.go,*.py}.")
	}
	if strings.HasPrefix(g.pattern, filepath.ToSlash(folder)+"/") {
		hints = append(hints, "The glob starts at path, so it need not repeat "+printable(folder)+".")
	}
	return hints
}

// args spare rg the files that selects would drop, as far as rg can be told
// without overriding ignore files. A file type can do that, but two types add
// up, so there is none to give beside the caller's own.
func (g glob) args(haveType bool) []string {
	name := g.pattern[strings.LastIndexByte(g.pattern, '/')+1:]
	switch {
	case g.negated && portable(g.pattern):
		return []string{"--glob=!/" + g.pattern}
	case !g.negated && !haveType && portable(name) && !mayEndInDot(name):
		return []string{"--type-add=errand:" + name, "--type=errand"}
	}
	return nil
}

// mayEndInDot reports whether a portable pattern may match a name that ends in
// a dot, which rg takes to be of no type.
func mayEndInDot(pattern string) bool {
	endings := []string{pattern}
	if group, ok := strings.CutSuffix(pattern, "}"); ok {
		endings = strings.Split(group, ",")
	}
	return slices.ContainsFunc(endings, func(s string) bool { return strings.HasSuffix(s, "*") || strings.HasSuffix(s, ".") })
}

// portable reports whether every version of rg reads a pattern as doublestar does.
func portable(pattern string) bool {
	if pattern == "" || strings.Count(pattern, "{") > 1 || strings.Count(pattern, "{") != strings.Count(pattern, "}") {
		return false
	}
	if _, group, ok := strings.Cut(pattern, "{"); ok {
		group, _, closed := strings.Cut(group, "}")
		if !closed || strings.Contains(","+group+",", ",,") || strings.Contains(group, "/") {
			return false
		}
	}
	for part := range strings.SplitSeq(pattern, "/") {
		if part == "" || part != "**" && strings.Contains(part, "**") {
			return false
		}
	}
	return !strings.ContainsFunc(pattern, func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`?[]\:`, r) })
}
