package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const whitespace = " \t\r\n"

// jsonSyntax edits the exact syntax tree of a JSON file.
type jsonSyntax struct {
	root hujson.Value
	// newline and indent are the file's own.
	newline, indent string
}

func parseJSON(content []byte, allowComments bool) (*jsonSyntax, error) {
	s := &jsonSyntax{newline: lineEnding(content), indent: "  "}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + s.newline)
	}
	// hujson wants a line break after a last comment, and clients do not.
	content = slices.Concat(content, []byte("\n"))
	var err error
	s.root, err = hujson.Parse(content)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, isObject := s.root.Value.(*hujson.Object)
	if !isObject {
		return nil, errorAt(content, s.root.StartOffset, "the settings are not a JSON object")
	}
	if len(object.Members) > 0 {
		if indent, onOwnLine := indentOf(object.Members[0].Name.BeforeExtra); onOwnLine {
			s.indent = indent
		}
	}
	return s, checkStandard(s.root, content, allowComments)
}

// checkStandard refuses what hujson accepts and the file's program does not.
func checkStandard(root hujson.Value, content []byte, allowComments bool) error {
	standard := root.Clone()
	standard.Standardize() // puts spaces in the place of comments and trailing commas
	blanked := standard.Pack()
	for offset := range content {
		if !allowComments && content[offset] == '/' && blanked[offset] != '/' {
			return errorAt(content, offset, "a comment, for which the client ignores the whole file")
		}
	}
	for value := range root.All() {
		items, _ := itemsOf(value)
		if len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
			return errorAt(content, items[len(items)-1].value.EndOffset, "a comma with nothing after it")
		}
	}
	return nil
}

func (s *jsonSyntax) text() []byte { return bytes.TrimSuffix(s.root.Pack(), []byte("\n")) }

func (s *jsonSyntax) values() (values map[string]any, err error) {
	standard := s.root.Clone()
	standard.Standardize()
	decoder := json.NewDecoder(bytes.NewReader(standard.Pack()))
	decoder.UseNumber()
	err = decoder.Decode(&values)
	return values, err
}

// item is a member of an object, or an element of an array.
type item struct {
	// before is the space and comments in front of it.
	before *hujson.Extra
	value  *hujson.Value
}

// itemsOf also returns the space and comments in front of the closing bracket.
func itemsOf(container *hujson.Value) (items []item, end *hujson.Extra) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			items = append(items, item{&c.Members[i].Name.BeforeExtra, &c.Members[i].Value})
		}
		return items, &c.AfterExtra
	case *hujson.Array:
		for i := range c.Elements {
			items = append(items, item{&c.Elements[i].BeforeExtra, &c.Elements[i]})
		}
		return items, &c.AfterExtra
	}
	return nil, nil
}

// memberIndex returns the last member of that name, which is the one that counts, or -1.
func memberIndex(object *hujson.Object, name string) int {
	for i, member := range slices.Backward(object.Members) {
		if literal, ok := member.Name.Value.(hujson.Literal); ok && literal.String() == name {
			return i
		}
	}
	return -1
}

// find follows a path as far as it exists, and says how many keys that took.
func (s *jsonSyntax) find(path Path) (value *hujson.Value, depth int) {
	value = &s.root
	for _, key := range path {
		object, isObject := value.Value.(*hujson.Object)
		if !isObject || memberIndex(object, key) < 0 {
			break
		}
		value = &object.Members[memberIndex(object, key)].Value
		depth++
	}
	return value, depth
}

func (s *jsonSyntax) set(path Path, value any) error {
	found, depth := s.find(path)
	object, isObject := found.Value.(*hujson.Object)
	if depth == len(path) || !isObject { // what is on the way and no object is null
		rendered, err := s.render(nest(path[depth:], value), depth, true)
		found.Value = rendered.Value
		return err
	}
	before, onOwnLine := s.makeRoom(found, depth)
	rendered, err := s.render(nest(path[depth+1:], value), depth+1, onOwnLine)
	rendered.BeforeExtra = hujson.Extra(" ")
	name := hujson.Value{BeforeExtra: before, Value: hujson.String(path[depth])}
	object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: rendered})
	return err
}

func (s *jsonSyntax) add(list Path, element any) error {
	found, depth := s.find(list)
	array, isArray := found.Value.(*hujson.Array)
	if depth < len(list) || !isArray {
		return s.set(list, []any{element})
	}
	before, onOwnLine := s.makeRoom(found, depth)
	rendered, err := s.render(element, depth+1, onOwnLine)
	rendered.BeforeExtra = before
	array.Elements = append(array.Elements, rendered)
	return err
}

// makeRoom returns what goes in front of a new last item of a container. A comment
// after the old last item stays with that.
func (s *jsonSyntax) makeRoom(container *hujson.Value, depth int) (before hujson.Extra, onOwnLine bool) {
	items, end := itemsOf(container)
	comments := bytes.TrimRight(*end, whitespace)
	indent := strings.Repeat(s.indent, depth+1)
	if len(items) > 0 {
		lastIndent, onOwnLine := indentOf(*items[len(items)-1].before)
		if onOwnLine {
			indent = lastIndent
		} else if len(comments) == 0 {
			return hujson.Extra(" "), false
		}
	}
	*end = (*end)[len(comments):]
	if len(items) == 0 && len(*end) == 0 {
		*end = hujson.Extra(s.newline + strings.Repeat(s.indent, depth))
	}
	return slices.Concat(comments, []byte(s.newline+indent)), true
}

func indentOf(before hujson.Extra) (indent string, onOwnLine bool) {
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]), len(line) < len(before)
}

func (s *jsonSyntax) render(value any, depth int, spread bool) (hujson.Value, error) {
	text := encode(value)
	if spread {
		var indented bytes.Buffer
		if err := json.Indent(&indented, []byte(text), strings.Repeat(s.indent, depth), s.indent); err != nil {
			return hujson.Value{}, err
		}
		text = strings.ReplaceAll(indented.String(), "\n", s.newline)
	}
	return hujson.Parse([]byte(text))
}

func (s *jsonSyntax) remove(path Path) error {
	parent, _ := s.find(path.parent())
	object := parent.Value.(*hujson.Object)
	index := memberIndex(object, path.last())
	closeGap(parent, index)
	object.Members = slices.Delete(object.Members, index, index+1)
	return nil
}

func (s *jsonSyntax) removeElement(list Path, index int) error {
	found, _ := s.find(list)
	array := found.Value.(*hujson.Array)
	closeGap(found, index)
	array.Elements = slices.Delete(array.Elements, index, index+1)
	return nil
}

// closeGap prepares for the removal of an item, by moving the comments in front
// of it to whatever follows.
func closeGap(container *hujson.Value, index int) {
	items, next := itemsOf(container)
	isLast := index == len(items)-1
	if !isLast {
		next = items[index+1].before
	}
	kept := []byte(*items[index].before)
	if isLast && index > 0 {
		// Anything after the new last value would give it a trailing comma.
		previous := items[index-1].value
		kept = slices.Concat(previous.AfterExtra, kept)
		previous.AfterExtra = nil
	}
	comments := bytes.TrimRight(kept, whitespace)
	startsOnNewLine := bytes.HasPrefix(bytes.TrimLeft(*next, "\r"), []byte("\n"))
	if len(comments) == 0 || startsOnNewLine {
		kept = comments // else a line comment still needs its line break
	}
	*next = slices.Concat(kept, *next)
	if len(items) == 1 && len(bytes.TrimSpace(*next)) == 0 {
		*next = nil
	}
}
