package dotenv

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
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
		words := strings.Fields(strings.ReplaceAll(line, `"`, " "))
		for _, word := range words {
			if strings.Contains(word, "://") {
				variables = append(variables, "GIT_URL="+word)
			}
		}
		if strings.Contains(strings.ToLower(line), "authorization:") {
			variables = append(variables, "GIT_AUTH="+words[len(words)-1])
		}
	}
	return variables
}
