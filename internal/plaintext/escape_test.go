package plaintext

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestLineAndText(t *testing.T) {
	for _, c := range []struct{ in, line, text string }{
		{"plain \\n é 日本 👩\u200d💻 \ufffd", "plain \\n é 日本 👩\u200d💻 \ufffd", ""},
		{"a\tb\r\n", `a\tb\r\n`, "a\tb\\r\n"},
		{"\x1b]0;title\a\x00\x7f", `\x1b]0;title\x07\x00\x7f`, ""},
		{"\u009b2J \x9b \xff", `\u009b2J \x9b \xff`, ""},
		{"a\u202eb\u2066\u200f\u061c", `a\u202eb\u2066\u200f\u061c`, ""},
		{"\u200b\ufeff\u2028\U000e0041", `\u200b\ufeff\u2028\U000e0041`, ""},
		{"a\u00a0# \u3000\u2800\u3164\u115f\uffa0\u034f\ufe00\U000e0100", `a\u00a0# \u3000\u2800\u3164\u115f\uffa0\u034f\ufe00\U000e0100`, ""},
		{"\u200ca \u200d# b\ufe0f", `\u200ca \u200d# b\ufe0f`, ""},
		{"❤\ufe0f\u200d🔥 می\u200cروم", "❤\ufe0f\u200d🔥 می\u200cروم", ""},
	} {
		if c.text == "" {
			c.text = c.line
		}
		if line, text := Line(c.in), Text(c.in); line != c.line || text != c.text {
			t.Errorf("%q: Line %q, Text %q", c.in, line, text)
		}
	}
}

func FuzzNothingHiddenIsLeft(f *testing.F) {
	f.Add("\x1b[2J\u009b\u202e\x7f\xff\U000e0041\\\u0085é\n")
	f.Fuzz(func(t *testing.T, s string) {
		acts := func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }
		doc, _ := json.Marshal(s)
		for _, out := range []string{Line(s), string(JSON(doc))} {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, acts) {
				t.Errorf("%q is left of %q", out, s)
			}
		}
		var before, after string
		if json.Unmarshal(doc, &before) != nil || json.Unmarshal(JSON(doc), &after) != nil || before != after {
			t.Errorf("the value of %s became %q", doc, after)
		}
	})
}

func TestJSONKeepsLayoutAndMendsBytes(t *testing.T) {
	if got := string(JSON([]byte("{\n\t\"a\": \"\x9b\"\n}"))); got != "{\n\t\"a\": \"\\ufffd\"\n}" {
		t.Errorf("got %q", got)
	}
}
