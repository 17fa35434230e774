package hclblock

import (
	"encoding/json"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

const invalidValue = "Invalid value"

// Text is a string with its place in the file.
type Text struct {
	Value string
	Range hcl.Range
}

// Has reports whether the block gives a setting a value other than null, be it a valid one or not.
func (b *Block) Has(name string) bool {
	setting := b.body.Attributes[name]
	return setting != nil && hcl.ExprAsKeyword(setting.Expr) != "null"
}

// RangeOf returns the place of a setting's value, or else that of the block.
func (b *Block) RangeOf(name string) hcl.Range {
	if setting := b.body.Attributes[name]; setting != nil {
		return setting.Expr.Range()
	}
	return b.Range
}

// value makes name a known setting, and evaluates it. expr is nil if the setting is absent or cannot be evaluated.
func (b *Block) value(name string) (expr hclsyntax.Expression, value cty.Value) {
	b.settings = append(b.settings, name)
	setting := b.body.Attributes[name]
	if setting == nil {
		return nil, cty.NilVal
	}
	value, diags := setting.Expr.Value(nil)
	b.Diagnostics = append(b.Diagnostics, diags...)
	if diags.HasErrors() {
		return nil, cty.NilVal
	}
	return setting.Expr, value
}

// Bool reads true or false.
func (b *Block) Bool(name string, fallback bool) bool {
	expr, value := b.value(name)
	if expr == nil {
		return fallback
	}
	value, err := convert.Convert(value, cty.Bool)
	if err != nil || value.IsNull() {
		b.Errorf(expr.Range(), invalidValue, "%s must be true or false.", name)
		return fallback
	}
	return value.True()
}

// BoolOr reads true, false or one word, and returns it as text. It returns "" if
// the setting is absent or wrong.
func (b *Block) BoolOr(name, word string) string {
	expr, value := b.value(name)
	if expr == nil {
		return ""
	}
	if value.RawEquals(cty.StringVal(word)) {
		return word
	}
	value, err := convert.Convert(value, cty.Bool)
	if err != nil || value.IsNull() {
		b.Errorf(expr.Range(), invalidValue, "%s must be true, false or %q.", name, word)
		return ""
	}
	return strconv.FormatBool(value.True())
}

// Count reads a whole number from 1 to most.
func (b *Block) Count(name string, fallback, most int64) int64 {
	expr, value := b.value(name)
	if expr == nil {
		return fallback
	}
	n, ok := count(value, most)
	if !ok {
		b.Errorf(expr.Range(), invalidValue, "%s must be a whole number from 1 to %d.", name, most)
	}
	return n
}

// Limit is like [Block.Count], but also takes null for no limit, which it returns as zero.
func (b *Block) Limit(name string, fallback, most int64) int64 {
	expr, value := b.value(name)
	if expr == nil {
		return fallback
	}
	n, ok := count(value, most)
	if !ok && !value.IsNull() {
		b.Errorf(expr.Range(), invalidValue, "%s must be a whole number from 1 to %d, or null for no limit.", name, most)
	}
	return n
}

func count(value cty.Value, most int64) (int64, bool) {
	// A number may stand in quotes, but converting a very long one is slow.
	if value.IsNull() || value.Type() == cty.String && len(value.AsString()) >= 20 {
		return 0, false
	}
	number, err := convert.Convert(value, cty.Number)
	if err != nil {
		return 0, false
	}
	n, accuracy := number.AsBigFloat().Int64()
	return n, accuracy == big.Exact && number.AsBigFloat().IsInt() && 1 <= n && n <= most
}

// Text reads a string. ok is false if it is absent, null or wrong.
func (b *Block) Text(name string) (text Text, ok bool) {
	expr, value := b.value(name)
	if expr == nil || value.IsNull() {
		return Text{}, false
	}
	return b.text(expr, value, name)
}

// text checks that the value of expr is a string. Messages call it subject.
func (f *File) text(expr hclsyntax.Expression, value cty.Value, subject string) (Text, bool) {
	if value.IsNull() || value.Type() != cty.String {
		f.Errorf(expr.Range(), invalidValue, "%s must be text in double quotes.", subject)
		return Text{}, false
	}
	text := value.AsString()
	if strings.ContainsRune(text, 0) {
		f.Errorf(expr.Range(), invalidValue, "%s cannot hold a NUL character.", subject)
		return Text{}, false
	}
	// HCL composes accents, after which a path may no longer name the file on disk.
	written := f.written(expr)
	if len(written) > 2 && cty.NormalizeString(written[1:len(written)-1]) == text {
		text = written[1 : len(written)-1]
	}
	return Text{text, expr.Range()}, true
}

func (f *File) written(expr hclsyntax.Expression) string {
	return string(expr.Range().SliceBytes(f.Source))
}

// OneOf reads a string that must be one of two or more choices.
func (b *Block) OneOf(name, fallback string, choices ...string) string {
	text, ok := b.Text(name)
	if !ok {
		return fallback
	}
	if slices.Contains(choices, text.Value) {
		return text.Value
	}
	quoted := make([]string, len(choices))
	for i, choice := range choices {
		quoted[i] = strconv.Quote(choice)
	}
	last := len(quoted) - 1
	b.Errorf(text.Range, invalidValue, "%s must be %s or %s, not %.80q.%s",
		name, strings.Join(quoted[:last], ", "), quoted[last], text.Value, hcltext.DidYouMean(text.Value, choices))
	return fallback
}

// List reads a list of strings. It returns nil only if the list is absent, null or no list.
func (b *Block) List(name string) []Text {
	expr, value := b.value(name)
	if expr == nil || value.IsNull() {
		return nil
	}
	tuple, ok := expr.(*hclsyntax.TupleConsExpr)
	if !ok {
		b.Errorf(expr.Range(), invalidValue, `%s must be a list, as in %[1]s = ["a", "b"].`, name)
		return nil
	}
	items := make([]Text, 0, len(tuple.Exprs))
	for i, element := range value.AsValueSlice() {
		if item, ok := b.text(tuple.Exprs[i], element, "Each item of "+name); ok {
			items = append(items, item)
		}
	}
	return items
}

// object returns nil if the setting is absent, null or no object.
func (b *Block) object(name string) (*hclsyntax.ObjectConsExpr, cty.Value) {
	expr, value := b.value(name)
	if expr == nil || value.IsNull() {
		return nil, value
	}
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		b.Errorf(expr.Range(), invalidValue, `%s must be an object, as in %[1]s = { name = "value" }.`, name)
	}
	return object, value
}

