package fileio

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/errand/errand/plugins/internal/page"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

func TestReadRange(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		file          string
		offset, limit int
		content       string
		next          int64
		text          string
	}{
		{"1\n2\n3\n4\n", 2, 2, "2\n3\n", 4, "go on with offset 4"},
		{"1\n2\n3\n4\n", 3, 2, "3\n4\n", 0, "]\n3\t3\n4\t4\n"},
		{"1\r\n2\r\n3", 2, 1, "2\r\n", 3, "utf-8"},
		{"1\n2\n3", 3, 9, "3", 0, "version"},
		{"1\n2\n", 3, 1, "", 0, "the file has 2 lines"},
		{"1\n2", 3, 1, "", 0, "the file has 2 lines"},
		{"1", 99, 1, "", 0, "the file has 1 line."},
		{"", 1, 1, "", 0, "empty"},
	} {
		f.put("f", c.file)
		var out readOutput
		result := f.Call("read_file", input{"file_path": "f", "offset": c.offset, "limit": c.limit})
		result.Decode(&out)
		if out.Content != c.content || (out.NextOffset == nil) != (c.next == 0) || c.next != 0 && *out.NextOffset != c.next {
			t.Errorf("%+v gave %s", c, result.Output)
		}
		contains(t, result.Text, c.text)
	}
}

func TestReadStopsAtItsLimits(t *testing.T) {
	f := start(t)
	f.put("many", strings.Repeat("x\n", 2500))
	equal(t, "next_offset", *f.read(input{"file_path": "many"}).NextOffset, 2001)
	equal(t, "a larger limit's size", len(f.read(input{"file_path": "many", "limit": 9999}).Content), 5000)
	f.put("wide", strings.Repeat(strings.Repeat("x", 999)+"\n", 500))
	equal(t, "next_offset", *f.read(input{"file_path": "wide"}).NextOffset, page.MaxBytes/1000+1)
}

func TestAnEnormousLineIsReadInPieces(t *testing.T) {
	f := start(t)
	want := "first\n" + strings.Repeat("é€😀", 70_000) + "\nlast"
	f.put("f", want)
	var got strings.Builder
	for in := (input{"file_path": "f"}); ; {
		out := f.read(in)
		got.WriteString(out.Content)
		if len(out.Content) > page.MaxBytes || strings.ContainsRune(out.Content, utf8.RuneError) {
			t.Fatalf("a piece of %d bytes is too long, or cuts a character", len(out.Content))
		}
		if out.NextOffset == nil {
			break
		}
		contains(t, out.Note, "go on with offset 2")
		in["offset"], in["byte_offset"] = *out.NextOffset, out.NextByteOffset
	}
	equal(t, "whether the pieces make the file", got.String() == want, true)
	f.fails("read_file", input{"file_path": "f", "byte_offset": 6}, sdk.CodeInvalidArgument, "not within line 1")
}

func TestOnlyAFileThatCanBeEditedHasAVersion(t *testing.T) {
	f := start(t)
	f.putSparse("f", rewrite.MaxSize)
	equal(t, "the length of the version", len(f.read(input{"file_path": "f", "limit": 1}).Version), 16)
	f.putSparse("f", rewrite.MaxSize+1)
	result := f.Call("read_file", input{"file_path": "f", "limit": 1})
	equal(t, "the result", string(result.Output), `{"next_offset":2,"note":"More follows; go on with offset 2.","encoding":"utf-8","content":"one\n"}`)
	f.fails("edit_file", input{"file_path": "f", "old_string": "one", "new_string": ""}, sdk.CodeTooLarge, "64 MiB")
	f.write(input{"file_path": "f", "content": "small"})
	f.holds("f", "small")
}

func TestWhatIsNotText(t *testing.T) {
	f := start(t)
	f.put("blob", "\x7fELF\x02\x01\x01\x00\x00\x00")
	f.put("dir/f", "")
	for path, reason := range map[string]string{"blob": "binary", "dir": "list_directory", ".": "directory", os.DevNull: "device"} {
		f.fails("read_file", input{"file_path": path}, sdk.CodeInvalidArgument, reason)
		f.fails("edit_file", input{"file_path": path, "old_string": "ELF", "new_string": "x"}, sdk.CodeInvalidArgument, reason)
	}
	f.fails("write_file", input{"file_path": "dir", "content": ""}, sdk.CodeInvalidArgument, "directory")
	f.fails("read_file", input{"file_path": "blob/f"}, sdk.CodeNotFound, "not a directory")
	f.put("list", "a\x00b\x00")
	equal(t, "content", f.read(input{"file_path": "list", "encoding": "UTF-8"}).Content, "a\x00b\x00")
}

func TestAMissingFileNamesThoseThatLookAlike(t *testing.T) {
	f := start(t)
	for _, name := range []string{"shot 9\u202fAM.txt", "it’s.md", "config.yaml", "main.go", "source/app.py", "secret.key"} {
		f.put(name, "")
	}
	f.Readable = func(path string) bool { return filepath.Ext(path) != ".key" }
	for asked, meant := range map[string]string{
		"shot 9 AM.txt": `"shot 9\u202fAM.txt"`, "it's.md": "it’s.md", "config.json": "config.yaml",
		"mian.go": "main.go", "main": "main.go", "sources/app.py": "app.py", "nothing/at/all": "find_files",
	} {
		f.fails("read_file", input{"file_path": asked}, sdk.CodeNotFound, meant)
	}
	f.fails("edit_file", input{"file_path": "mian.go", "old_string": "a", "new_string": "b"}, sdk.CodeNotFound, "main.go")
	if message := f.fails("read_file", input{"file_path": "secret.kex"}, sdk.CodeNotFound); strings.Contains(message, "secret.key") {
		t.Errorf("a file that may not be read was named: %s", message)
	}
}
