package claudecode

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
)

// Claude Code's path patterns are those of .gitignore, but for their start: //
// is the root, ~/ the home folder, and a single / the origin of the settings.

// literalBraces keeps braces from meaning alternatives, which .gitignore does not have.
var literalBraces = strings.NewReplacer(`\\`, `\\`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`)

func allowedFiles(kind policy.Kind, glob string, from origin) translation {
	var note string
	glob = literalBraces.Replace(glob)
	switch {
	case glob == "":
		glob, note = "**", "imported for the workspace only"
	case strings.HasPrefix(glob, "//"):
		glob = glob[1:]
	case strings.HasPrefix(glob, "/") && from.project:
		glob, note = "."+glob, "starts at the workspace, in place of the project's folder"
	case strings.HasPrefix(glob, "/") && from.dir != "":
		glob = below(from.dir, glob[1:])
	case strings.HasPrefix(glob, "/"):
		return translation{note: "it starts where the settings file is, which is not known"}
	case !strings.Contains(strings.TrimSuffix(glob, "/"), "/") && !strings.HasPrefix(glob, "~") && glob != "**":
		glob = "**/" + glob
	}
	if rest, ok := strings.CutPrefix(glob, "./"); ok && rest != "" && rest[0] != '~' && rest[0] != '/' {
		glob = rest
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	// A plain name may be a folder's, and then covers its files.
	if !strings.ContainsAny(path.Base(glob), ".*") {
		return translation{newLines(kind, glob, glob+"/**"), note}
	}
	return translation{newLines(kind, glob), note}
}

func restrictedFiles(kind policy.Kind, glob string, from origin) translation {
	var t translation
	var globs []string
	switch {
	case strings.HasPrefix(glob, "!"):
		return translation{note: "write it as an except of the rule that it narrows"}
	case strings.HasPrefix(glob, "//"):
		globs = []string{glob[1:]}
	case glob == "~" || strings.HasPrefix(glob, "~/") || strings.HasPrefix(path.Clean(glob), "../"):
		globs = []string{glob}
	case strings.HasPrefix(glob, "/"):
		globs, t.note = []string{"." + glob}, "a single / starts at the folder of the settings; here it also starts at the workspace"
		if from.dir != "" {
			globs = append(globs, below(from.dir, glob[1:]))
		}
	default:
		// A relative pattern holds at any depth. A name alone holds outside the workspace too.
		rest := strings.TrimPrefix(path.Clean(glob), "**/")
		if !strings.Contains(rest, "/") && rest != "**" && rest != "." {
			t.lines = newLines(kind, "**/"+rest)
		}
		globs = []string{"./" + path.Join("**", rest)}
	}
	// Any name may be a folder's, and then covers its files. NAME/** takes in NAME itself.
	for _, glob := range globs {
		glob = strings.TrimSuffix(strings.TrimSuffix(glob, "/"), "/**")
		t.lines = append(t.lines, newLines(kind, glob+"/**")...)
	}
	return t
}

// below returns a glob that starts at a folder.
func below(dir, glob string) string {
	return strings.TrimSuffix(pattern.Escape(filepath.ToSlash(dir)), "/") + "/" + glob
}
