package dotenv

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// userGitConfigs returns the user's own settings, which may rewrite a remote's URL to one with a token.
func userGitConfigs(home string) []string {
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	return []string{filepath.Join(home, ".gitconfig"), filepath.Join(configHome, "git", "config")}
}

// gitConfigOf returns the settings of the repository at top. A submodule or a
// linked worktree keeps them elsewhere, and has a file that says where.
func gitConfigOf(top string) string {
	gitDir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(readText(gitDir), "gitdir: "); ok {
		gitDir = pathFrom(top, strings.TrimSpace(target))
		gitDir = pathFrom(gitDir, strings.TrimSpace(readText(filepath.Join(gitDir, "commondir"))))
	}
	return filepath.Join(gitDir, "config")
}

// pathFrom makes a path absolute, from dir.
func pathFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func isGitConfig(path string) bool {
	if filepath.Base(path) == "config" {
		dir := filepath.Dir(path)
		return filepath.Base(dir) == "git" || exists(filepath.Join(dir, "HEAD"))
	}
	return filepath.Base(path) == ".gitconfig"
}

// parseGitConfig returns each URL in git's settings as GIT_URL, and the value of
// each authorization header as GIT_AUTH. It goes by the line, since a URL may also
// be in a section's name or a comment.
func parseGitConfig(text string) []string {
	var variables []string
	for line := range strings.Lines(text) {
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, `"`, " ")) {
			if strings.Contains(word, "://") {
				variables = append(variables, "GIT_URL="+word)
			}
		}
		if credential := authorizationIn(line); credential != "" {
			variables = append(variables, "GIT_AUTH="+credential)
		}
	}
	return variables
}

// authorization matches a header's scheme, if it has one, and its credential. A
// comment may follow those, or the rest of an alias's command.
var authorization = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)authorization:[\s"]*(?:[a-z-]+[ \t]+)?([^\s"'\\]+)`)
})

// authorizationIn returns the credential of the line's authorization header, or "".
func authorizationIn(line string) string {
	if !strings.Contains(strings.ToLower(line), "authorization:") {
		return "" // most settings have none, and need not compile the pattern
	}
	match := authorization().FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	return match[1]
}
