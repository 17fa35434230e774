package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// decoder fills in a Config and collects every problem on the way.
type decoder struct {
	config *Config
	diags  hcl.Diagnostics
}

func (d *decoder) errorf(at hcl.Range, summary, detail string, args ...any) {
	d.diags = append(d.diags, &hcl.Diagnostic{
		Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, args...), Subject: &at,
	})
}

func (d *decoder) warn(at hcl.Range, summary, detail string) {
	d.diags = append(d.diags, &hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: detail, Subject: &at})
}

// body reads the contents of one block. It notes which names were asked for,
// so that finish can refuse the others: each setting is named in one place.
type body struct {
	*decoder
	content *hclsyntax.Body
	// where says which body this is, as in "in an execution block".
	where                 string
	attrNames, blockTypes []string
}

func (d *decoder) body(block *hclsyntax.Block) *body {
	return &body{decoder: d, content: block.Body, where: "in the " + block.Type + " block"}
}

// attr returns the expression of a setting, or nil if it is absent.
func (b *body) attr(name string) hclsyntax.Expression {
	b.attrNames = append(b.attrNames, name)
	if attr := b.content.Attributes[name]; attr != nil {
		return attr.Expr
	}
	return nil
}

// single returns the one block of a type that takes no name. It returns an
// empty block, with no range, if there is none.
func (b *body) single(blockType string) *hclsyntax.Block {
	b.blockTypes = append(b.blockTypes, blockType)
	var found *hclsyntax.Block
	for _, block := range b.content.Blocks {
		switch {
		case block.Type != blockType:
		case found != nil:
			b.errorf(block.TypeRange, "Duplicate block", "There is already one %s block, on line %d. Merge the two.",
				blockType, found.TypeRange.Start.Line)
		default:
			found = block
			if len(block.Labels) > 0 {
				b.errorf(block.LabelRanges[0], "Unexpected name", "The %s block takes no name: write %[1]s { ... }.", blockType)
			}
		}
	}
	if found == nil {
		return &hclsyntax.Block{Type: blockType, Body: &hclsyntax.Body{}}
	}
	return found
}

// named returns the blocks of a type that takes one name.
func (b *body) named(blockType string) []*hclsyntax.Block {
	b.blockTypes = append(b.blockTypes, blockType)
	var found []*hclsyntax.Block
	lines := map[string]int{}
	for _, block := range b.content.Blocks {
		switch {
		case block.Type != blockType:
		case len(block.Labels) != 1:
			b.errorf(block.DefRange(), "One name is required", `Each %s block has one name: write %[1]s "NAME" { ... }.`, blockType)
		case lines[block.Labels[0]] > 0:
			b.errorf(block.DefRange(), "Duplicate "+blockType, "The %s %q is already defined on line %d. Merge the two, or rename one.",
				blockType, block.Labels[0], lines[block.Labels[0]])
		default:
			lines[block.Labels[0]] = block.TypeRange.Start.Line
			found = append(found, block)
		}
	}
	return found
}

// finish refuses what nothing asked for.
func (b *body) finish() {
	for name, attr := range b.content.Attributes {
		switch {
		case slices.Contains(b.attrNames, name):
		case slices.Contains(b.blockTypes, name):
			b.errorf(attr.NameRange, "A block, not a setting", "Write %s { ... }, with no equals sign.", name)
		default:
			b.errorf(attr.NameRange, "Unknown setting", "There is no setting %q %s.%s", name, b.where, b.alternatives(name))
		}
	}
	for _, block := range b.content.Blocks {
		switch {
		case slices.Contains(b.blockTypes, block.Type):
		case slices.Contains(b.attrNames, block.Type):
			b.errorf(block.TypeRange, "A setting, not a block", "Write %s = ..., with an equals sign.", block.Type)
		default:
			b.errorf(block.TypeRange, "Unknown block", "There is no block %q %s.%s", block.Type, b.where, b.alternatives(block.Type))
		}
	}
}

func (b *body) alternatives(name string) string {
	known := slices.Concat(b.attrNames, b.blockTypes)
	if suggestion := DidYouMean(name, known); suggestion != "" {
		return suggestion
	}
	return " Here you can write: " + strings.Join(known, ", ") + "."
}
