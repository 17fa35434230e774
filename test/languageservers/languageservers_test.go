//go:build languageservers

// Package languageservers drives the code tools against real language servers.
package languageservers

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// project has a function sum, which is declared in one file and called in another.
type project struct {
	// manifest is the file that marks the project, and manifestText its content.
	manifest, manifestText string
	extension              string
	// library and caller end in the line that declares or calls sum. The call
	// comes after characters that take two units of UTF-16.
	library, caller string
	// other is a further file that calls sum on its last line.
	other string
}

var projects = map[string]project{
	"go": {
		manifest: "go.mod", manifestText: "module example.invalid/app\n\ngo 1.22\n", extension: ".go",
		library: "package app\n\n// It adds up.\nfunc sum() int { return 1 }\n",
		caller:  "package app\n\nvar Label, Total = \"é😀😀\", sum()\n",
		other:   "package app\n\nvar Other = sum()\n",
	},
	"typescript": {
		manifest: "tsconfig.json", manifestText: `{"compilerOptions": {"strict": true, "lib": ["es5"]}}`, extension: ".ts",
		library: "/** It adds up. */\nexport function sum(): number { return 1 }\n",
		caller:  "import * as lib from './lib'\nexport const label = 'é😀😀', total = lib.sum()\n",
		other:   "import * as lib from './lib'\nexport const other = lib.sum()\n",
	},
	"typescript without a tsconfig": {
		manifest: "package.json", manifestText: "{}", extension: ".ts",
		library: "/** It adds up. */\nexport function sum(): number { return 1 }\n",
		caller:  "import * as lib from './lib'\nexport const label = 'é😀😀', total = lib.sum()\n",
		other:   "import * as lib from './lib'\nexport const other = lib.sum()\n",
	},
	"python": {
		manifest: "pyproject.toml", manifestText: "[project]\nname = \"app\"\n", extension: ".py",
		library: "def sum() -> int: \"It adds up.\"; return 1\n",
		caller:  "import lib\nlabel, total = 'é😀😀', lib.sum()\n",
		other:   "import lib\nother = lib.sum()\n",
	},
}

func start(t *testing.T, setup testkit.Setup) (*testkit.Scratch, *testkit.MCP) {
	s := testkit.New(t)
	s.UseLanguageServers()
	// The sandbox lets `go list` write no cache outside the workspace. These projects import nothing, so an empty one serves.
	s.Env = append(s.Env, "GOCACHE="+s.Path(".cache"))
	setup.Capabilities = []string{"local_execution", "file_read", "file_write", "code_intelligence"}
	s.Set(setup)
	return s, s.MCP()
}

func lastLine(text string) int { return strings.Count(text, "\n") }

// want checks that a result has each of the parts.
func want(t *testing.T, result testkit.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(result.Text(), part) {
			t.Errorf("want %q in:\n%s", part, result.Text())
		}
	}
}

func TestRenameAndCheck(t *testing.T) {
	for name, p := range projects {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, m := start(t, testkit.Setup{})
			library, caller, other := "my app/lib"+p.extension, "my app/main"+p.extension, "my app/other"+p.extension
			s.Put("my app/"+p.manifest, p.manifestText)
			s.Put(library, p.library)
			s.Put(caller, "\uFEFF"+strings.ReplaceAll(p.caller, "\n", "\r\n"))
			declared, called := fmt.Sprintf("%s:%d: ", library, lastLine(p.library)), fmt.Sprintf("%s:%d: ", caller, lastLine(p.caller))
			lookUp := func(kind, file, text string) testkit.Result {
				return m.OK("code_lookup", testkit.Input{"kind": kind, "file_path": file, "line": lastLine(text), "symbol": "sum"})
			}

			want(t, lookUp("references", library, p.library), declared, called)
			want(t, lookUp("definition", caller, p.caller), declared)
			want(t, lookUp("hover", caller, p.caller), "sum(", "It adds up.")
			want(t, m.OK("code_lookup", testkit.Input{"kind": "symbols", "file_path": library}), declared)
			want(t, m.OK("code_lookup", testkit.Input{"kind": "references", "symbol": "sum"}), declared, called)

			s.Put(other, p.other)
			want(t, lookUp("references", library, p.library), other)
			renamed := m.OK("code_rename", testkit.Input{"file_path": other, "line": lastLine(p.other), "symbol": "sum", "new_name": "add"})
			m.OK("apply_patch", testkit.Input{"patch": renamed.Str("patch")})
			if got := s.Get(caller); got != "\uFEFF"+strings.NewReplacer("\n", "\r\n", "sum", "add").Replace(p.caller) {
				t.Errorf("after the patch\n%s\nthe caller is %q", renamed.Str("patch"), got)
			}
			want(t, m.OK("code_diagnostics", testkit.Input{}), "No errors or warnings. Files checked: 3.")

			// A change to one file is an error in another.
			m.Exec("sed -i.bak s/add/gone/ '" + library + "'")
			line := strings.Split(p.caller, "\n")[lastLine(p.caller)-1]
			column := 1 + len([]rune(line[:strings.Index(line, "sum")]))
			want(t, m.OK("code_diagnostics", testkit.Input{"file_path": caller}), fmt.Sprintf("%s:%d:%d: error: ", caller, lastLine(p.caller), column), "add")

			s.Put(library, strings.ReplaceAll(p.library, "sum", "add"))
			want(t, m.OK("code_diagnostics", testkit.Input{"file_path": caller}), "No errors")
			if err := os.Remove(s.Path(library)); err != nil {
				t.Fatal(err)
			}
			want(t, m.OK("code_diagnostics", testkit.Input{"file_path": caller}), ": error: ")
			s.Put(library, strings.ReplaceAll(p.library, "sum", "add"))
			want(t, m.OK("code_diagnostics", testkit.Input{"file_path": caller}), "No errors")
		})
	}
}