// JSON reads an object of any shape, and gives the place of each of its top-level entries.
func (b *Block) JSON(name string) (json.RawMessage, map[string]hcl.Range) {
	object, value := b.object(name)
	if object == nil {
		return nil, nil
	}
	ranges := make(map[string]hcl.Range, len(object.Items))
	for _, item := range object.Items {
		key, _ := syntax.Key(item)
		ranges[key] = hcl.RangeBetween(item.KeyExpr.Range(), item.ValueExpr.Range())
	}
	encoded, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	if err != nil {
		b.Errorf(object.Range(), invalidValue, "%s cannot be written as JSON: %v.", name, err)
	}
	return encoded, ranges
}

// Entry is one key of an object, and its value.
type Entry struct {
	Key   Text
	Value string
}

// Entries reads an object of strings. A bare number or boolean is taken as it is
// written, so that 1.10 and 022 do not become 1.1 and 22.
func (b *Block) Entries(name string) []Entry {
	object, _ := b.object(name)
	if object == nil {
		return nil
	}
	entries := make([]Entry, len(object.Items))
	for i, item := range object.Items {
		key, _ := syntax.Key(item)
		entries[i] = Entry{Text{key, item.KeyExpr.Range()}, b.written(item.ValueExpr)}
		if !isNumberOrBool(item.ValueExpr) {
			value, _ := item.ValueExpr.Value(nil) // the whole object has been evaluated without error
			text, _ := b.text(item.ValueExpr, value, "The value of "+key)
			entries[i].Value = text.Value
		}
	}
	return entries
}

func isNumberOrBool(expr hclsyntax.Expression) bool {
	if negative, ok := expr.(*hclsyntax.UnaryOpExpr); ok && negative.Op == hclsyntax.OpNegate {
		expr = negative.Val
	}
	literal, ok := expr.(*hclsyntax.LiteralValueExpr)
	return ok && (literal.Val.Type() == cty.Number || literal.Val.Type() == cty.Bool)
}

// AbsPath reads a path and makes it absolute. It returns "" if there is none.
func (b *Block) AbsPath(name string) string {
	if path, ok := b.Text(name); ok {
		return b.abs(path)
	}
	return ""
}

// AbsPaths reads a list of paths and makes them absolute.
func (b *Block) AbsPaths(name string, fallback []string) []string {
	items := b.List(name)
	if items == nil {
		return fallback
	}
	paths := make([]string, len(items))
	for i, path := range items {
		paths[i] = b.abs(path)
	}
	return paths
}

// abs starts a relative path at the file's folder.
func (f *File) abs(path Text) string {
	clean := f.CleanPath(path)
	if filepath.IsAbs(clean) {
		return clean
	}
	return filepath.Join(filepath.Dir(f.Path), clean)
}

// CleanPath expands ~, and leaves a relative path relative. It refuses the forms
// that only a shell would expand, since `hidden = ["$HOME/.ssh"]` would silently
// hide nothing.
func (f *File) CleanPath(path Text) string {
	if rest, ok := CutHome(path.Value); ok {
		return filepath.Join(f.Home, rest)
	}
	switch {
	case strings.TrimSpace(path.Value) == "":
		f.Errorf(path.Range, "Empty path", `Write a path, or "." for the folder of this file.`)
	case path.Value[0] == '~', path.Value[0] == '$':
		f.Errorf(path.Range, "Path is not expanded",
			`Only ~ and ~/ stand for the home folder, and there are no variables. For a name that starts with %c, put ./ in front.`, path.Value[0])
	}
	return filepath.Clean(path.Value)
}

// CutHome returns what follows the ~ of a path that starts at the home folder.
func CutHome(path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, "~")
	return rest, ok && (rest == "" || os.IsPathSeparator(rest[0]))
}
