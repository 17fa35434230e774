package settings

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlSyntax edits a TOML file line by line, where the parser says that its
// statements are.
type tomlSyntax struct {
	// source ends in a line break, and lacksFinalNewline says if the file does not.
	source            []byte
	lacksFinalNewline bool
	newline           string
}

func newTOML(content []byte) *tomlSyntax {
	s := &tomlSyntax{source: slices.Clone(content), newline: lineEnding(content)}
	if len(content) > 0 && !bytes.HasSuffix(content, []byte("\n")) {
		s.source = append(s.source, s.newline...)
		s.lacksFinalNewline = true
	}
	return s
}

func (s *tomlSyntax) text() []byte {
	if s.lacksFinalNewline {
		return bytes.TrimSuffix(s.source, []byte(s.newline))
	}
	return s.source
}

func (s *tomlSyntax) values() (map[string]any, error) {
	values := map[string]any{}
	err := toml.Unmarshal(s.source, &values)
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := fault.Position()
		return nil, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(fault.Error(), "toml: "))
	}
	return values, err
}

// statement is a table's header, or a key with its value.
type statement struct {
	kind unstable.Kind
	// path starts at the top, and its first tableDepth keys are those of the header above.
	path       Path
	tableDepth int
	// start and end cover its lines, and valueStart and valueEnd its value.
	start, end           int
	valueStart, valueEnd int
}

func (st statement) isAtOrBelow(path Path) bool { return startsWith(st.path, path) }

func startsWith(path, prefix Path) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// statements is only called on a source that has been decoded.
func (s *tomlSyntax) statements() (list []statement) {
	var parser unstable.Parser
	parser.Reset(s.source)
	var table Path
	for parser.NextExpression() {
		node := parser.Expression()
		st := statement{kind: node.Kind}
		var keys Path
		for key := node.Key(); key.Next(); {
			raw := key.Node().Raw
			if len(keys) == 0 {
				st.start = bytes.LastIndexByte(s.source[:raw.Offset], '\n') + 1
			}
			keys = append(keys, string(key.Node().Data))
			st.end = int(raw.Offset + raw.Length)
		}
		if node.Kind == unstable.KeyValue {
			st.valueStart = len(s.source) - len(bytes.TrimLeft(s.source[st.end:], " \t="))
			st.valueEnd = int(node.Raw.Offset + node.Raw.Length)
			st.end = st.valueEnd
			st.path = slices.Concat(table, keys)
		} else {
			table = keys
			st.path = keys
		}
		st.tableDepth = len(table)
		st.end += bytes.IndexByte(s.source[st.end:], '\n') + 1
		list = append(list, st)
	}
	return list
}

func (s *tomlSyntax) replace(start, end int, text string) {
	s.source = slices.Concat(s.source[:start], []byte(text), s.source[end:])
}

// inlineHolder returns the statement whose value is, or holds, the one at path.
func (s *tomlSyntax) inlineHolder(path Path) (statement, bool) {
	for _, st := range s.statements() {
		if st.kind == unstable.KeyValue && startsWith(path, st.path) {
			return st, true
		}
	}
	return statement{}, false
}

// changeInline writes a statement's value anew. change gets the table in it that
// has the last key of path.
func (s *tomlSyntax) changeInline(holder statement, path Path, change func(table map[string]any)) error {
	var decoded map[string]any
	if err := toml.Unmarshal(append([]byte("value = "), s.source[holder.valueStart:holder.valueEnd]...), &decoded); err != nil {
		return err
	}
	top := map[string]any{holder.path.last(): decoded["value"]}
	table := top
	for _, key := range path.parent()[len(holder.path)-1:] {
		inner, exists := table[key].(map[string]any)
		if !exists {
			inner = map[string]any{}
			table[key] = inner
		}
		table = inner
	}
	change(table)
	text, err := tomlValue(top[holder.path.last()])
	s.replace(holder.valueStart, holder.valueEnd, text)
	return err
}

func (s *tomlSyntax) set(path Path, value any) error {
	if holder, isInline := s.inlineHolder(path); isInline {
		return s.changeInline(holder, path, func(table map[string]any) { table[path.last()] = value })
	}
	s.removeStatements(func(st statement) bool { return st.isAtOrBelow(path) })
	if table, isTable := value.(map[string]any); isTable {
		return s.appendTable("["+tomlKey(path)+"]", table)
	}
	text, err := tomlValue(value)
	if err != nil {
		return err
	}
	// The key goes after the last line that belongs to its table.
	parent := path.parent()
	for _, st := range slices.Backward(s.statements()) {
		if st.isAtOrBelow(parent) && st.tableDepth <= len(parent) {
			s.replace(st.end, st.end, tomlKey(path[st.tableDepth:])+" = "+text+s.newline)
			return nil
		}
	}
	if len(parent) == 0 {
		s.replace(0, 0, tomlKey(path)+" = "+text+s.newline)
		return nil
	}
	return s.appendTable("["+tomlKey(parent)+"]", map[string]any{path.last(): value})
}

