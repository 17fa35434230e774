// Package syntax turns the bytes of a configuration file into an HCL syntax
// tree that is safe to evaluate, whatever the file's encoding or contents.
package syntax

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// MaxBytes is the size of the largest file that is parsed.
const MaxBytes = 1 << 20

// File is a parsed file.
type File struct {
	// Text is the file as UTF-8 with LF line ends. Ranges point into it.
	Text []byte
	// Body is of no use if there were errors.
	Body *hclsyntax.Body
}

// Parse parses src, which messages call name.
func Parse(name string, src []byte) (File, hcl.Diagnostics) {
	whole := &hcl.Range{Filename: name, Start: hcl.InitialPos, End: hcl.InitialPos}
	if len(src) > MaxBytes {
		return File{}, hcl.Diagnostics{{
			Severity: hcl.DiagError,
			Summary:  "File too large",
			Detail:   "A configuration may have at most 1 MiB. Check that this is the right file.",
			Subject:  whole,
		}}
	}
	text, err := Text(src)
	if err != nil {
		return File{}, hcl.Diagnostics{{
			Severity: hcl.DiagError,
			Summary:  "Unreadable text",
			Detail:   fmt.Sprintf("The file cannot be read: %v. Save it as UTF-8.", err),
			Subject:  whole,
		}}
	}
	file := File{Text: text}
	if diag := checkLimits(name, text); diag != nil {
		return file, hcl.Diagnostics{diag}
	}
	// A heredoc or a comment at the very end needs its newline.
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text[:len(text):len(text)], '\n')
	}
	parsed, diags := hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	file.Body = parsed.Body.(*hclsyntax.Body)
	addHints(diags, text)
	if cause := commonCause(name, text, diags); cause != nil {
		return file, hcl.Diagnostics{cause}
	}
	return file, diags
}

// conflictMarker matches a line that a merge has put around text that it could not settle.
var conflictMarker = regexp.MustCompile(`(?m)^(<{7} .*|={7}|>{7} .*)$`)

// commonCause returns the one mistake, if there is such, after which the parser
// misreads the rest of the file and finds fault with every line.
func commonCause(name string, text []byte, diags hcl.Diagnostics) *hcl.Diagnostic {
	if !diags.HasErrors() {
		return nil
	}
	if at := conflictMarker.FindIndex(text); at != nil {
		start := hcl.Pos{Byte: at[0], Line: 1 + bytes.Count(text[:at[0]], []byte("\n")), Column: 1}
		end := hcl.Pos{Byte: at[1], Line: start.Line, Column: 1 + at[1] - at[0]}
		return errorAt(hcl.Range{Filename: name, Start: start, End: end}, "Two versions of the same lines",
			"Keep the lines that you want, and delete the marks <<<<<<<, ======= and >>>>>>>.")
	}
	for _, diag := range diags {
		if diag.Summary == "Invalid multi-line string" {
			return errorAt(*diag.Subject, "Missing quote",
				`A string is still open at the end of this line. Close it with ". For text of several lines, write \n or use a heredoc.`)
		}
	}
	return nil
}

func errorAt(subject hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &subject}
}

// addHints explains the errors that come of pasted text, and of shell or Windows text in a string.
func addHints(diags hcl.Diagnostics, text []byte) {
	for _, diag := range diags {
		var rest []byte
		if diag.Subject != nil && diag.Subject.Start.Byte < len(text) {
			rest = text[diag.Subject.Start.Byte:]
		}
		switch diag.Summary {
		case "Invalid character":
			if r, size := utf8.DecodeRune(rest); size > 1 {
				diag.Detail += fmt.Sprintf(" It is %U, which may have come with pasted text: type plain spaces and quotes.", r)
			}
		case "Invalid expression":
			if bytes.HasPrefix(rest, []byte("<<")) {
				diag.Detail = "A heredoc starts with <<WORD or <<-WORD, and nothing after it on the line, not even a space."
			}
		case "Invalid escape sequence":
			diag.Detail += ` Write a backslash twice, as in "\\d" or "C:\\tools".`
		case "Invalid template control keyword", "Invalid template directive":
			diag.Detail += ` For the text %{, write %%{.`
		case "Extra characters after interpolation expression", "Unclosed template interpolation sequence":
			diag.Detail += ` For the text ${, write $${.`
		case "Invalid character encoding":
			diag.Detail = "This line has bytes that are not UTF-8, and errand does not guess what they stand for. Save the file as UTF-8."
		}
	}
}
