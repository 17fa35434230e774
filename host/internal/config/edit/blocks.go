package edit

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config/hcltext"
)

// header is a block's type, followed by its name if it has one.
type header []string

// address leads from the top of the file to a block. It stays good across splices.
type address []header

func (h header) find(body *hclsyntax.Body) *hclsyntax.Block {
	for _, block := range body.Blocks {
		if block.Type == h[0] && slices.Equal(block.Labels, h[1:]) {
			return block
		}
	}
	return nil
}

func (h header) String() string {
	if len(h) == 1 {
		return h[0]
	}
	return h[0] + " " + hcltext.Quote(h[1])
}

// find returns the block at an address, or nil.
func (d *document) find(at address) (*hclsyntax.Block, error) {
	body, err := d.parse()
	if err != nil {
		return nil, err
	}
	var block *hclsyntax.Block
	for _, h := range at {
		block = h.find(body)
		if block == nil {
			return nil, nil
		}
		body = block.Body
	}
	return block, nil
}

// ensure returns the block at an address, which it adds if need be.
func (d *document) ensure(at address) (*hclsyntax.Block, error) {
	if block, err := d.find(at); block != nil || err != nil {
		return block, err
	}
	last := len(at) - 1
	if last == 0 {
		d.appendBlock(at[0].String() + " {\n}")
	} else {
		parent, err := d.unfold(at[:last])
		if err != nil {
			return nil, err
		}
		indent, end := d.innerIndent(parent), d.lineStart(parent.CloseBraceRange.Start.Byte)
		d.splice(end, end, fmt.Sprintf("%s%s {\n%[1]s}\n", indent, at[last]))
	}
	block, err := d.find(at)
	if block == nil && err == nil {
		err = fmt.Errorf("%q cannot be the name of a block: use plain letters and digits", at[last][len(at[last])-1])
	}
	return block, err
}

// unfold is like ensure, and puts the block's braces on lines of their own so that it can take more.
func (d *document) unfold(at address) (*hclsyntax.Block, error) {
	block, err := d.ensure(at)
	if err != nil {
		return nil, err
	}
	start, end := block.OpenBraceRange.End.Byte, block.CloseBraceRange.Start.Byte
	outer := d.indent(block.TypeRange.Start.Byte)
	first := end
	if attr := firstAttribute(block.Body); attr != nil {
		first = attr.SrcRange.Start.Byte
	}
	inside := strings.TrimSpace(string(d.text[start:end]))
	switch {
	case d.nextLine(start, first) >= 0 && d.startsLine(end):
		return block, nil
	case d.nextLine(start, first) >= 0:
		d.splice(end, end, "\n"+outer)
	case inside == "":
		d.splice(start, end, "\n"+outer)
	default:
		d.splice(start, end, "\n"+outer+"  "+inside+"\n"+outer)
	}
	return d.find(at)
}

func (d *document) innerIndent(block *hclsyntax.Block) string {
	if attr := firstAttribute(block.Body); attr != nil {
		return d.indent(attr.SrcRange.Start.Byte)
	}
	return d.indent(block.TypeRange.Start.Byte) + "  "
}

func firstAttribute(body *hclsyntax.Body) *hclsyntax.Attribute {
	if attrs := attributes(body); len(attrs) > 0 {
		return attrs[0]
	}
	return nil
}

// attributes lists a body's settings in the order of the file.
func attributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	var attrs []*hclsyntax.Attribute
	for _, attr := range body.Attributes {
		attrs = append(attrs, attr)
	}
	slices.SortFunc(attrs, func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte })
	return attrs
}

// set gives a setting a value, which is HCL.
func (d *document) set(at address, name, value string) error {
	block, err := d.ensure(at)
	if err != nil {
		return err
	}
	if attr := block.Body.Attributes[name]; attr != nil {
		d.overwrite(attr.Expr.Range().Start.Byte, attr.SrcRange.End.Byte, value)
		return nil
	}
	block, err = d.unfold(at)
	if err != nil {
		return err
	}
	after, width := block.OpenBraceRange.End.Byte, 0
	if attrs := attributes(block.Body); len(attrs) > 0 {
		last := attrs[len(attrs)-1]
		after, width = last.SrcRange.End.Byte, last.EqualsRange.Start.Byte-last.NameRange.Start.Byte-1
	}
	line := d.nextLine(after, block.CloseBraceRange.Start.Byte)
	d.splice(line, line, fmt.Sprintf("%s%-*s = %s\n", d.innerIndent(block), width, name, value))
	return nil
}

// unset removes a setting, if it is there, with the comment that ends its line.
func (d *document) unset(at address, name string) error {
	block, err := d.find(at)
	if block == nil {
		return err
	}
	attr := block.Body.Attributes[name]
	if attr == nil {
		return nil
	}
	end := attr.SrcRange.End.Byte
	for _, token := range d.tokens(end, block.CloseBraceRange.Start.Byte) {
		if token.Type != hclsyntax.TokenComment || bytes.Contains(d.text[end:token.Range.Start.Byte], []byte("\n")) {
			break
		}
		end = token.Range.Start.Byte + len(bytes.TrimSuffix(token.Bytes, []byte("\n")))
	}
	d.remove(attr.SrcRange.Start.Byte, end)
	return nil
}

// align puts the equals signs of a block's settings in one column.
func (d *document) align(at address) error {
	block, err := d.find(at)
	if block == nil {
		return err
	}
	attrs, width := attributes(block.Body), 0
	for _, attr := range attrs {
		width = max(width, len(attr.Name))
	}
	for _, attr := range slices.Backward(attrs) {
		d.overwrite(attr.NameRange.End.Byte, attr.EqualsRange.Start.Byte, strings.Repeat(" ", width-len(attr.Name)+1))
	}
	return nil
}

// setText gives a setting a string for its value, or removes it if text is empty.
func (d *document) setText(at address, name, text string) error {
	if text == "" {
		return d.unset(at, name)
	}
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s cannot be %q: the configuration holds only UTF-8 text", name, text)
	}
	return d.set(at, name, hcltext.Quote(text))
}

// removeBlock also takes the blank line that set the block off. Comments above it stay.
func (d *document) removeBlock(block *hclsyntax.Block) {
	start := d.lineStart(block.TypeRange.Start.Byte)
	d.remove(block.TypeRange.Start.Byte, block.CloseBraceRange.End.Byte)
	blankBefore := start >= 2 && d.text[start-2] == '\n'
	switch {
	case start < len(d.text) && d.text[start] == '\n' && (blankBefore || start == 0):
		d.splice(start, start+1, "")
	case start == len(d.text) && blankBefore:
		d.splice(start-1, start, "")
	}
}
