package ripgrep

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestEachWayOfSavingATextIsSearchedAlike(t *testing.T) {
	s := newScene(t, nil)
	var names []string
	encodings := map[string]encoding.Encoding{
		"utf8":     unicode.UTF8,
		"1252":     charmap.Windows1252,
		"utf16":    unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"utf16raw": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"utf32":    utf32.UTF32(utf32.LittleEndian, utf32.UseBOM),
	}
	for name, e := range encodings {
		for suffix, end := range map[string]string{"lf": "\n", "crlf": "\r\n", "cr": "\r"} {
			saved, err := e.NewEncoder().String(strings.ReplaceAll("menu\nun café noir\nthe end\nthe bill\n", "\n", end))
			s.must(err)
			names = append(names, name+"/"+suffix)
			s.put(name+"/"+suffix, saved)
		}
	}
	slices.Sort(names)
	var all []string
	for _, name := range names {
		// A search of a folder takes these for binary.
		if !strings.HasPrefix(name, "utf16raw") && !strings.HasPrefix(name, "utf32") {
			all = append(all, name+":2:un café noir")
		}
	}
	s.wantLines(input{"pattern": "café"}, all...)
	s.wantLines(input{"pattern": `^UN CAFÉ \w+$`, "ignore_case": true}, all...)

	for _, name := range names {
		dir, base, _ := strings.Cut(name, "/")
		for _, scope := range []input{{"path": name}, {"path": dir, "glob": base}} {
			with := func(in input) input {
				maps.Copy(in, scope)
				return in
			}
			if scope["glob"] != nil && (dir == "utf16raw" || dir == "utf32") {
				continue // as above
			}
			s.wantLines(with(input{"pattern": `^un caf\w noir$`}), name+":2:un café noir")
			s.wantLines(with(input{"pattern": "noir"}), name+":2:un café noir")
			if out := s.search(with(input{"pattern": "the", "mode": "count"})); len(out.Matches) != 1 || out.Matches[0].Count != 2 {
				t.Errorf("%v counted %+v", scope, out.Matches)
			}
		}
	}
}

func TestLinesThatEndWithCR(t *testing.T) {
	s := newScene(t, map[string]string{"cr": "a\rb\rc\r", "lf": "a\nb\nc\n", "log": "a\rb\n"})
	s.wantLines(input{"pattern": "^b$"}, "cr:2:b", "lf:2:b")
	s.wantLines(input{"pattern": "c", "context": 1}, "cr-2-b", "cr:3:c", "lf-2-b", "lf:3:c")
	s.wantLines(input{"pattern": `b\nc`, "multiline": true}, "cr:2:b", "cr:3:c", "lf:2:b", "lf:3:c")
	if out := s.search(input{"pattern": "a.*c", "mode": "files"}); len(out.Matches) != 0 {
		t.Errorf("a match spans lines: %+v", out.Matches)
	}
}

func TestASecondLookObeysThePolicyAndIgnoreFiles(t *testing.T) {
	const text = "caf\xe9\n"
	s := newScene(t, map[string]string{".ignore": "ignored\n", "ignored": text, "denied": text, "binary": text + "\x00", "shown": text})
	s.Readable = func(path string) bool { return !strings.HasSuffix(path, "denied") }
	s.wantLines(input{"pattern": "café"}, "shown:1:café")
}
