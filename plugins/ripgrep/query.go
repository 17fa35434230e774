package ripgrep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/sdk"
)

const defaultLimit = 200

var versionControl = []string{".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs"}

// query is a planned run of rg, for either tool.
type query struct {
	path           string // absolute, as planned
	glob           glob
	fileType       string
	includeIgnored bool
	limit          int

	args      []string                   // the tool's own
	parse     func(*parser) (hit, error) // reads what args make rg print
	context   int                        // lines that rg prints around a match
	multiline bool

	// exactArgs give rg the caller's own pattern. They are nil in a query of file names.
	exactArgs []string
	widened   widened
}

func newQuery(call *sdk.Call, path, globText string, includeIgnored bool, limit int) (q query, err error) {
	if strings.ContainsRune(path, 0) {
		return q, sdk.Errorf(sdk.CodeInvalidArgument, "path holds a NUL character, which no file name can")
	}
	q = query{
		path:           call.Path(path),
		includeIgnored: includeIgnored,
		limit:          min(cmp.Or(limit, defaultLimit), page.MaxBytes/hitOverhead),
	}
	q.glob, err = parseGlob(globText, q.path)
	return q, err
}

// selection returns the arguments that choose rg's files, which are the same for both tools.
func (q *query) selection(s *scope) []string {
	var args []string
	for _, name := range versionControl {
		args = append(args, "--glob=!"+name)
	}
	if q.includeIgnored {
		args = append(args, "--no-ignore")
	} else if s.ownsGitignores() {
		args = append(args, "--no-require-git")
	}
	if q.fileType != "" {
		args = append(args, typeArgs(q.fileType)...)
	}
	return append(args, q.glob.args(q.fileType != "")...)
}

// run starts rg and gathers what the caller may see of its output.
func (q *query) run(ctx context.Context, call *sdk.Call) (result, error) {
	program, err := locate(call.Config)
	if err != nil {
		return result{}, err
	}
	s, err := openScope(call, q.path)
	if err != nil {
		return result{}, err
	}
	timeout := time.Duration(sdk.Settings[settings](call.Config).TimeoutSeconds) * time.Second
	r := &runner{
		collector: collector{query: q, scope: s, maxBytes: page.Limit(call)},
		config:    call.Config, program: program, deadline: time.Now().Add(timeout),
	}
	err = r.search(ctx)
	if errors.Is(err, errTimedOut) {
		r.timedOut = fmt.Sprintf("the search was stopped after %v, unfinished; search a smaller folder or fewer files", timeout)
	} else if err != nil {
		return result{}, err
	}
	found, err := r.finish(ctx, r.problems)
	if err == nil && len(found.hits) == 0 && !found.truncated {
		found.note, err = q.skippedNote(ctx, s)
	}
	return found, err
}

// refusal explains why rg would not begin.
func refusal(reason string) error {
	// The advice in later paragraphs is about flags, which the caller cannot give.
	reason, advice, _ := strings.Cut(reason, "\n\nConsider ")
	if len(reason) > 1000 {
		reason = reason[:500] + plaintext.Ellipsis + reason[len(reason)-500:]
	}
	hint := "Correct the regular expression, or set literal to search for plain text."
	switch {
	case strings.Contains(advice, "--multiline"):
		hint = "Set multiline to match across lines."
	case strings.HasPrefix(reason, "unrecognized file type"):
		hint = "Give a type such as go, py, js, ts or rust, or use glob."
	}
	return sdk.Errorf(sdk.CodeInvalidArgument, "%s\n%s", strings.ToValidUTF8(reason, ""), hint)
}
