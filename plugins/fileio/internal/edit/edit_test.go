package edit

import (
	"errors"
	"strings"
	"testing"
)

func TestApply(t *testing.T) {
	for _, c := range []struct {
		name, text string
		edit       Edit
		want       string
	}{
		{"literal", "a.a", Edit{"a", `$& \1`, true}, `$& \1.$& \1`},
		{"no overlap", "aaa", Edit{"aa", "b", true}, "ba"},
		{"LF matches CRLF", "a\r\nb\r\nc", Edit{"a\nb", "a\nx\nb", false}, "a\r\nx\r\nb\r\nc"},
		{"a match takes in a whole CRLF", "a\r\nb\r\n", Edit{"\nb\n", "", false}, "a"},
		{"a new line in a CRLF file", "a\r\nb\r\n", Edit{"b", "b\nc", false}, "a\r\nb\r\nc\r\n"},
		{"CRLF spelled out", "a\r\nb\r\n", Edit{"a\r\nb", "a\r\nx\nb", false}, "a\r\nx\r\nb\r\n"},
		{"CRLF spelled out in an LF file", "a\n", Edit{"a", "x\r\ny", false}, "x\r\ny\n"},
		{"CR alone", "a\rb\r", Edit{"a\nb", "a\nx\nb", false}, "a\rx\rb\r"},
		{"a CR within a line", "a\rb\nc", Edit{"c", "c\nd", false}, "a\rb\nc\nd"},
		{"to LF", "a\r\nb\r\n", Edit{"\r\n", "\n", true}, "a\nb\n"},
		{"to CRLF", "a\nb\r\n", Edit{"\n", "\r\n", true}, "a\r\nb\r\n"},
		{"mixed, changed line", "a\r\nb\nc\r\nd", Edit{"a\nb\nc\nd", "a\nB\nc\nd", false}, "a\r\nB\nc\r\nd"},
		{"mixed, added line", "a\nb\r\nc\nd", Edit{"a\nb\nc\nd", "a\nx\nb\nc\nd", false}, "a\nx\nb\r\nc\nd"},
		{"mixed, removed line", "a\nb\nc\r\nd", Edit{"a\nb\nc\nd", "a\nc\nd", false}, "a\nc\r\nd"},
		{"mixed, the usual end", "a\r\nb\r\nc\nd", Edit{"d", "d\ne", false}, "a\r\nb\r\nc\nd\r\ne"},
		{"mixed, each match", "a\r\na\n", Edit{"a\n", "b\n", true}, "b\r\nb\n"},
	} {
		if got, _, err := Apply(t.Context(), c.text, []Edit{c.edit}, 1<<20, strings.Clone); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v, want %q", c.name, got, err, c.want)
		}
	}
	if _, _, err := Apply(t.Context(), "aaa", []Edit{{"a", "bb", true}}, 5, strings.Clone); !errors.Is(err, ErrTooLarge) {
		t.Errorf("past the limit: got %v", err)
	}
}

func TestMismatchesSayWhatWouldFit(t *testing.T) {
	const code = "func a() {\n\treturn 1\n}\n\nfunc b() {\n\treturn compute(x, y)\n}\n"
	long := strings.Repeat("var a=1;", 5000) + "function launch(rocket){go()}" + strings.Repeat("var b=2;", 5000)
	for _, c := range []struct{ text, old, says string }{
		{code, "return", "2 times, at lines 2, 6"},
		{"a\r\nb\na\nb", "a\nb", "lines 1, 3"},
		{"a\rb\ra", "a", "lines 1, 3"},
		{"aaa", "aa", "2 times, at line 1."},
		{strings.Repeat("a\n", 100), "a", "100 times"},
		{code, "func b() {\n    return compute(x, y)\n}", `Line 6 has "\treturn compute(x, y)" where old_string has "    return`},
		{code, "return compute(x,y)", "starts at line 6:\n\treturn compute(x, y)"},
		{code, "RETURN COMPUTE", "line 6"},
		{"cafe\u0301 au lait\n", "café au lait", `"cafe\u0301 au lait" where old_string has "caf\u00e9`},
		{code, "}\r\n\r\nfunc", "carriage returns"},
		{code, "zzzzzzzz", "Nothing in it comes close"},
		{"", "\n", "Nothing in it comes close"},
		{long, "function launch(rockets)", "launch(rocket){go()}"},
	} {
		_, _, err := Apply(t.Context(), c.text, []Edit{{Old: c.old, New: "x"}}, 1<<20, strings.Clone)
		if err == nil || !strings.Contains(err.Error(), c.says) || len(err.Error()) > 2000 {
			t.Errorf("%q: got %.2000v, want %q", c.old, err, c.says)
		}
	}
}
