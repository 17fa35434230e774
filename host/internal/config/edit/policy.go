package edit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// Policy returns the text of c's `policy { ... }` block with the comments around
// it, which is empty if it has no such block, and the line of the file on which
// [SetPolicy] would start new text. Problems in that text are reported at the file's lines.
func Policy(c *config.Config) (text string, line int) {
	d := newDocument(c.Path, c.Source)
	// The source of a Config has been parsed before.
	start, end, line, _ := d.policy()
	return string(d.text[start:end]), line
}

// policy finds the policy block with its comments, or else the end of the file.
func (d *document) policy() (start, end, line int, err error) {
	block, err := d.find(address{{"policy"}})
	if block == nil {
		return len(d.text), len(d.text), 1 + bytes.Count(d.text, []byte("\n")) + len(d.gap()), err
	}
	start, end = d.withComments(block)
	return start, end, 1 + bytes.Count(d.text[:start], []byte("\n")), nil
}

// withComments returns the place of a top-level block and of the comments between
// its neighbors. A comment on the last line of the neighbor above, or on the lines
// that lead into the one below, is the neighbor's.
func (d *document) withComments(block *hclsyntax.Block) (start, end int) {
	start, end = block.TypeRange.Start.Byte, block.CloseBraceRange.End.Byte
	above := d.tokens(0, start)
	for _, token := range slices.Backward(above[:len(above)-1]) {
		if token.Type == hclsyntax.TokenComment && d.startsLine(token.Range.Start.Byte) {
			start = token.Range.Start.Byte
		} else if token.Type != hclsyntax.TokenNewline && token.Type != hclsyntax.TokenComment {
			break
		}
	}

	commentEnd := end
	for _, token := range d.tokens(end, len(d.text)) {
		switch token.Type {
		case hclsyntax.TokenComment:
			commentEnd = token.Range.Start.Byte + len(bytes.TrimRight(token.Bytes, " \t\n"))
			if d.lineStart(token.Range.Start.Byte) < block.CloseBraceRange.End.Byte {
				end = commentEnd
			}
		case hclsyntax.TokenNewline:
			if d.startsLine(token.Range.Start.Byte) {
				end = commentEnd
			}
		case hclsyntax.TokenEOF:
			end = commentEnd
		default:
			return start, end
		}
	}
	return start, end
}

// SetPolicy replaces what [Policy] returns with text, which holds one policy block and nothing else but comments.
func SetPolicy(text string) Change {
	return func(d *document) error {
		start, end, line, err := d.policy()
		if err != nil {
			return err
		}
		// Parsed alone, the text cannot reach into the rest of the file. The padding gives it the file's line numbers.
		file, diags := syntax.Parse(d.path, []byte(strings.Repeat("\n", line-1)+text))
		if !diags.HasErrors() {
			diags = onlyPolicy(file)
		}
		if diags.HasErrors() {
			return &config.Error{Path: d.path, Source: file.Text, Diagnostics: diags}
		}
		text := strings.TrimRight(string(file.Text[line-1:]), " \t\n")
		switch {
		case start < end:
			// A blank line keeps a closing comment from passing for that of the next block.
			after := d.text[end:]
			if len(after) > 1 && !bytes.HasPrefix(after, []byte("\n\n")) && endsInComment(file) {
				text += "\n"
			}
			d.overwrite(start, end, text)
		case text != "":
			d.appendBlock(text)
		}
		return nil
	}
}

// endsInComment reports whether lines follow the file's block.
func endsInComment(file syntax.File) bool {
	if len(file.Body.Blocks) == 0 {
		return false
	}
	rest := file.Text[file.Body.Blocks[0].CloseBraceRange.End.Byte:]
	return bytes.Contains(bytes.TrimRight(rest, " \t\n"), []byte("\n"))
}

func onlyPolicy(file syntax.File) hcl.Diagnostics {
	var diags hcl.Diagnostics
	refuse := func(at hcl.Range) {
		diags = append(diags, &hcl.Diagnostic{
			Severity: hcl.DiagError,
			Summary:  "Outside the policy",
			Detail:   "Only the policy is edited here. Put its settings and rules inside policy { ... }.",
			Subject:  &at,
		})
	}
	// Saved without a block, comments could not be told from the rest of the file.
	if len(file.Body.Blocks)+len(file.Body.Attributes) == 0 && len(bytes.TrimSpace(file.Text)) > 0 {
		return hcl.Diagnostics{{
			Severity: hcl.DiagError,
			Summary:  "No policy block",
			Detail:   "This text has only comments. Add policy {} to keep them with no rules in force.",
		}}
	}
	for _, attr := range attributes(file.Body) {
		refuse(attr.NameRange)
	}
	for _, block := range file.Body.Blocks {
		if block.Type != "policy" {
			refuse(block.TypeRange)
		}
	}
	return diags
}
