// Package settings edits another program's settings file. It changes only the
// text that an edit concerns, and can take its edits back.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/errand/errand/internal/plainjson"
)

// Format is the syntax that a file's program accepts.
type Format string

// The formats.
const (
	JSON             Format = "json"
	JSONWithComments Format = "jsonc"
	TOML             Format = "toml"
)

// Path names a value by the keys that lead to it.
type Path []string

func (p Path) String() string { return strings.Join(p, ".") }

func (p Path) parent() Path { return p[:len(p)-1] }

func (p Path) last() string { return p[len(p)-1] }

// syntax edits the text of one format. Its caller has checked that whatever
// exists on the way to a path is a table, and that a list is a list.
type syntax interface {
	// values decodes the text.
	values() (map[string]any, error)
	// set and add make the tables on the way.
	set(path Path, value any) error
	add(list Path, element any) error
	remove(path Path) error
	removeElement(list Path, index int) error
	text() []byte
}

const byteOrderMark = "\ufeff"

// Document is the content of a settings file.
type Document struct {
	syntax  syntax
	values  map[string]any
	hasMark bool
}

// Parse reads a file's content, which may be empty. An error names the line.
func Parse(format Format, content []byte) (*Document, error) {
	content, hasMark := bytes.CutPrefix(content, []byte(byteOrderMark))
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return nil, errors.New("it is not UTF-8 text")
	}
	d := &Document{hasMark: hasMark}
	var err error
	if format == TOML {
		d.syntax = newTOML(content)
	} else {
		d.syntax, err = parseJSON(content, format == JSONWithComments)
	}
	if err := d.reload(err); err != nil {
		return nil, err
	}
	return d, nil
}

// reload decodes the text again, unless the step before it has failed.
func (d *Document) reload(err error) error {
	if err == nil {
		d.values, err = d.syntax.values()
	}
	return err
}

// Bytes returns the content as it is now.
func (d *Document) Bytes() []byte {
	if d.hasMark {
		return append([]byte(byteOrderMark), d.syntax.text()...)
	}
	return d.syntax.text()
}

// IsEmpty reports whether the document holds neither a value nor a comment.
func (d *Document) IsEmpty() bool {
	return len(bytes.Trim(d.syntax.text(), "{} \t\r\n")) == 0
}

// Get returns the value at a path, or nil. A table is a map[string]any and a
// list an []any.
func (d *Document) Get(path ...string) any {
	var value any = d.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}

// List returns the list at a path, or nil.
func (d *Document) List(path ...string) []any {
	list, _ := d.Get(path...).([]any)
	return list
}

// Int returns the whole number at a path, or 0.
func (d *Document) Int(path ...string) int {
	n, _ := strconv.Atoi(encode(d.Get(path...)))
	return n
}

// Set puts a value at a path, and keeps no journal of it. Whatever exists on the way must be a table.
func (d *Document) Set(path Path, value any) error { return d.reload(d.syntax.set(path, value)) }

// Remove takes out a value that exists, and keeps no journal of it.
func (d *Document) Remove(path Path) error { return d.reload(d.syntax.remove(path)) }

// Equal compares values by their JSON, in which numbers have one type.
func Equal(a, b any) bool { return encode(a) == encode(b) }

// encode returns "" for a value that JSON cannot hold, which no edit has.
func encode(value any) string {
	text, _ := plainjson.Marshal(value)
	return string(text)
}

// nest wraps a value in a table for each key of the path.
func nest(path Path, value any) any {
	if len(path) == 0 {
		return value
	}
	return map[string]any{path[0]: nest(path[1:], value)}
}

// lineEnding returns the one that the text uses.
func lineEnding(text []byte) string {
	if bytes.Contains(text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func errorAt(text []byte, offset int, message string) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(text[:offset], []byte("\n")), message)
}
