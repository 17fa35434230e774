package ripgrep

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestGlobs(t *testing.T) {
	s := newScene(t, needles("a.go", "a_test.go", "doc/src", "src/[id].ts", "src/b.ts", "src/x/c.tsx", "x/src/d.ts", "é f.go"))
	for glob, want := range map[string][]string{
		"*.go":              {"a.go", "a_test.go", "é f.go"},
		"**/*.tsx":          {"src/x/c.tsx"},
		"src/**/*.{ts,tsx}": {"src/[id].ts", "src/b.ts", "src/x/c.tsx"},
		"./src/?.ts":        {"src/b.ts"},
		"/*_test.go":        {"a_test.go"},
		"src/":              {"src/[id].ts", "src/b.ts", "src/x/c.tsx", "x/src/d.ts"},
		"src":               {"doc/src"},
		"{doc,x/src}/*":     {"doc/src", "x/src/d.ts"},
		"a{,_test}.go":      {"a.go", "a_test.go"},
		"? f.go":            {"é f.go"},
		`\[id\].ts`:         {"src/[id].ts"},
		"!*.{ts,go}":        {"doc/src", "src/x/c.tsx"},
		"!src":              {"a.go", "a_test.go", "é f.go"},
		"!sr?/":             {"a.go", "a_test.go", "doc/src", "é f.go"},
		"!src/**":           {"a.go", "a_test.go", "doc/src", "x/src/d.ts", "é f.go"},
		"*.GO":              nil,

		filepath.ToSlash(s.Workspace) + "/x/**": {"x/src/d.ts"},
	} {
		s.wantFiles(glob, nil, want...)
	}
	s.wantFiles("x/*", input{"path": "src"}, "src/x/c.tsx")
	s.wantFiles("*.go", input{"path": "a.go"}, "a.go")
	s.wantFiles("*.ts", input{"path": "a.go"})
	s.wantLines(input{"pattern": "needle", "type": "go", "glob": "a_*"}, "a_test.go:1:needle")
	s.wantLines(input{"pattern": "needle", "type": "go", "glob": "*.ts"})
}

// What rg is told of a glob may save it work, but must never lose a file.
func TestRgKeepsEveryFileThatAGlobSelects(t *testing.T) {
	var names []string
	for _, dir := range []string{"", "a/", "b/a/", ".a/"} {
		for _, name := range []string{"a.b", "ab", ".b", "a,b", "!a", "#a", "é.b", "b.", "a.a.b"} {
			names = append(names, dir+name)
		}
	}
	slices.Sort(names)
	s := newScene(t, needles(names...))
	parts := []string{"a", "b", ".", "*", "*", "**", "/", "**/", "?", "{a,b}", "{a,}", "{*.b,a/*}", "[ab]", ",", "!", "#"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 400 {
		text := []string{"", "!"}[random.IntN(2)]
		for range 1 + random.IntN(4) {
			text += parts[random.IntN(len(parts))]
		}
		g, err := parseGlob(text, s.Workspace)
		if err != nil || g.args(false) == nil {
			continue
		}
		want := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !g.selects(name) })
		got := s.find(input{"pattern": text}).Files
		if filepath.ToSlash(strings.Join(got, " ")) != strings.Join(want, " ") {
			t.Errorf("%q as %q\n got %q\nwant %q", text, g.args(false), got, want)
		}
	}
}

func TestHiddenIgnoredAndVersionControlFiles(t *testing.T) {
	s := newScene(t, needles(".git/x.js", ".github/ci.js", ".hg/x.js", "a.min.js", "dist/x.js", "sub/.svn/x.js", "sub/gen/x.js", "sub/x.js", "y.js"))
	s.put(".gitignore", "dist/\n*.min.js\n/sub/gen/\n")
	s.put(".ignore", "y.js\n")
	for _, glob := range []string{"*.js", "**/*.js", "*.j?", "!*ignore"} {
		s.wantFiles(glob, nil, ".github/ci.js", "sub/x.js")
		s.wantFiles(glob, input{"include_ignored": true}, ".github/ci.js", "a.min.js", "dist/x.js", "sub/gen/x.js", "sub/x.js", "y.js")
	}
	s.wantFiles("dist/**", nil)
	s.wantFiles(".git/**", input{"include_ignored": true})
	s.wantFiles("*", input{"path": "sub"}, "sub/x.js")
	s.wantFiles("*", input{"path": "dist"}, "dist/x.js")
}

