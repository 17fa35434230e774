package executor

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// maxNames bounds how many names are asked about, since each costs a login shell.
const maxNames = 100

var notFound = regexp.MustCompile(`(?m)line \d+: (\S+): command not found$`)

// ExplainNotFound returns a note if a command's output says that a name was not
// found which the user's start-up files define. Otherwise it returns "".
func (e *Executor) ExplainNotFound(ctx context.Context, config *sdk.Config, output string) string {
	if !strings.Contains(output, "command not found") {
		return "" // as for nearly every command, at a fraction of the cost of the pattern
	}
	match := notFound.FindStringSubmatch(output)
	if match == nil {
		return ""
	}
	setup, err := e.Setup(ctx, config)
	if err != nil {
		return ""
	}
	login := e.Login(config, setup.Shell)
	if login == nil {
		return ""
	}
	name := match[1]
	setup.mu.Lock()
	defer setup.mu.Unlock()
	kind, known := setup.definedAs[name]
	if !known && len(setup.definedAs) < maxNames {
		kind = login.KindOf(ctx, name)
		if ctx.Err() == nil {
			setup.definedAs[name] = kind
		}
	}
	if kind == "" {
		return ""
	}
	return fmt.Sprintf("%[1]s is a shell %[2]s of the user's start-up files, which commands do not load; they get only the variables and PATH that those set. "+
		"Run the program itself, or load them for one call, with all that depends on it: %[3]s -lic '%[1]s ... && NEXT'. "+
		"For a lasting change, the operator can use an .envrc or `environment.set`.", name, kind, plaintext.ShellWord(login.Shell))
}
