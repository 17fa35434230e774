package ripgrep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/sdk"
)

var errTimedOut = errors.New("the search timed out")

// maxBatch is the most hits that the host is asked about at once.
const maxBatch = 1024

// runner carries out one query: one pass of rg over the scope, and a second look at
// the few files whose hits are in doubt.
type runner struct {
	collector
	config   *sdk.Config
	program  string
	deadline time.Time
	problems []problem

	pending   []hit  // the host has not been asked about these yet
	awaiting  int    // the matches in pending
	refused   int    // hits that the host has refused
	rechecked string // the last file that got a second look; its other hits are dropped
}

func (r *runner) search(ctx context.Context) error {
	q := r.query
	if q.exactArgs == nil {
		return r.searchScope(ctx, nil)
	}
	if r.scope.file != "" {
		return r.searchFile(ctx)
	}
	if len(q.widened.pattern) <= maxPatternBytes {
		err := r.searchScope(ctx, []string{"-e", q.widened.pattern})
		if err == nil || sdk.AsError(err).Code != sdk.CodeInvalidArgument {
			return err
		}
	}
	// rg's complaint, if it has one, must be about the pattern that the caller wrote.
	q.widened = widened{}
	return r.searchScope(ctx, q.exactArgs)
}

// searchFile searches the one file that is the scope.
func (r *runner) searchFile(ctx context.Context) error {
	readable, err := r.scope.readable(ctx, []string{r.scope.file})
	if err != nil || !readable[r.scope.file] || !r.query.glob.selects(r.scope.file) {
		return err
	}
	return r.recheck(ctx, []string{r.scope.file})
}

func (r *runner) searchScope(ctx context.Context, pattern []string) error {
	args := slices.Concat(r.query.selection(r.scope), r.query.args, pattern, []string{"--", here + r.scope.file})
	err := r.rg(ctx, args, nil, func(h hit) error { return r.add(ctx, h) })
	if err != nil && !errors.Is(err, errTimedOut) {
		return err
	}
	return cmp.Or(r.flush(ctx), err)
}

// add takes the next hit. It asks the host what is readable only when the answer
// may end the search, so a search below its limit asks once.
func (r *runner) add(ctx context.Context, h hit) error {
	if !r.query.glob.selects(h.file) || h.file == r.rechecked {
		return nil
	}
	r.pending = append(r.pending, h)
	if !h.context {
		r.awaiting++
	}
	// Batches grow with the refusals, or a large denied folder would be asked about file by file.
	if r.matches+r.awaiting > r.query.limit+r.refused || len(r.pending) == maxBatch {
		return r.flush(ctx)
	}
	return nil
}

// flush keeps the pending hits that are readable and sure, and rechecks the files of doubtful ones.
func (r *runner) flush(ctx context.Context) error {
	pending := r.pending
	r.pending, r.awaiting = nil, 0
	files := make([]string, len(pending))
	for i, h := range pending {
		files[i] = h.file
	}
	readable, err := r.scope.readable(ctx, files)
	if err != nil {
		return err
	}
	doubtful := map[string]bool{}
	for _, h := range pending {
		if readable[h.file] && !doubtful[h.file] && r.isDoubtful(h) {
			doubtful[h.file] = true
			r.forget(h.file) // the batch before may have ended within this file
		}
	}
	for _, h := range pending {
		switch {
		case !readable[h.file]:
			r.refused++
		case doubtful[h.file]:
			r.rechecked = h.file
		case !r.truncated:
			r.keep(h)
		}
	}
	return r.recheck(ctx, slices.Sorted(maps.Keys(doubtful)))
}

// expired returns the reason why the query must not go on, if any.
func (r *runner) expired(ctx context.Context) error {
	if ctx.Err() == nil && time.Now().After(r.deadline) {
		return errTimedOut
	}
	return ctx.Err()
}

// rg runs rg once, and passes each hit to handle until the result is full. With
// input, that is rg's standard input.
func (r *runner) rg(ctx context.Context, args []string, input *pipedFile, handle func(hit) error) error {
	if r.truncated {
		return nil
	}
	var stdin io.Reader
	if input != nil {
		stdin = strings.NewReader(input.text)
	}
	running, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	common := []string{"--no-config", "--null", "--with-filename", "--color=never", "--hidden"}
	rg, err := start(running, r.config, r.program, r.scope.dir, slices.Concat(common, args), stdin)
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return errTimedOut
	}
	if err != nil {
		return err
	}

	output := newParser(rg.stdout, r.query.multiline, r.scope.call.MaskPiece)
	if input != nil {
		output.stdinName = input.name
	}
	for err == nil && running.Err() == nil && !r.truncated {
		var h hit
		h, err = r.query.parse(output)
		if err == nil {
			err = handle(h)
		}
	}
	if !errors.Is(err, io.EOF) {
		cancel()
	}
	stderr, exit := rg.wait(running)
	problems, fatal := parseProblems(stderr)
	r.problems = append(r.problems, problems...)

	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case r.truncated:
	case errors.Is(running.Err(), context.DeadlineExceeded):
		return errTimedOut
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("reading the output of %s: %w", r.program, err)
	case exit.crashed() || fatal != "" && !output.started && len(problems) == 0:
		// An old rg or a broken wrapper is no fault of the caller's.
		if _, err := version(ctx, r.config, r.program); err != nil {
			return err
		}
		if exit.crashed() {
			return fmt.Errorf("%s ended with %v; try again, or search fewer files", r.program, exit)
		}
		if exit.failed() {
			return refusal(fatal)
		}
	}
	return nil
}
