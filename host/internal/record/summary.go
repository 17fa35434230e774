package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/errand/errand/internal/plaintext"
)

const (
	summaryBytes = 240
	nameBytes    = 128
)

// summarize returns a row's input in one line. It goes by the names of fields and not
// by the tool, so that it suits any plugin, and falls back on the JSON itself.
func summarize(row *Row) string {
	input := row.Input
	var in struct {
		Command  string `json:"command"`
		FilePath string `json:"file_path"`
		Pattern  string `json:"pattern"`
		Path     string `json:"path"`
		CallID   string `json:"call_id"`
	}
	_ = json.Unmarshal(input, &in) // a field of another type stays empty
	if in.Pattern != "" && in.Path != "" {
		in.Pattern += " in " + in.Path
	}
	text := cmp.Or(row.Summary, strings.Trim(in.Command, " \t\n"), in.FilePath, in.Pattern, in.Path, in.CallID)
	if text == "" {
		text = string(input[:min(len(input), summaryBytes+1)])
	}
	return plaintext.Line(plaintext.Clip(text, summaryBytes))
}

// outcome says in a word how a call ended.
func outcome(result []byte) string {
	if bytes.HasSuffix(result, []byte(strings.TrimPrefix(DelegatedResult, "{"))) {
		return OutcomeDelegated
	}
	// Most results, file contents above all, need not be parsed.
	if !bytes.Contains(result, []byte(`error"`)) && !bytes.Contains(result, []byte(`xit_code"`)) {
		return "ok"
	}
	out := ParseEnding(result)
	if out.Error.Code == "" && out.ExitCode != nil {
		return "exit " + strconv.Itoa(int(*out.ExitCode))
	}
	return plaintext.Line(plaintext.Clip(cmp.Or(out.Error.Code, out.Status, "ok"), nameBytes))
}

// asJSON keeps one caller's malformed input from breaking every listing.
func asJSON(value []byte) json.RawMessage {
	if len(value) == 0 {
		return nil
	} else if !json.Valid(value) || tooDeep(value) {
		value, _ = json.Marshal(string(value))
	}
	return value
}

// tooDeep reports whether valid JSON nests past what common parsers take, and
// to where indenting it takes memory by the square of its length.
func tooDeep(value []byte) bool {
	const maxDepth = 100
	depth, inString := 0, false
	for i := 0; i < len(value) && depth <= maxDepth; i++ {
		switch c := value[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > maxDepth
}
