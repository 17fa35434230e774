package edit

import (
	"bytes"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// Policy returns the text of c's `policy { ... }` block, which is empty if it
// has none, and the line of the file on which [SetPolicy] would start new text.
// Problems in that text are reported at the file's lines.
func Policy(c *config.Config) (text string, line int) {
	d := newDocument(c.Path, c.Source)
	// The source of a Config has been parsed before.
	start, end, line, _ := d.policy()
	return string(d.text[start:end]), line
}

// policy finds the policy block, or else the end of the file.
func (d *document) policy() (start, end, line int, err error) {
	block, err := d.find(address{{"policy"}})
	if block == nil {
		return len(d.text), len(d.text), 1 + bytes.Count(d.text, []byte("\n")) + len(d.gap()), err
	}
	return block.TypeRange.Start.Byte, block.CloseBraceRange.End.Byte, block.TypeRange.Start.Line, nil
}

// SetPolicy replaces the policy block with text, which holds one such block and nothing else but comments.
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
			d.overwrite(start, end, text)
		case text != "":
			d.appendBlock(text)
		}
		return nil
	}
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
