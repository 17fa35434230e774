package ripgrep

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/sdk"
)

func TestPatterns(t *testing.T) {
	s := newScene(t, map[string]string{"a": "git push --force\nx ==y -\nf(a.b)\n\nÉté\n", "-": "dash\n"})
	s.wantLines(input{"pattern": "--force"}, "a:1:git push --force")
	s.wantLines(input{"pattern": "==y"}, "a:2:x ==y -")
	s.wantLines(input{"pattern": "=h"})
	s.wantLines(input{"pattern": "--"}, "a:1:git push --force")
	s.wantLines(input{"pattern": "f(a.", "literal": true}, "a:3:f(a.b)")
	s.wantLines(input{"pattern": "p.sh", "literal": true})
	s.wantLines(input{"pattern": "^$"}, "a:4:")
	s.wantLines(input{"pattern": "éTÉ"})
	s.wantLines(input{"pattern": "éTÉ", "ignore_case": true}, "a:5:Été")
	s.wantLines(input{"pattern": "dash", "path": "-"}, "-:1:dash")
}

func TestPlanIsAReadOfThePath(t *testing.T) {
	s := newScene(t, nil)
	for _, tool := range []string{"search", "find_files"} {
		plan, err := s.Plan(tool, input{"pattern": "x", "path": "absent"})
		call := sdk.Call{Session: s.Session}
		if want := []sdk.Effect{sdk.Read(call.Path("absent"))}; err != nil || !reflect.DeepEqual(plan.Effects, want) {
			t.Errorf("%s planned %v, %v; want %v", tool, plan.Effects, err, want)
		}
	}
}

func TestBadInput(t *testing.T) {
	s := newScene(t, needles("a"))
	const invalid = sdk.CodeInvalidArgument
	for _, mode := range []string{"content", "files", "count"} {
		s.wantError("search", input{"pattern": "(", "mode": mode}, invalid, "unclosed group")
	}
	s.wantError("search", input{"pattern": "./(\n/x", "multiline": true}, invalid, "unclosed group")
	s.wantError("search", input{"pattern": `a\nb`}, invalid, "Set multiline")
	s.wantError("search", input{"pattern": "(?=a)"}, invalid, "look-around")
	s.wantError("search", input{"pattern": ""}, invalid, "empty")
	s.wantError("search", input{"pattern": "a\x00"}, invalid, "NUL")
	s.wantError("search", input{"pattern": strings.Repeat("a", 1<<20)}, sdk.CodeTooLarge, "24 KiB")
	s.wantError("search", input{"pattern": "a", "type": "nope"}, invalid, "unrecognized file type: nope")
	s.wantError("search", input{"pattern": "a", "type": "\x00"}, invalid, "file type")
	s.wantError("search", input{"pattern": "a", "glob": "*.{a"}, invalid, "not a valid glob")
	s.wantError("search", input{"pattern": "a", "path": "a\x00"}, invalid, "NUL")
	s.wantError("search", input{"pattern": "a", "path": "absent"}, sdk.CodeNotFound, "absent does not exist")
	s.wantError("search", input{"pattern": "a", "path": "a/b"}, sdk.CodeNotFound, "does not exist")
	s.wantError("find_files", input{"pattern": ""}, invalid, "empty")
	s.wantError("find_files", input{"pattern": "["}, invalid, "not a valid glob")
	s.wantError("find_files", input{"pattern": "../*"}, invalid, "give the folder as path")
	s.wantError("find_files", input{"pattern": strings.Repeat("{a,b}", 40)}, sdk.CodeTooLarge, "braces")
}

