package dotenv

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sample = `PLAIN=a$b#c # a comment
export SPACED = two words
not a variable
# OLD=was-here
SINGLE='it\'
OPEN='never closed
DOUBLE="say \"hi\"\nthere"
LINES="one
two"
`

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReadTakesFilesAsPeopleSaveThem(t *testing.T) {
	want := []string{
		"PLAIN=a$b#c", "PLAIN=a$b", "SPACED=two words", "OLD=was-here", `SINGLE=it\`, "OPEN=never closed",
		`DOUBLE=say \"hi\"\nthere`, "DOUBLE=say \"hi\"\nthere", "LINES=one\ntwo",
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)
	for name, content := range map[string]string{
		"LF": sample, "CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "CR": strings.ReplaceAll(sample, "\n", "\r"),
		"BOM": "\ufeff" + sample, "UTF-16": utf16,
	} {
		got := Read(write(t, filepath.Join(t.TempDir(), ".env"), content)).Variables
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestTheIndexFindsNewAndChangedFiles(t *testing.T) {
	root := t.TempDir()
	top := write(t, filepath.Join(root, ".env"), "A=1")
	write(t, filepath.Join(root, "node_modules", "p", ".env"), "A=1")
	write(t, filepath.Join(root, "environment.go"), "")
	index := NewIndex(root)
	if got := index.Changed(); !slices.Equal(got, []string{top}) {
		t.Errorf("at first: %q", got)
	}

	write(t, top, "A=2")
	deep := write(t, filepath.Join(root, "a", "b", "prod.env"), "A=3")
	if got := slices.Sorted(slices.Values(index.Changed())); !slices.Equal(got, []string{top, deep}) {
		t.Errorf("after two changes: %q", got)
	}
}