func (s *tomlSyntax) add(list Path, element any) error {
	if holder, isInline := s.inlineHolder(list); isInline {
		return s.changeInline(holder, list, func(table map[string]any) {
			elements, _ := table[list.last()].([]any)
			table[list.last()] = append(elements, element)
		})
	}
	if table, isTable := element.(map[string]any); isTable {
		return s.appendTable("[["+tomlKey(list)+"]]", table)
	}
	return s.set(list, []any{element})
}

func (s *tomlSyntax) appendTable(header string, table map[string]any) error {
	lines := []string{header}
	if len(s.source) > 0 {
		lines = []string{"", header}
	}
	for _, key := range slices.Sorted(maps.Keys(table)) {
		text, err := tomlValue(table[key])
		if err != nil {
			return err
		}
		lines = append(lines, tomlKey(Path{key})+" = "+text)
	}
	s.source = append(s.source, strings.Join(lines, s.newline)+s.newline...)
	return nil
}

func (s *tomlSyntax) remove(path Path) error {
	holder, isInline := s.inlineHolder(path)
	if isInline && len(holder.path) < len(path) {
		return s.changeInline(holder, path, func(table map[string]any) { delete(table, path.last()) })
	}
	s.removeStatements(func(st statement) bool { return st.isAtOrBelow(path) })
	if isInline {
		s.removeNeedlessHeader(path.parent())
	}
	return nil
}

// removeNeedlessHeader removes the header of a table that has nothing but tables with headers of their own.
func (s *tomlSyntax) removeNeedlessHeader(table Path) {
	hasKeys, hasTables := false, false
	for _, st := range s.statements() {
		if st.isAtOrBelow(table) {
			hasKeys = hasKeys || st.kind == unstable.KeyValue && st.tableDepth <= len(table)
			hasTables = hasTables || st.tableDepth > len(table)
		}
	}
	if hasTables && !hasKeys {
		s.removeStatements(func(st statement) bool { return st.kind == unstable.Table && slices.Equal(st.path, table) })
	}
}

func (s *tomlSyntax) removeElement(list Path, index int) error {
	if holder, isInline := s.inlineHolder(list); isInline {
		return s.changeInline(holder, list, func(table map[string]any) {
			table[list.last()] = slices.Delete(table[list.last()].([]any), index, index+1)
		})
	}
	current := -1
	s.removeStatements(func(st statement) bool {
		if st.kind == unstable.ArrayTable && slices.Equal(st.path, list) {
			current++
		}
		return current == index && st.isAtOrBelow(list)
	})
	return nil
}

// removeStatements asks pick about each statement in order. A header goes with
// the empty line above it.
func (s *tomlSyntax) removeStatements(pick func(statement) bool) {
	var kept []byte
	offset := 0
	for _, st := range s.statements() {
		if !pick(st) {
			continue
		}
		kept = append(kept, s.source[offset:st.start]...)
		offset = st.end
		followsEmptyLine := string(kept) == s.newline || bytes.HasSuffix(kept, []byte("\n"+s.newline))
		if st.kind != unstable.KeyValue && followsEmptyLine {
			kept = kept[:len(kept)-len(s.newline)]
		}
	}
	s.source = append(kept, s.source[offset:]...)
}

// tomlLine encodes `key = value` on one line.
func tomlLine(key string, value any) (string, error) {
	var line strings.Builder
	err := toml.NewEncoder(&line).SetTablesInline(true).SetMarshalJSONNumbers(true).Encode(map[string]any{key: value})
	return strings.TrimSpace(line.String()), err
}

func tomlValue(value any) (string, error) {
	line, err := tomlLine("value", value)
	return strings.TrimPrefix(line, "value = "), err
}

func tomlKey(path Path) string {
	keys := make([]string, len(path))
	for i, key := range path {
		line, _ := tomlLine(key, 0) // any key can be quoted
		keys[i] = strings.TrimSuffix(line, " = 0")
	}
	return strings.Join(keys, ".")
}