func TestResultsInEachMode(t *testing.T) {
	s := newScene(t, map[string]string{"b": "x\nneedle needle\ny\nneedle\n", "a": "needle"})
	for _, c := range []struct {
		in         input
		json, text string
	}{
		{
			input{"pattern": "needle ", "context": 1},
			`{"path":"b","line":1,"text":"x","context":true},{"path":"b","line":2,"text":"needle needle"},{"path":"b","line":3,"text":"y","context":true}`,
			"b\n1-x\n2:needle needle\n3-y",
		},
		{input{"pattern": "^needle$"}, `{"path":"a","line":1,"text":"needle"},{"path":"b","line":4,"text":"needle"}`, "a\n1:needle\n\nb\n4:needle"},
		{input{"pattern": "needle", "mode": "files", "context": 2}, `{"path":"a"},{"path":"b"}`, "a\nb"},
		{input{"pattern": "needle$", "mode": "count"}, `{"path":"a","count":1},{"path":"b","count":2}`, "a: 1\nb: 2"},
		{input{"pattern": "absent"}, ``, "No matches."},
	} {
		result := s.Call("search", c.in)
		if want := `{"truncated":false,"warnings":[],"matches":[` + c.json + `]}`; string(result.Output) != want || result.Text != c.text {
			t.Errorf("%v gave %s, %q, %v\nwant %s, %q", c.in, result.Output, result.Text, result.Err, want, c.text)
		}
	}
	if result := s.Call("find_files", input{"pattern": "*.c"}); string(result.Output) != `{"truncated":false,"files":[]}` || result.Text != "No files found." {
		t.Errorf("find_files gave %s, %q", result.Output, result.Text)
	}
}

func TestEncodingsAndLineEnds(t *testing.T) {
	s := newScene(t, map[string]string{
		"bom":    "\ufeffend\n",
		"crlf":   "end\r\nno\r\n",
		"latin":  "caf\xe9 \x80 end\n",
		"stray":  "café \xff end\n",
		"utf16b": "\xfe\xff\x00\xe9\x00e\x00n\x00d\x00\n",
		"utf16l": "\xff\xfe\xe9\x00e\x00n\x00d\x00\r\x00\n\x00",
	})
	for _, pattern := range []string{"end", "end$"} {
		s.wantLines(input{"pattern": pattern},
			"bom:1:end", "crlf:1:end", "latin:1:café € end", "stray:1:café \ufffd end", "utf16b:1:éend", "utf16l:1:éend")
	}
	s.wantLines(input{"pattern": "^end$"}, "bom:1:end", "crlf:1:end")
	s.wantLines(input{"pattern": `no\r$`}, "crlf:2:no")
}

func TestMultiline(t *testing.T) {
	s := newScene(t, map[string]string{"crlf": "a\r\nf(\r\nb)\r\n", "lf": "a\nf(\nb)\n"})
	want := []string{"crlf:2:f(", "crlf:3:b)", "lf:2:f(", "lf:3:b)"}
	for _, pattern := range []string{`f\(\nb`, "f\\(\nb", `(?s)f.*b`, `f[^\n]*\n+b\)$`, `f[]\n(\r]+b`, `f\(\r?\nb`, "(?x)f\\(\n\\n b"} {
		s.wantLines(input{"pattern": pattern, "multiline": true}, want...)
	}
	s.wantLines(input{"pattern": "f(\nb", "multiline": true, "literal": true}, want...)

	s.put("long", strings.Repeat("x", 5000)+"start\nfinish"+strings.Repeat("y", 9000))
	s.wantLines(input{"pattern": `start\nfinish`, "multiline": true},
		"long:1:…"+strings.Repeat("x", 495)+"start", "long:2:finish"+strings.Repeat("y", 494)+"…")
}

