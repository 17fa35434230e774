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
	hitOverhead = 3 // the least that a hit takes in JSON, besides its path and text
	maxWarnings = 20
)

// The notes of a result that is truncated.
const (
	noteLimit = "Truncated: there are more. Narrow the search, or raise limit."
	noteFull  = "Truncated: the result is full, whatever the limit. Narrow the search with path, glob or the pattern."
)

// result is what the caller may see of a query. Its paths are as shown.
type result struct {
	hits      []hit
	truncated bool
	note      string
	warnings  []string
}

// collector keeps the hits in files that the caller may read, up to the limits.
// Other files count for nothing, so that nothing about them can be inferred.
type collector struct {
	query    *query
	scope    *scope
	maxBytes int
	result
	timedOut string // the warning, if time ran out

	matches int // in hits
	bytes   int
}

// first returns the result with only its first n hits.
func (r result) first(n int) result {
	if n < len(r.hits) {
		r.hits, r.truncated, r.note = r.hits[:n], true, noteFull
	}
	return r
}

// forget takes back the hits of a file.
func (c *collector) forget(file string) {
	shown := c.scope.show(file)
	for _, h := range c.hits {
		if h.file != shown {
			continue
		}
		c.bytes -= h.size()
		if !h.context {
			c.matches--
		}
	}
	c.hits = slices.DeleteFunc(c.hits, func(h hit) bool { return h.file == shown })
}

// size is no more than what the hit adds to the result.
func (h hit) size() int { return len(h.file) + len(h.text) + hitOverhead }

func (c *collector) keep(h hit) {
	h.file = c.scope.show(h.file)
	c.bytes += h.size()
	switch {
	case h.binary:
		c.warn(printable(h.file) + ": has a match but is binary, so its lines may not all be shown")
	case !h.context && c.matches == c.query.limit:
		c.truncate(noteLimit)
	case c.bytes > c.maxBytes && len(c.hits) > 0:
		c.truncate(noteFull)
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
func (c *collector) truncate(note string) {
	c.truncated, c.note = true, note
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
	if err := c.report(ctx, problems); err != nil {
		return result{}, err
	}
	shown := min(len(c.warnings), maxWarnings)
	for len(strings.Join(c.warnings[:shown], "")) > c.maxBytes/4 {
		shown--
	}
	if more := len(c.warnings) - shown; more > 0 {
		c.warnings = append(c.warnings[:shown], fmt.Sprintf("and %d more warnings", more))
	}
	if c.timedOut != "" {
		c.truncate("Truncated: time ran out.")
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
