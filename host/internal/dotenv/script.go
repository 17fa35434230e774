package dotenv

import (
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/mitchellh/go-homedir"
)

// These are compiled on first use, since most workspaces have no script.
var (
	// shellAssignment matches NAME=WORD anywhere on a line, also in a comment.
	shellAssignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[\s;#])([A-Za-z_]\w*)=("(?:\\.|[^"\\])*"|'[^']*'|\$\(.*\)|[^\s;]+)`)
	})
	// loadCommand matches the commands of direnv and Bash that load a file.
	loadCommand = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(?:^|[ \t;])(?:(?:dotenv|source_env)(?:_if_exists)?|source|\.)[ \t]+("[^"\n]*"|'[^'\n]*'|[^\s;]+)`)
	})
)

func isScript(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, ".envrc") || strings.HasSuffix(name, ".envrc") || strings.HasSuffix(name, ".sh")
}

// parseScript returns the variables that a shell script spells out, without running it.
func parseScript(text string) []string {
	var variables []string
	for _, match := range shellAssignment().FindAllStringSubmatch(text, -1) {
		name, word := match[1], match[2]
		written := valueAt(word)
		variables = append(variables, name+"="+written)
		unescaped := escapes.Replace(written)
		if !strings.HasPrefix(word, "'") && unescaped != written {
			variables = append(variables, name+"="+unescaped)
		}
	}
	return variables
}

// filesLoadedBy returns the files that a script in dir loads by a fixed name.
func filesLoadedBy(text, dir string) []string {
	known := strings.NewReplacer("$HOME/", "~/", "${HOME}/", "~/", "$PWD/", "", "${PWD}/", "")
	var paths []string
	if strings.Contains(text, "dotenv") {
		paths = append(paths, filepath.Join(dir, ".env")) // what that command loads if it is given no name
	}
	for _, match := range loadCommand().FindAllStringSubmatch(text, -1) {
		path, err := homedir.Expand(known.Replace(valueAt(match[1])))
		if err != nil || strings.Contains(path, "$") {
			continue
		}
		paths = append(paths, pathFrom(dir, path))
	}
	return paths
}
