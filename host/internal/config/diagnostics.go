package config

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/internal/plaintext"
)

// A file that is not HCL at all has a problem on every line, and may have one line of a megabyte.
const (
	maxShown     = 100
	excerptBytes = 160
	detailBytes  = 600
)

// Error is a configuration that was refused, with all of its problems.
type Error struct {
	Path string
	// Source is the text that the diagnostics point into.
	Source      []byte
	Diagnostics hcl.Diagnostics

	// sources has the text of the other layers' files, by path.
	sources map[string][]byte
}

// Error shows every problem with its file, line and source text.
func (e *Error) Error() string {
	return "the configuration is not valid\n\n" + e.Details()
}

// Details is the message without its first line.
func (e *Error) Details() string {
	sources := map[string][]byte{}
	maps.Copy(sources, e.sources)
	sources[e.Path] = e.Source
	return strings.TrimSuffix(render(sources, e.Diagnostics), "\n")
}

// In returns the same problems, placed in the file that the text came from.
func (e *Error) In(path string) *Error {
	moved := &Error{Path: path, Source: e.Source, sources: e.sources}
	for _, diag := range e.Diagnostics {
		diag := *diag
		if diag.Subject != nil && diag.Subject.Filename == e.Path {
			diag.Subject = &hcl.Range{Filename: path, Start: diag.Subject.Start, End: diag.Subject.End}
		}
		moved.Diagnostics = append(moved.Diagnostics, &diag)
	}
	return moved
}

// Brief names the first error without its source line, which may hold a secret, for a log.
func (e *Error) Brief() string {
	first := e.first()
	if first.Subject == nil {
		return first.Summary
	}
	return fmt.Sprintf("line %d: %s", first.Subject.Start.Line, first.Summary)
}

// Where is like [Error.Brief], and names the file too.
func (e *Error) Where() string {
	first := e.first()
	if first.Subject == nil {
		return e.Path + ": " + first.Summary
	}
	return fmt.Sprintf("%s:%d: %s", first.Subject.Filename, first.Subject.Start.Line, first.Summary)
}

func (e *Error) first() *hcl.Diagnostic {
	return e.Diagnostics[slices.IndexFunc(e.Diagnostics, func(d *hcl.Diagnostic) bool { return d.Severity == hcl.DiagError })]
}

// Render shows diagnostics about c with their file, line and source text.
func (c *Config) Render(diags hcl.Diagnostics) string {
	return render(c.sources(), diags)
}

// Problem is a diagnostic as JSON shows it.
type Problem struct {
	// Severity is "error" or "warning".
	Severity string `json:"severity"`
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
}

// Problems converts diagnostics for JSON, in the order of the file. The result is never nil.
func Problems(diags hcl.Diagnostics) []Problem {
	problems := make([]Problem, 0, len(diags))
	for _, diag := range inOrder(diags) {
		problem := Problem{Severity: "error", Summary: diag.Summary, Detail: diag.Detail}
		if diag.Severity == hcl.DiagWarning {
			problem.Severity = "warning"
		}
		if at := diag.Subject; at != nil {
			problem.File, problem.Line, problem.Column = at.Filename, at.Start.Line, at.Start.Column
		}
		problems = append(problems, problem)
	}
	return problems
}

// DidYouMean returns ` Did you mean "x"?` for the candidate that name is most
// likely a misspelling of, or the empty string.
func DidYouMean(name string, candidates []string) string {
	return hcltext.DidYouMean(name, candidates)
}

// inOrder sorts diagnostics as each file reads, and drops repeats.
func inOrder(diags hcl.Diagnostics) hcl.Diagnostics {
	offset := func(d *hcl.Diagnostic) int {
		if d.Subject == nil {
			return -1
		}
		return d.Subject.Start.Byte
	}
	file := func(d *hcl.Diagnostic) string {
		if d.Subject == nil {
			return ""
		}
		return d.Subject.Filename
	}
	diags = slices.Clone(diags)
	slices.SortStableFunc(diags, func(a, b *hcl.Diagnostic) int {
		return cmp.Or(cmp.Compare(file(a), file(b)), cmp.Compare(offset(a), offset(b)), cmp.Compare(a.Summary, b.Summary))
	})
	return slices.CompactFunc(diags, func(a, b *hcl.Diagnostic) bool {
		return file(a) == file(b) && offset(a) == offset(b) && a.Summary == b.Summary && a.Detail == b.Detail
	})
}

// render does not use HCL's own writer, which prints a line whole however
// long it is, and lets its control characters act on the terminal.
func render(sources map[string][]byte, diags hcl.Diagnostics) string {
	var out strings.Builder
	diags = inOrder(diags)
	for i, problem := range Problems(diags) {
		if i > 0 {
			out.WriteByte('\n')
		}
		if i == maxShown {
			fmt.Fprintf(&out, "... and %d more problems\n", len(diags)-i)
			break
		}
		if problem.Line > 0 {
			fmt.Fprintf(&out, "%s:%d:%d: ", plaintext.Line(problem.File), problem.Line, problem.Column)
		}
		fmt.Fprintf(&out, "%s: %s\n", problem.Severity, plaintext.Line(problem.Summary))
		if problem.Line > 0 {
			out.WriteString(excerpt(sources[problem.File], *diags[i].Subject))
		}
		if problem.Detail != "" {
			fmt.Fprintf(&out, "  %s\n", strings.ReplaceAll(plaintext.Text(plaintext.Clip(problem.Detail, detailBytes)), "\n", "\n  "))
		}
	}
	return out.String()
}

// excerpt shows the line on which at starts, with at underlined.
func excerpt(source []byte, at hcl.Range) string {
	if at.Start.Byte >= len(source) {
		return ""
	}
	before := source[bytes.LastIndexByte(source[:at.Start.Byte], '\n')+1 : at.Start.Byte]
	after, _, _ := bytes.Cut(source[at.Start.Byte:], []byte("\n"))
	var cutBefore, cutAfter string
	if len(before) > excerptBytes {
		before, cutBefore = before[len(before)-excerptBytes/2:], "..."
	}
	if len(after) > excerptBytes {
		after, cutAfter = after[:excerptBytes], "..."
	}
	show := func(text []byte) string {
		return plaintext.Line(strings.ReplaceAll(strings.ToValidUTF8(string(text), "\uFFFD"), "\t", "  "))
	}
	lead := cutBefore + show(before)
	marked := show(after[:max(0, min(len(after), at.End.Byte-at.Start.Byte))])
	return fmt.Sprintf("%6d | %s%s%s\n%6s | %s%s\n", at.Start.Line, lead, show(after), cutAfter, "",
		strings.Repeat(" ", utf8.RuneCountInString(lead)), strings.Repeat("^", max(1, utf8.RuneCountInString(marked))))
}
