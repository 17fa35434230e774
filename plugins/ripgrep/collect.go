package ripgrep

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxResultBytes = 512 << 10
	hitOverhead    = 32 // about what a hit takes in JSON, besides its path and text
	maxBatch       = 1024
	maxWarnings    = 20
)

// result is what the caller may see of a query. Its paths are as shown.
type result struct {
	hits      []hit
	truncated bool
	warnings  []string
}

// collector keeps the hits in files that the caller may read, up to the limits.
// Other files count for nothing, so that nothing about them can be inferred.
type collector struct {
	query *query
	scope *scope
	// copies tells which files' hits to drop, because their copies will be searched.
	copies *transcoder
	result
	timedOut string // the warning, if time ran out

	pending  []hit // the host has not been asked about these yet
	awaiting int   // the matches in pending
	matches  int   // in hits
	refused  int   // hits that the host has refused
	bytes    int
}

// add takes the next hit. It asks the host what is readable only when the answer
// may end the search, so a search below its limit asks once.
func (c *collector) add(ctx context.Context, h hit) error {
	if !c.query.glob.selects(h.file) {
		return nil
	}
	c.pending = append(c.pending, h)
	if !h.context {
		c.awaiting++
	}
	// Batches grow with the refusals, or a large denied folder would be asked about file by file.
	if c.matches+c.awaiting > c.query.limit+c.refused || len(c.pending) == maxBatch {
		return c.flush(ctx)
	}
	return nil
}

func (c *collector) flush(ctx context.Context) error {
	files := make([]string, len(c.pending))
	for i, h := range c.pending {
		files[i] = h.file
	}
	readable, err := c.scope.readable(ctx, files)
	if err != nil {
		return err
	}
	for _, h := range c.pending {
		if !readable[h.file] {
			c.refused++
			continue
		}
		if c.truncated {
			break
		}
		copied, err := c.isCopied(h)
		if err != nil {
			return err
		}
		if !copied {
			c.keep(h)
		}
	}
	c.pending, c.awaiting = c.pending[:0], 0
	return nil
}

// isCopied reports whether a hit's file is searched as a transcoded copy instead.
func (c *collector) isCopied(h hit) (bool, error) {
	if c.copies == nil || !c.query.searchesText {
		return false, nil
	}
	// To rg, a file whose lines end with CR is one line, so such a hit may be wrong.
	if h.line <= 1 && !h.context && !h.binary && !c.copies.hasLF(h.file) {
		if err := c.copies.examine(h.file); err != nil {
			return false, err
		}
	}
	return c.copies.copied[h.file], nil
}

func (c *collector) keep(h hit) {
	h.file = c.scope.show(h.file)
	c.bytes += len(h.file) + len(h.text) + hitOverhead
	switch {
	case h.binary:
		c.warn(printable(h.file) + ": has a match but is binary, so its lines may not all be shown")
	case !h.context && c.matches == c.query.limit:
		c.truncate()
	case c.bytes > maxResultBytes:
		c.truncate()
		c.warnings = slices.Insert(c.warnings, 0, fmt.Sprintf("the result is full at %d KiB, whatever the limit; narrow the search", maxResultBytes>>10))
	default:
		if !h.context {
			c.matches++
		}
		if !utf8.ValidString(h.file) && (len(c.hits) == 0 || c.hits[len(c.hits)-1].file != h.file) {
			c.warn(printable(h.file) + ": the name is not UTF-8, so JSON cannot hold it exactly")
		}
		c.hits = append(c.hits, h)
	}
}

// truncate ends the result, without the lines that led up to a match that is left out.
func (c *collector) truncate() {
	c.truncated = true
	end := len(c.hits)
	for end > 0 && c.hits[end-1].context {
		end--
	}
	if end > 0 {
		last := c.hits[end-1]
		for end < len(c.hits) && c.hits[end].file == last.file && c.hits[end].line <= last.line+c.query.context {
			end++
		}
	}
	c.hits = c.hits[:end]
}

func (c *collector) warn(warning string) {
	c.warnings = append(c.warnings, warning)
}

// finish returns the result, given what rg had trouble with.
func (c *collector) finish(ctx context.Context, problems []problem) (result, error) {
	if err := c.flush(ctx); err != nil {
		return result{}, err
	}
	if err := c.report(ctx, problems); err != nil {
		return result{}, err
	}
	if more := len(c.warnings) - maxWarnings; more > 0 {
		c.warnings = append(c.warnings[:maxWarnings], fmt.Sprintf("and %d more warnings", more))
	}
	if c.timedOut != "" {
		c.truncate()
		c.warn(c.timedOut)
	}
	if c.warnings == nil {
		c.warnings = []string{}
	}
	slices.SortFunc(c.hits, func(a, b hit) int { return cmp.Or(strings.Compare(a.file, b.file), a.line-b.line) })
	return c.result, nil
}

func (c *collector) report(ctx context.Context, problems []problem) error {
	slices.SortStableFunc(problems, func(a, b problem) int { return strings.Compare(a.file, b.file) })
	files := make([]string, len(problems))
	for i, p := range problems {
		files[i] = p.file
	}
	readable, err := c.scope.readable(ctx, files)
	if err != nil {
		return err
	}
	for _, p := range slices.Compact(problems) {
		if readable[p.file] && c.concerns(p) {
			c.warn(printable(c.scope.show(p.file)) + ": " + p.reason)
		}
	}
	return nil
}

// concerns is false for an unreadable file that the glob would have dropped.
func (c *collector) concerns(p problem) bool {
	if p.ignoreFile || c.query.glob.selects(p.file) {
		return true
	}
	info, err := os.Lstat(c.scope.onDisk(p.file))
	return err != nil || info.IsDir()
}
