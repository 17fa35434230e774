package ripgrep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/errand/errand/sdk"
)

const defaultLimit = 200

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
}

func newQuery(call *sdk.Call, path, globText string, includeIgnored bool, limit int) (q query, err error) {
	if strings.ContainsRune(path, 0) {
		return q, sdk.Errorf(sdk.CodeInvalidArgument, "path holds a NUL character, which no file name can")
	}
	q = query{
		path:           call.Path(path),
		includeIgnored: includeIgnored,
		limit:          min(cmp.Or(limit, defaultLimit), maxResultBytes/hitOverhead),
	}
	q.glob, err = parseGlob(globText, q.path)
	return q, err
}

// arguments returns rg's whole command line. What is decided here makes both
// tools see the same files.
func (q *query) arguments(s *scope) []string {
	args := []string{"--no-config", "--null", "--with-filename", "--color=never", "--hidden"}
	for _, name := range []string{".git", ".hg", ".svn", ".bzr", ".jj", ".sl", ".pijul", "_darcs"} {
		args = append(args, "--glob=!"+name)
	}
	if q.includeIgnored {
		args = append(args, "--no-ignore")
	} else if s.ownsGitignores() {
		args = append(args, "--no-require-git")
	}
	if q.fileType != "" {
		args = append(args, "--type="+q.fileType)
	}
	args = append(args, q.glob.args(q.fileType != "")...)
	args = append(args, q.args...)
	return append(args, "--", here+s.file)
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
	running, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	rg, err := start(running, call.Config, program, s.dir, q.arguments(s))
	if err != nil {
		return result{}, err
	}

	c := &collector{query: q, scope: s}
	output := newParser(rg.stdout, q.multiline)
	for err == nil && running.Err() == nil && !c.truncated {
		var h hit
		if h, err = q.parse(output); err == nil {
			err = c.add(ctx, h)
		}
	}
	if !errors.Is(err, io.EOF) {
		cancel()
	}
	stderr, exit := rg.wait(running)
	problems, fatal := parseProblems(stderr)

	switch {
	case ctx.Err() != nil:
		return result{}, ctx.Err()
	case c.truncated:
	case errors.Is(running.Err(), context.DeadlineExceeded):
		c.timedOut = fmt.Sprintf("the search was stopped after %v, unfinished; search a smaller folder or fewer files", timeout)
	case !errors.Is(err, io.EOF):
		return result{}, fmt.Errorf("reading the output of %s: %w", program, err)
	case exit.crashed() || fatal != "" && !output.started && len(problems) == 0:
		// An old rg or a broken wrapper is no fault of the caller's.
		if _, err := version(ctx, call.Config, program); err != nil {
			return result{}, err
		}
		if exit.crashed() {
			return result{}, fmt.Errorf("%s ended with %v; try again, or search fewer files", program, exit)
		}
		if exit.failed() {
			return result{}, refusal(fatal)
		}
	}
	return c.finish(ctx, problems)
}

// refusal explains why rg would not begin.
func refusal(reason string) error {
	// The advice in later paragraphs is about flags, which the caller cannot give.
	reason, advice, _ := strings.Cut(reason, "\n\nConsider ")
	if len(reason) > 1000 {
		reason = reason[:500] + ellipsis + reason[len(reason)-500:]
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
