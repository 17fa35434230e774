package transcript

import (
	"strings"
	"testing"
	"unicode/utf8"
)

var cleanings = map[string]string{
	"plain\ttext\x00\f\n": "plain\ttext\x00\f\n",
	"a\x82\x83b":          "a\uFFFDb",
	"\x1b[1;31mred\x1b[0m \x1b[38:5:1mtoo\x1b(B":     "red too",
	"\x1b[?25lhidden\x1b[?25h\x1b7\x1b8\a":           "hidden",
	"\x1b]0;title\aa\x1b]8;;u\x1b\\b\x1b]8;;\x1b\\":  "ab",
	"\x1b]never ended\nnext":                         "\nnext",
	"a\x1b[3":                                        "a",
	"a\x1b\nb\x1b[é":                                 "a\nbé",
	"10%\r50%\r100%\nnext\n":                         "100%\nnext\n",
	"a long line\rshort\n":                           "a long line\rshort\n",
	"last\r":                                         "last\r",
	"dos\r\n\r\nlines\r\r\n\x1b[1mx\r\x1b[0m\n":      "dos\r\n\r\nlines\r\r\nx\r\n",
	"gone\r\x1b[K":                                   "",
	"kept\x1b[K\n":                                   "kept\n",
	"one\x1b[2K\x1b[1Gtwo\x1b[999Dthree":             "three",
	"spin |\b/\bé\bdone\n\b":                         "spin done\n",
	"top\na 1\nb 1\n\x1b[2A\x1b[Ja 2\n":              "top\na 2\n",
	"a 1\nb 1\n\x1b[2A\x1b[2Ka 2\r\x1b[2Bend":        "a 2\nb 1\nend",
	"a 1\n\x1b[1A\x1b[2Ka 2\n\x1b[99999999999999Bok": "a 2\nok",
	"before\n\x1b[H\x1b[2Jafter":                     "before\nafter",
}

func TestClean(t *testing.T) {
	for raw, want := range cleanings {
		if got := Clean([]byte(raw)); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestTextBeforeACarriageReturnIsData(t *testing.T) {
	for _, raw := range []string{
		"name\r id\nann\r 1\n", "id,name\r1,ann\r2,bob\r", "\r1\r2\r3\r", "10%\r ann\n", "10%\r 20%\n",
		"ann,10%\rann,20%\rann,30%\r", "ann 10%\rbob 20%\rcy 30%\r", "2021 10%\r2022 20%\r2023 30%\r",
		"50%\r10%\r20%\r30%\r", "share\r10%\r20%\r30%\r", "1/10\r2/10\r3/10\r", "a\t10%\ra\t20%\ra\t30%\r",
	} {
		if got := Clean([]byte(raw)); got != raw {
			t.Errorf("%q became %q", raw, got)
		}
	}
	// This is how grep colors a match that reaches the end of a CRLF line.
	if got := Clean([]byte("\x1b[01;31m\x1b[Kann\r\x1b[m\x1b[K\n")); got != "ann\r\n" {
		t.Errorf("a colored match became %q", got)
	}
}

func TestAProgressDisplayKeepsItsLastUpdate(t *testing.T) {
	for raw, want := range map[string]string{
		"Counting:  50% (1/2)\rCounting: 100% (2/2), done.\n":    "Counting: 100% (2/2), done.\n",
		"\r[#  ] 33.3%\r[## ] 66.7%\r[###] 100%\r\n":             "[###] 100%\r\n",
		"  0%|   | 0/2\r 50%|█  | 1/2\r100%|███| 2/2\n":          "100%|███| 2/2\n",
		"Rebasing (1/2)\rRebasing (2/2)\r      \rSuccessfully\n": "Successfully\n",
		"\rcc a.c\x1b[K\rld app\x1b[K\n":                         "ld app\n",
		"ls\n\x1b[?2004l\rfile\n":                                "ls\nfile\n",
	} {
		if got := Clean([]byte(raw)); got != want {
			t.Errorf("%q: got %q, want %q", raw, got, want)
		}
	}
}

func TestComplete(t *testing.T) {
	for raw, want := range map[string]int{"": 0, "aé": 3, "a\xc3": 1, "a\xff": 2, "a\x1b": 1, "a\x1b[3": 1, "a\x1b[3m": 5, "a\x1b]0;t": 1, "\xf0\x9f\x98": 0} {
		if got := Complete([]byte(raw)); got != want {
			t.Errorf("%q: got %d, want %d", raw, got, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	for raw := range cleanings {
		f.Add([]byte(raw))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		original := string(raw)
		text := Clean(raw)
		switch {
		case string(raw) != original:
			t.Errorf("the input was changed to %q", raw)
		case !utf8.ValidString(text) || strings.ContainsAny(text, "\x1b\b\a"):
			t.Errorf("%q is not clean", text)
		case Clean([]byte(text)) != text:
			t.Errorf("%q changes when it is cleaned again", text)
		case utf8.Valid(raw) && !strings.ContainsAny(strings.ReplaceAll(original, "\r\n", ""), controls) && text != original:
			t.Errorf("clean text became %q", text)
		}
	})
}
