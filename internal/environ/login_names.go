package environ

import (
	"context"
	"io"
	"regexp"
)

var (
	// plainName is a command's name that is safe in any shell's script.
	plainName = regexp.MustCompile(`^\w[\w.+-]{0,63}$`)
	// typeAnswer matches what `type` says in Bash, zsh, ksh and fish.
	typeAnswer = regexp.MustCompile(`(?m)^\S+ is (?:an? )?(?:shell |autoload shell )?(function|alias)`)
)

// KindOf says whether the user's start-up files define name as a "function" or
// an "alias". It returns "" if they do neither, or if that cannot be told.
func (l *Login) KindOf(ctx context.Context, name string) string {
	if !plainName.MatchString(name) {
		return ""
	}
	var output tail
	if _, err := l.Pool.Run(ctx, l.command("echo; type "+name), &output, io.Discard); err != nil {
		return ""
	}
	if match := typeAnswer.FindSubmatch(output); match != nil {
		return string(match[1])
	}
	return ""
}
