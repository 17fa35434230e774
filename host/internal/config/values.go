package config

import (
	"math/big"
	"path/filepath"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// maxSeconds, ten years, keeps every deadline far from overflow.
const maxSeconds = 10 * 365 * 24 * 60 * 60

// item is a string with its place in the file.
type item struct {
	text string
	at   hcl.Range
}

// eval evaluates expr, which is nil for an absent setting.
func (d *decoder) eval(expr hclsyntax.Expression) (cty.Value, bool) {
	if expr == nil {
		return cty.NilVal, false
	}
	value, diags := expr.Value(nil)
	d.diags = append(d.diags, diags...)
	return value, !diags.HasErrors()
}

func (b *body) boolean(name string, fallback bool) bool {
	expr := b.attr(name)
	value, ok := b.eval(expr)
	if !ok {
		return fallback
	}
	value, err := convert.Convert(value, cty.Bool)
	if err != nil || value.IsNull() {
		b.errorf(expr.Range(), "Invalid value", "%s must be true or false.", name)
		return fallback
	}
	return value.True()
}

// count reads a whole number from 1 to most.
func (b *body) count(name string, fallback, most int64) int64 {
	return b.number(name, fallback, most, false)
}

// limit is like count, but also takes null for no limit, which it returns as zero.
func (b *body) limit(name string, fallback, most int64) int64 {
	return b.number(name, fallback, most, true)
}

func (b *body) number(name string, fallback, most int64, nullable bool) int64 {
	expr := b.attr(name)
	value, ok := b.eval(expr)
	switch {
	case !ok:
		return fallback
	case value.IsNull() && nullable:
		return 0
	case value.IsNull():
	case value.Type() == cty.Number, value.Type() == cty.String && len(value.AsString()) < 20:
		if value, err := convert.Convert(value, cty.Number); err == nil {
			if n, accuracy := value.AsBigFloat().Int64(); accuracy == big.Exact && value.AsBigFloat().IsInt() && 1 <= n && n <= most {
				return n
			}
		}
	}
	orNull := ""
	if nullable {
		orNull = ", or null for no limit"
	}
	b.errorf(expr.Range(), "Invalid value", "%s must be a whole number from 1 to %d%s.", name, most, orNull)
	return fallback
}

func seconds(n int64) time.Duration {
	return time.Duration(n) * time.Second
}

// text reads a string setting; ok is false if it is absent or wrong.
func (b *body) text(name string) (_ item, ok bool) {
	return b.textOf(b.attr(name), name)
}

func (d *decoder) textOf(expr hclsyntax.Expression, what string) (item, bool) {
	value, ok := d.eval(expr)
	if !ok {
		return item{}, false
	}
	if value.IsNull() || value.Type() != cty.String {
		d.errorf(expr.Range(), "Invalid value", "%s must be text in double quotes.", what)
		return item{}, false
	}
	text := value.AsString()
	if strings.ContainsRune(text, 0) {
		d.errorf(expr.Range(), "Invalid value", "%s cannot hold a NUL character.", what)
		return item{}, false
	}
	// HCL composes accents, after which a path may no longer name the file on disk.
	if written := d.source(expr); len(written) > 2 && cty.NormalizeString(written[1:len(written)-1]) == text {
		text = written[1 : len(written)-1]
	}
	return item{text, expr.Range()}, true
}

func (d *decoder) source(expr hclsyntax.Expression) string {
	return string(expr.Range().SliceBytes(d.config.Source))
}

// list reads a list of strings; ok is false if it is absent or no list.
func (b *body) list(name string) (items []item, ok bool) {
	expr := b.attr(name)
	if _, ok := b.eval(expr); !ok {
		return nil, false
	}
	tuple, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		b.errorf(expr.Range(), "Invalid value", `%s must be a list, as in %[1]s = ["a", "b"].`, name)
		return nil, false
	}
	for _, element := range tuple.Exprs {
		if item, ok := b.textOf(element, "Each item of "+name); ok {
			items = append(items, item)
		}
	}
	return items, true
}

// object returns a setting that is an object, or nil if it is absent or wrong.
func (b *body) object(name string) (*hclsyntax.ObjectConsExpr, cty.Value) {
	expr := b.attr(name)
	value, ok := b.eval(expr)
	if !ok {
		return nil, value
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		b.errorf(expr.Range(), "Invalid value", `%s must be an object, as in %[1]s = { name = "value" }.`, name)
	}
	return object, value
}

func (b *body) path(name string) string {
	if path, ok := b.text(name); ok {
		return b.resolve(path)
	}
	return ""
}

func (b *body) paths(name string, fallback []string) []string {
	items, ok := b.list(name)
	if !ok {
		return fallback
	}
	paths := make([]string, len(items))
	for i, path := range items {
		paths[i] = b.resolve(path)
	}
	return paths
}

// resolve makes a path absolute. It refuses the forms that only a shell would
// expand, since `hidden = ["$HOME/.ssh"]` would silently hide nothing.
func (d *decoder) resolve(path item) string {
	if rest, ok := cutHome(path.text); ok {
		return filepath.Join(d.config.Home, rest)
	}
	switch {
	case strings.TrimSpace(path.text) == "":
		d.errorf(path.at, "Empty path", `Write a path, or "." for the folder of this file.`)
	case path.text[0] == '~', path.text[0] == '$':
		d.errorf(path.at, "Path is not expanded",
			`Only ~ and ~/ stand for the home folder, and there are no variables. For a name that starts with %c, put ./ in front.`, path.text[0])
	case filepath.IsAbs(path.text):
		return filepath.Clean(path.text)
	}
	return filepath.Join(filepath.Dir(d.config.Path), path.text)
}
