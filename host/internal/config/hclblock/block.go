// Package hclblock reads typed settings from the blocks of a configuration
// file, and collects every problem on the way. All blocks, the policy included,
// are read with it, so the same mistake gets the same message anywhere.
//
// There is no schema to keep: a setting exists because some code reads it, and
// [Block.Finish] refuses whatever nothing read.
package hclblock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// File is what the blocks of one file share.
type File struct {
	// Path names the file in messages. Relative paths start at its folder.
	Path string
	// Home is the folder that `~` stands for.
	Home string
	// Source is the file as UTF-8 with LF line ends. Ranges point into it.
	Source []byte
	// Diagnostics are the problems found so far.
	Diagnostics hcl.Diagnostics
}

// Errorf reports a problem that keeps the file from loading.
func (f *File) Errorf(at hcl.Range, summary, detail string, args ...any) {
	f.Diagnostics = append(f.Diagnostics, &hcl.Diagnostic{
		Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detail, args...), Subject: &at,
	})
}

// Warn reports a problem that does not keep the file from loading.
func (f *File) Warn(at hcl.Range, summary, detail string) {
	f.Diagnostics = append(f.Diagnostics, &hcl.Diagnostic{Severity: hcl.DiagWarning, Summary: summary, Detail: detail, Subject: &at})
}

// Block is one block, or the top level of a file.
type Block struct {
	*File
	// Type is empty for the top level, and Name for a block that takes none.
	Type, Name string
	// Range is the place of the type and the name. It is zero for a block that the file does not have.
	Range, NameRange hcl.Range

	body *hclsyntax.Body
	// settings and blockTypes are the names that were asked for.
	settings, blockTypes []string
	children             []*Block
}

// Parse returns the top level of the file at path, whose bytes are src. If the
// syntax is wrong, the block is empty and its Diagnostics say why.
func Parse(path string, src []byte, home string) *Block {
	parsed, diags := syntax.Parse(path, src)
	top := &Block{File: &File{Path: path, Home: home, Source: parsed.Text, Diagnostics: diags}, body: &hclsyntax.Body{}}
	if !diags.HasErrors() {
		top.Diagnostics = append(diags, syntax.RequireConstants(parsed)...)
		top.body = parsed.Body
	}
	return top
}

// ParseBuiltIn is [Parse] for a file in errand's own binary, which needs no check
// of its encoding or its limits.
func ParseBuiltIn(path string, src []byte, home string) *Block {
	parsed, diags := hclsyntax.ParseConfig(src, path, hcl.InitialPos)
	return &Block{File: &File{Path: path, Home: home, Source: src, Diagnostics: diags}, body: parsed.Body.(*hclsyntax.Body)}
}

func (b *Block) child(written *hclsyntax.Block) *Block {
	child := &Block{File: b.File, Type: written.Type, Range: written.DefRange(), body: written.Body}
	b.children = append(b.children, child)
	return child
}

// Single returns the one block of a type that takes no name. If the file has
// none, it returns an empty block, in which every setting has its default.
func (b *Block) Single(blockType string) *Block {
	b.blockTypes = append(b.blockTypes, blockType)
	var found *Block
	for _, written := range b.body.Blocks {
		switch {
		case written.Type != blockType:
		case found != nil:
			b.Errorf(written.TypeRange, "Duplicate block", "There is already one %s block, on line %d. Merge the two.",
				blockType, found.Range.Start.Line)
		default:
			found = b.child(written)
			if len(written.Labels) > 0 {
				b.Errorf(written.LabelRanges[0], "Unexpected name", "The %s block takes no name: write %[1]s { ... }.", blockType)
			}
		}
	}
	if found == nil {
		return &Block{File: b.File, Type: blockType, body: &hclsyntax.Body{}}
	}
	return found
}

// Named returns the blocks of the given types, which take one name, in the file's order.
func (b *Block) Named(blockTypes ...string) []*Block {
	b.blockTypes = append(b.blockTypes, blockTypes...)
	var found []*Block
	for _, written := range b.body.Blocks {
		switch {
		case !slices.Contains(blockTypes, written.Type):
		case len(written.Labels) != 1:
			b.Errorf(written.DefRange(), "One name is required", `Each %s block has one name: write %[1]s "NAME" { ... }.`, written.Type)
		default:
			child := b.child(written)
			child.Name, child.NameRange = written.Labels[0], written.LabelRanges[0]
			found = append(found, child)
		}
	}
	return found
}

// Unique is like [Block.Named], but refuses a second block of the same name.
func (b *Block) Unique(blockType string) []*Block {
	var found []*Block
	lines := map[string]int{}
	for _, block := range b.Named(blockType) {
		if line, repeated := lines[block.Name]; repeated {
			b.Errorf(block.Range, "Duplicate "+blockType, "The %s %q is already defined on line %d. Merge the two, or rename one.",
				blockType, block.Name, line)
			block.body = &hclsyntax.Body{} // nothing will read its settings, which does not make them unknown
			continue
		}
		lines[block.Name] = block.Range.Start.Line
		found = append(found, block)
	}
	return found
}

// Empty reports whether the block has no settings.
func (b *Block) Empty() bool {
	return len(b.body.Attributes) == 0
}

// Finish refuses each setting and block that nothing asked for, here and in the
// blocks inside. It returns all of the file's problems.
func (b *Block) Finish() hcl.Diagnostics {
	b.refuseUnread()
	return b.Diagnostics
}

func (b *Block) refuseUnread() {
	for name, setting := range b.body.Attributes {
		switch {
		case slices.Contains(b.settings, name):
		case slices.Contains(b.blockTypes, name):
			b.Errorf(setting.NameRange, "A block, not a setting", "Write %s { ... }, with no equals sign.", name)
		default:
			b.Errorf(setting.NameRange, "Unknown setting", "There is no setting %q %s.%s", name, b.where(), b.alternatives(name))
		}
	}
	for _, block := range b.body.Blocks {
		switch {
		case slices.Contains(b.blockTypes, block.Type):
		case slices.Contains(b.settings, block.Type):
			b.Errorf(block.TypeRange, "A setting, not a block", "Write %s = ..., with an equals sign.", block.Type)
		default:
			b.Errorf(block.TypeRange, "Unknown block", "There is no block %q %s.%s", block.Type, b.where(), b.alternatives(block.Type))
		}
	}
	for _, child := range b.children {
		child.refuseUnread()
	}
}

func (b *Block) where() string {
	if b.Type == "" {
		return "at the top level"
	}
	return "in the " + b.Type + " block"
}

func (b *Block) alternatives(name string) string {
	known := slices.Concat(b.settings, b.blockTypes)
	if suggestion := hcltext.DidYouMean(name, known); suggestion != "" {
		return suggestion
	}
	return " Here you can write: " + strings.Join(known, ", ") + "."
}
