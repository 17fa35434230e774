package ripgrep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/errand/errand/sdk"
)

var errTimedOut = errors.New("the search timed out")

// runner carries out one query, which may take several runs of rg.
type runner struct {
	collector
	config   *sdk.Config
	program  string
	deadline time.Time
	problems []problem
}

// search searches the files themselves, and then the copies of those that needed transcoding.
func (r *runner) search(ctx context.Context) error {
	q := r.query
	before, ifNoMatch := q.candidatesBefore, q.candidatesIfNoMatch
	if q.searchesText && r.scope.file != "" {
		before, ifNoMatch = notPlainText, nil // one file is cheap to read twice
	}
	if err := r.transcodeCandidates(ctx, before); err != nil {
		return err
	}
	if err := r.collect(ctx, r.scope.dir, q.selection(r.scope)); err != nil {
		return err
	}
	if r.matches == 0 {
		if err := r.transcodeCandidates(ctx, ifNoMatch); err != nil {
			return err
		}
	}
	dir := r.copies.dir
	if dir == "" || r.truncated {
		return nil
	}
	r.copies = nil // from here on, hits come from the copies
	return r.collect(ctx, dir, []string{"--no-ignore"})
}

// collect runs the query in a folder.
func (r *runner) collect(ctx context.Context, dir string, selection []string) error {
	add := func(h hit) error { return r.add(ctx, h) }
	problems, err := r.rg(ctx, dir, slices.Concat(selection, r.query.args), r.query.parse, add)
	r.problems = append(r.problems, problems...)
	if err != nil {
		return err
	}
	return r.flush(ctx)
}

// transcodeCandidates examines the readable files that rg lists with the given arguments.
func (r *runner) transcodeCandidates(ctx context.Context, filter []string) error {
	if filter == nil {
		return nil
	}
	var files []string
	args := slices.Concat(r.query.selection(r.scope), filter, []string{"--files-with-matches"})
	_, err := r.rg(ctx, r.scope.dir, args, (*parser).name, func(h hit) error {
		if r.query.glob.selects(h.file) {
			files = append(files, h.file)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(files, maxBatch) {
		readable, err := r.scope.readable(ctx, batch)
		if err != nil {
			return err
		}
		for _, file := range batch {
			if err := ctx.Err(); err != nil {
				return err
			}
			if time.Now().After(r.deadline) {
				return errTimedOut
			}
			if !readable[file] {
				continue
			}
			if err := r.copies.examine(file); err != nil {
				return err
			}
		}
	}
	return nil
}

// rg runs rg once, and passes each hit to handle until the result is full. It
// returns the files that rg had trouble with.
func (r *runner) rg(ctx context.Context, dir string, args []string, parse func(*parser) (hit, error), handle func(hit) error) ([]problem, error) {
	running, cancel := context.WithDeadline(ctx, r.deadline)
	defer cancel()
	common := []string{"--no-config", "--null", "--with-filename", "--color=never", "--hidden"}
	rg, err := start(running, r.config, r.program, dir, slices.Concat(common, args, []string{"--", here + r.scope.file}))
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
		return nil, errTimedOut
	}
	if err != nil {
		return nil, err
	}

	output := newParser(rg.stdout, r.query.multiline, r.scope.call.MaskPiece)
	for err == nil && running.Err() == nil && !r.truncated {
		var h hit
		if h, err = parse(output); err == nil {
			err = handle(h)
		}
	}
	if !errors.Is(err, io.EOF) {
		cancel()
	}
	stderr, exit := rg.wait(running)
	problems, fatal := parseProblems(stderr)

	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case r.truncated:
	case errors.Is(running.Err(), context.DeadlineExceeded):
		return problems, errTimedOut
	case !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("reading the output of %s: %w", r.program, err)
	case exit.crashed() || fatal != "" && !output.started && len(problems) == 0:
		// An old rg or a broken wrapper is no fault of the caller's.
		if _, err := version(ctx, r.config, r.program); err != nil {
			return nil, err
		}
		if exit.crashed() {
			return nil, fmt.Errorf("%s ended with %v; try again, or search fewer files", r.program, exit)
		}
		if exit.failed() {
			return nil, refusal(fatal)
		}
	}
	return problems, nil
}