func TestGitignoreOutsideARepository(t *testing.T) {
	s := newScene(t, needles("project/a.js", "project/sub/out.js"))
	s.put("project/.gitignore", "out.js\n")
	s.Session.Workspace = filepath.Join(s.Workspace, "project")
	s.wantFiles("*.js", nil, "a.js")
	s.wantFiles("*.js", input{"path": "sub"})

	s.put(".gitignore", "*\n")
	s.wantFiles("*.js", nil, "a.js", "sub/out.js")
	s.put("project/.git/HEAD", "")
	s.wantFiles("*.js", nil, "a.js")
}

func TestUsersRgSettingsDoNotApply(t *testing.T) {
	s := newScene(t, map[string]string{"a": "Needle\n"})
	s.Environment.Host = append(s.Environment.Host, "RIPGREP_CONFIG_PATH="+s.put(filepath.Join(s.Home, "rc"), "--ignore-case\n"))
	s.must(s.Configure())
	s.wantLines(input{"pattern": "needle"})
}

func TestPathsAreShownAsTheCallerWouldNameThem(t *testing.T) {
	s := newScene(t, needles("in/src/a", "in/~/b", "out/c"))
	outside := filepath.ToSlash(s.Workspace) + "/out/c"
	s.Session.Workspace = filepath.Join(s.Workspace, "in")
	s.wantFiles("*", input{"path": filepath.Join(s.Session.Workspace, "src")}, "src/a")
	s.wantFiles("*", input{"path": "./src/../src/"}, "src/a")
	s.wantFiles("*", input{"path": ".."}, "./~/b", outside, "src/a")
	s.wantFiles("*", input{"path": "../out/c"}, outside)
	s.wantFiles("*", input{"path": "~/"}, filepath.ToSlash(s.put(filepath.Join(s.Home, "d"), "needle")))
}

func TestDeniedFilesLeaveNoTrace(t *testing.T) {
	s := newScene(t, needles("a", "m", "z"))
	for n := range 1500 {
		s.put(fmt.Sprint("secret/", n), "needle\nneedle\n")
	}
	s.put("secret/binary", "needle\n"+strings.Repeat("filler\n", 50_000)+"\x00")
	s.put("secret/.ignore", "{unclosed\n")
	s.Readable = func(path string) bool { return !strings.Contains(path, "secret") }
	s.wantFiles("*", input{"limit": 3}, "a", "m", "z")
	want := s.Call("search", input{"pattern": "needle", "glob": "[amz]", "context": 1, "limit": 3})
	if got := s.Call("search", input{"pattern": "needle", "context": 1, "limit": 3}); string(got.Output) != string(want.Output) || got.Text != want.Text {
		t.Errorf("got %s\nwant %s", got.Output, want.Output)
	}
}

func TestBrokenIgnoreFileIsAWarning(t *testing.T) {
	s := newScene(t, map[string]string{"sub/a": "needle", ".ignore": "ok\n{private\n"})
	for _, path := range []string{".", "sub"} {
		out := s.wantLines(input{"pattern": "needle", "path": path, "glob": "a"}, "sub/a:1:needle")
		if want := []string{".ignore: line 2 is not a valid pattern"}; !slices.Equal(out.Warnings, want) {
			t.Errorf("in %s, got %q, want %q", path, out.Warnings, want)
		}
		s.wantLines(input{"pattern": "absent", "path": path})
	}
}
