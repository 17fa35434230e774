package edit

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/errand/errand/host/internal/config/hcltext"
)

// Lists are edited one item at a time, to keep their layout and the comments inside them.

// list returns a setting that is a list, or nil if the setting is absent.
func (d *document) list(at address, name string) (*hclsyntax.TupleConsExpr, error) {
	block, err := d.find(at)
	if block == nil || block.Body.Attributes[name] == nil {
		return nil, err
	}
	attr := block.Body.Attributes[name]
	list, ok := attr.Expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		return nil, fmt.Errorf("%s:%d: %s is not a list: correct it by hand", d.path, attr.SrcRange.Start.Line, name)
	}
	return list, nil
}

// items returns the strings of a list, with "" for anything else.
func items(list *hclsyntax.TupleConsExpr) []string {
	if list == nil {
		return nil
	}
	texts := make([]string, len(list.Exprs))
	for i, expr := range list.Exprs {
		if quoted, ok := expr.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
			if value, _ := quoted.Value(nil); value.Type() == cty.String {
				texts[i] = value.AsString()
			}
		}
	}
	return texts
}

func (d *document) addItem(at address, name, item string) error {
	list, err := d.list(at, name)
	switch {
	case err != nil, slices.Contains(items(list), item):
		return err
	case list == nil:
		return d.set(at, name, "["+hcltext.Quote(item)+"]")
	}
	open, end := list.OpenRange.End.Byte, list.SrcRange.End.Byte-1
	if len(list.Exprs) == 0 {
		if line := d.nextLine(open, end); line >= 0 {
			d.splice(line, line, d.indent(open)+"  "+hcltext.Quote(item)+",\n")
		} else {
			d.splice(open, open, hcltext.Quote(item))
		}
		return nil
	}
	last := list.Exprs[len(list.Exprs)-1].Range()
	comma := d.comma(last.End.Byte, end)
	line := d.nextLine(max(last.End.Byte, comma), end)
	if line < 0 || !d.startsLine(last.Start.Byte) {
		d.splice(last.End.Byte, last.End.Byte, ", "+hcltext.Quote(item))
		return nil
	}
	d.splice(line, line, d.indent(last.Start.Byte)+hcltext.Quote(item)+",\n")
	if comma < 0 {
		d.splice(last.End.Byte, last.End.Byte, ",")
	}
	return nil
}

// removeItems removes every item of a list that drop picks.
func (d *document) removeItems(at address, name string, drop func(item string) bool) error {
	for {
		list, err := d.list(at, name)
		i := slices.IndexFunc(items(list), drop)
		if i < 0 {
			return err
		}
		d.removeItem(list, i)
	}
}

func (d *document) removeItem(list *hclsyntax.TupleConsExpr, i int) {
	item, next := list.Exprs[i].Range(), list.SrcRange.End.Byte-1
	if i+1 < len(list.Exprs) {
		next = list.Exprs[i+1].Range().Start.Byte
	}
	// Splices go from right to left, so that the offsets hold.
	if comma := d.comma(item.End.Byte, next); comma >= 0 {
		d.splice(comma, comma+1, "")
	} else if i > 0 && !d.startsLine(item.Start.Byte) {
		comma = d.comma(list.Exprs[i-1].Range().End.Byte, item.Start.Byte)
		d.splice(item.Start.Byte, item.End.Byte, "")
		d.remove(comma, comma+1)
		return
	}
	d.remove(item.Start.Byte, item.End.Byte)
}

// comma returns the offset of the comma in text[start:end], or -1.
func (d *document) comma(start, end int) int {
	for _, token := range d.tokens(start, end) {
		if token.Type == hclsyntax.TokenComma {
			return token.Range.Start.Byte
		}
	}
	return -1
}
