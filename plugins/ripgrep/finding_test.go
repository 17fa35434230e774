package ripgrep

import (
	"slices"
	"strings"
	"testing"
)

func TestNamesAreFoundAsWritten(t *testing.T) {
	s := newScene(t, needles("app/[slug]/page.tsx", "app/[[...all]]/page.ts", "cafe\u0301.py", "th\u00e9.rs"))
	for pattern, want := range map[string]string{
		"app/[slug]/page.tsx": "app/[slug]/page.tsx", "**/[[...all]]/*": "app/[[...all]]/page.ts",
		"caf\u00e9.*": "cafe\u0301.py", "the\u0301.rs": "th\u00e9.rs", "*.[p]y": "cafe\u0301.py",
	} {
		if got := s.find(input{"pattern": pattern}).Files; !slices.Equal(got, []string{want}) {
			t.Errorf("%q found %q", pattern, got)
		}
	}
	s.wantLines(input{"pattern": "needle", "type": "tsx"}, "app/[slug]/page.tsx:1:needle")
	s.wantLines(input{"pattern": "needle", "type": "Python"}, "cafe\u0301.py:1:needle")
	for name := range typeAliases {
		s.search(input{"pattern": "needle", "type": name})
	}
}

func TestAnEmptyResultSaysWhatWasSkipped(t *testing.T) {
	s := newScene(t, map[string]string{".gitignore": "plans/\nsecret\n", "sub/plans/next.md": "needle\n", "secret": ""})
	s.Readable = func(path string) bool { return !strings.HasSuffix(path, "secret") }
	const want = "Skipped ignored files, such as sub/plans; set include_ignored to search them."
	for _, note := range []string{s.search(input{"pattern": "needle"}).Note, s.find(input{"pattern": "*.md"}).Note} {
		if note != want {
			t.Errorf("the note is %q", note)
		}
	}
	if note := s.search(input{"pattern": "absent", "include_ignored": true}).Note; note != "" {
		t.Errorf("nothing was skipped, but the note is %q", note)
	}
}

func TestAnEmptyResultNamesAMistakeInTheGlob(t *testing.T) {
	s := newScene(t, map[string]string{"src/a.go": "needle\n"})
	for _, test := range []struct{ path, glob, want string }{
		{".", "*.go,*.py", "A comma outside braces is part of a name; for several globs, write {*.go,*.py}."},
		{"src", "src/*.go", "The glob starts at path, so it need not repeat src."},
		{"src", "*.{py,rs}", ""},
		{".", "src/*.py", ""},
	} {
		if note := s.search(input{"pattern": "needle", "path": test.path, "glob": test.glob}).Note; note != test.want {
			t.Errorf("%s in %s: the note is %q", test.glob, test.path, note)
		}
	}
}

func TestAWidenedPatternAddsNoFalseMatch(t *testing.T) {
	s := newScene(t, map[string]string{"utf8": "cafe\ncafé\ncaf—\n非\n", "1252": "caf\xe9\ncaf\x97\ncaf\xe9s\n", "crlf": "a\r\n\r\nb \r\n"})
	s.wantLines(input{"pattern": `caf\w$`}, "1252:1:café", "utf8:1:cafe", "utf8:2:café")
	s.wantLines(input{"pattern": `caf..`}, "1252:3:cafés")
	s.wantLines(input{"pattern": `\bcafé\b`}, "1252:1:café", "utf8:2:café")
	s.wantLines(input{"pattern": `caf\b`}, "1252:2:caf—", "utf8:3:caf—")
	s.wantLines(input{"pattern": `[é]s`}, "1252:3:cafés")
	s.wantLines(input{"pattern": `\s$`}, "crlf:3:b ")
	for _, m := range s.search(input{"pattern": "é", "mode": "count"}).Matches {
		if want := map[string]int{"1252": 2, "utf8": 1}[m.Path]; m.Count != want {
			t.Errorf("counted %d in %s", m.Count, m.Path)
		}
	}
}