func TestThePresetsAllowHoverOnBuiltins(t *testing.T) {
	for name, c := range map[string]struct{ text, symbol, want string }{
		"python":     {"size = len('a')\n", "len", "Sized"},
		"typescript": {"export const n = parseInt('1')\n", "parseInt", "radix"},
		"go":         {"package app\n\nvar N = len(\"a\")\n", "len", "func len("},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, m := start(t, testkit.Setup{Policy: `presets = ["go", "node", "python"]`})
			p := projects[name]
			s.Put(p.manifest, p.manifestText)
			file := s.Put("main"+p.extension, c.text)
			want(t, m.OK("code_lookup", testkit.Input{"kind": "hover", "file_path": file, "line": lastLine(c.text), "symbol": c.symbol}), c.want)
		})
	}
}

// TypeScript ends a line at U+2028 and at a lone CR, where read_file does not.
func TestLinesAreThoseOfReadFile(t *testing.T) {
	t.Parallel()
	s, m := start(t, testkit.Setup{})
	p := projects["typescript"]
	const odd = "/* \u2028 \r */\n"
	s.Put(p.manifest, p.manifestText)
	s.Put("lib.ts", odd+p.library)
	s.Put("main.ts", p.caller)
	s.Put("other.ts", odd+p.other)
	want(t, m.OK("code_lookup", testkit.Input{"kind": "references", "file_path": "main.ts", "line": 2, "symbol": "sum"}), "lib.ts:3: export", "other.ts:3: export")
	renamed := m.OK("code_rename", testkit.Input{"file_path": "main.ts", "line": 2, "symbol": "sum", "new_name": "add"})
	m.OK("apply_patch", testkit.Input{"patch": renamed.Str("patch")})
	if got := s.Get("lib.ts"); got != odd+strings.ReplaceAll(p.library, "sum", "add") {
		t.Errorf("after the patch\n%s\nthe library is %q", renamed.Str("patch"), got)
	}
}

func TestTwoThingsOfOneNameOnALine(t *testing.T) {
	t.Parallel()
	s, m := start(t, testkit.Setup{})
	s.Put("go.mod", projects["go"].manifestText)
	s.Put("a.go", "package app\n\ntype T struct{ size int }\n\nfunc (t *T) Set(size int) { t.size = size } // size\n")
	rename := func(symbol string) testkit.Result {
		return m.Call("code_rename", testkit.Input{"file_path": "a.go", "line": 5, "symbol": symbol, "new_name": "n"})
	}
	want(t, rename("size"), "means 2 different things")
	want(t, rename("t.size"), "+func (t *T) Set(size int) { t.n = size }")
	want(t, rename("(size"), "+func (t *T) Set(n int) { t.size = n }")
}

func TestADeniedFileNeverShows(t *testing.T) {
	for name, sandbox := range map[string]string{"without the sandbox": "", "in the sandbox": "sandbox { enabled = true }"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, m := start(t, testkit.Setup{Policy: testkit.AllowAll + `deny "keys" { read = ["**/keys.go"] }`, Extra: sandbox})
			s.Put("go.mod", projects["go"].manifestText)
			s.Put("a.go", "package app\n\nvar Public = key\n")
			s.Put("keys.go", "package app\n\nconst key = \"hunter2\"\n\nvar _ = Public\n")
			want(t, m.OK("code_lookup", testkit.Input{"kind": "references", "symbol": "Public"}), "a.go:3")
			for _, kind := range []string{"definition", "references", "hover", "symbols"} {
				for _, symbol := range []string{"key", "Public"} {
					for _, file := range []string{"a.go", ""} {
						text := m.Call("code_lookup", testkit.Input{"kind": kind, "file_path": file, "symbol": symbol}).Text()
						if strings.Contains(text, "hunter2") || strings.Contains(text, "keys.go") {
							t.Errorf("%s of %s in %q gave %s", kind, symbol, file, text)
						}
					}
				}
			}
		})
	}
}
