package syntax

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTypicalFilesAreLexedOnce(t *testing.T) {
	starter, err := os.ReadFile(filepath.Join("..", "..", "..", "..", "..", "config.hcl"))
	if err != nil {
		t.Fatal(err)
	}
	rules := strings.Repeat("  allow \"build\" { # why (not)\n    run = [\"go test *\", \"[a-z]{1,2} \\\"\"]\n  }\n", 500)
	for _, text := range []string{string(starter), "policy {\n" + rules + "}\n"} {
		if !plainlyShallow([]byte(text)) {
			t.Errorf("the shortcut gives up on:\n%.500s", text)
		}
	}
}

// A short pattern, repeated, is how a file gets deep.
func TestShortcutLetsNothingDeepThrough(t *testing.T) {
	piece := rapid.SampledFrom([]string{
		"[", "]", "{a=", "}", "(", ")", `"`, `\`, "${", "%{if x}", "$", "#", "//", "/*", "*/", "<<E\n", "E\n", "\n", "-", "!", "?", ",", "1", "x",
	})
	patterns := rapid.Custom(func(t *rapid.T) string { return strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "pieces"), "") })
	passed := 0
	for seed := range 3000 {
		pattern := patterns.Example(seed)
		text := []byte("a = " + strings.Repeat(pattern, 2*maxDepth))
		if !plainlyShallow(text) {
			continue
		}
		passed++
		if diag := checkTokens("", text); diag != nil {
			t.Errorf("%q, repeated, passes the shortcut but not the lexer: %s", pattern, diag.Summary)
		}
	}
	if passed == 0 {
		t.Error("no pattern took the shortcut")
	}
}