func TestLongLinesAreClippedAroundTheMatch(t *testing.T) {
	s := newScene(t, nil)
	sizes := []int{0, 1, 75, 247, 248, 500, 501, readBuffer / 2, 300_000}
	for _, before := range sizes {
		for _, after := range sizes {
			s.put(fmt.Sprint(before, "+", after), strings.Repeat("é", before)+"needle"+strings.Repeat("世", after)+"\r\n")
		}
	}
	matches := s.search(input{"pattern": "needle"}).Matches
	if len(matches) != len(sizes)*len(sizes) {
		t.Fatalf("got %d matches", len(matches))
	}
	for _, m := range matches {
		var before, after int
		_, err := fmt.Sscanf(m.Path, "%d+%d", &before, &after)
		s.must(err)
		text := *m.Text
		if strings.Trim(text, "…é世") != "needle" || len(text) > maxLineBytes+2*len(plaintext.Ellipsis) || !utf8.ValidString(text) ||
			strings.HasPrefix(text, plaintext.Ellipsis) != (strings.Count(text, "é") < before) ||
			strings.HasSuffix(text, plaintext.Ellipsis) != (strings.Count(text, "世") < after) ||
			m.Clipped != (2*before+len("needle")+3*after > maxLineBytes) {
			t.Errorf("%s: clipped %v, %q", m.Path, m.Clipped, text)
		}
	}
}

func TestBinaryFiles(t *testing.T) {
	s := newScene(t, map[string]string{"early": "needle\x00", "late": "needle\n" + strings.Repeat("filler\n", 50_000) + "\x00", "z": "needle"})
	out := s.wantLines(input{"pattern": "needle"}, "late:1:needle", "z:1:needle")
	if len(out.Warnings) != 1 || !strings.HasPrefix(out.Warnings[0], "late: has a match but is binary") {
		t.Errorf("warnings: %q", out.Warnings)
	}
	out = s.wantLines(input{"pattern": "needle", "path": "early"})
	if len(out.Warnings) != 1 || !strings.HasPrefix(out.Warnings[0], "early: has a match but is binary") {
		t.Errorf("warnings: %q", out.Warnings)
	}
}

func TestLimit(t *testing.T) {
	s := newScene(t, nil)
	for n := range 30 {
		s.put(fmt.Sprint("f", n), strings.Repeat("needle\n", 10))
	}
	for _, c := range []struct {
		mode        string
		limit, want int
		truncated   bool
	}{
		{"content", 0, 200, true}, {"content", 1, 1, true}, {"content", 299, 299, true}, {"content", 300, 300, false},
		{"content", 1<<31 - 1, 300, false}, {"files", 29, 29, true}, {"files", 30, 30, false}, {"count", 5, 5, true},
	} {
		in := input{"pattern": "needle", "mode": c.mode}
		if c.limit > 0 {
			in["limit"] = c.limit
		}
		if out := s.search(in); len(out.Matches) != c.want || out.Truncated != c.truncated {
			t.Errorf("%v gave %d, truncated %v", in, len(out.Matches), out.Truncated)
		}
	}
	if result := s.Call("find_files", input{"pattern": "*", "limit": 7}); strings.Count(result.Text, "\n") != 7 || !strings.Contains(result.Text, "Truncated") {
		t.Errorf("find_files gave %q", result.Text)
	}
}

func TestLimitCountsMatchesAndKeepsTheirContext(t *testing.T) {
	s := newScene(t, map[string]string{"a": "1\nhit\n3\n4\n5\nhit\n7\n"})
	if out := s.wantLines(input{"pattern": "hit", "context": 1, "limit": 1}, "a-1-1", "a:2:hit", "a-3-3"); !out.Truncated {
		t.Error("one of two matches is not truncated")
	}
	if out := s.search(input{"pattern": "hit", "context": 1, "limit": 2}); out.Truncated || len(out.Matches) != 6 {
		t.Errorf("got %+v", out)
	}
}

func TestSizeOfAResultIsBounded(t *testing.T) {
	s := newScene(t, map[string]string{"a": strings.Repeat(strings.Repeat("x", 400)+"\n", 5000)})
	result := s.Call("search", input{"pattern": "x", "limit": 5000})
	var out searchOutput
	result.Decode(&out)
	if size := len(result.Output); size > page.MaxBytes || size < page.MaxBytes/2 || !out.Truncated || out.Note != noteFull {
		t.Errorf("%d bytes, truncated %v, warnings %q", size, out.Truncated, out.Warnings)
	}
}
