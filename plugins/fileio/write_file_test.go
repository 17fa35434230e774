package fileio

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/sdk"
)

func TestWriteCreatesParentsAndNothingElse(t *testing.T) {
	f := start(t)
	name := strings.Repeat("n", 255)
	for _, created := range []bool{true, false} {
		equal(t, "created", f.write(input{"file_path": "a/b/" + name, "content": "é"}).Created, created)
		f.holds("a/b/"+name, "é")
		f.lists("a/b", name)
	}
	f.write(input{"file_path": "~/empty", "content": ""})
	info, err := os.Stat(filepath.Join(f.Home, "empty"))
	f.must(err)
	equal(t, "the size", info.Size(), 0)
	f.fails("write_file", input{"file_path": "a/b/" + name + "/f", "content": ""}, sdk.CodeInvalidArgument, "not a directory")
}

func TestWriteLineEnds(t *testing.T) {
	f := start(t)
	for _, c := range []struct {
		old, content, want string
		exact              bool
	}{
		{old: "a\r\nb\r\n", content: "c\nd\n", want: "c\r\nd\r\n"},
		{old: "a\r\nb\r\n", content: "c\nd\n", want: "c\nd\n", exact: true},
		{old: "a\r\nb\r\n", content: "c\r\nd\n", want: "c\r\nd\n"},
		{old: "a\r\nb\n", content: "c\nd\n", want: "c\nd\n"},
		{old: "a\n", content: "c\r\n", want: "c\r\n"},
		{old: "\x00\x01\r\n", content: "c\n", want: "c\n"},
		{old: "\uFEFFa", content: "\uFEFFb", want: "\uFEFFb"},
	} {
		f.put("f", c.old)
		out := f.write(input{"file_path": "f", "content": c.content, "exact_newlines": c.exact})
		f.holds("f", c.want)
		equal(t, "whether a conversion is reported", strings.Contains(out.Note, "exact_newlines"), c.content != c.want)
	}
}

func TestExpectedVersion(t *testing.T) {
	f := start(t)
	version := f.write(input{"file_path": "f", "content": "one"}).Version
	f.put("f", "own")
	f.fails("write_file", input{"file_path": "f", "content": "two", "expected_version": version}, sdk.CodeConflict, "read it again")
	f.fails("edit_file", input{"file_path": "f", "old_string": "o", "new_string": "", "expected_version": version}, sdk.CodeConflict)
	f.fails("write_file", input{"file_path": "gone/f", "content": "two", "expected_version": version}, sdk.CodeConflict, "does not exist")
	f.holds("f", "own")
	f.lists(".", "f")
	f.put("f", "one")
	f.write(input{"file_path": "f", "content": "two", "expected_version": version})
}

func TestContentLimit(t *testing.T) {
	f := start(t)
	f.fails("write_file", input{"file_path": "f", "content": strings.Repeat("x", maxContent+1)}, sdk.CodeTooLarge, "8 MiB")
	f.lists(".")
	f.write(input{"file_path": "f", "content": strings.Repeat("x", maxContent)})
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	f := start(t)
	f.must(os.Chmod(f.put("f", "old"), 0o444))
	for _, strategy := range []any{nil, "replace", "in_place"} {
		f.fails("write_file", input{"file_path": "f", "content": "new", "strategy": strategy}, sdk.CodeDenied, "read-only")
	}
	f.holds("f", "old")
}

func TestHardLinksNeedAChoice(t *testing.T) {
	f := start(t)
	f.must(os.Link(f.put("f", "old text"), f.path("twin")))
	f.fails("write_file", input{"file_path": "f", "content": "new"}, sdk.CodeConflict, "2 hard links", `"in_place"`, `"replace"`)
	f.holds("f", "old text")
	f.write(input{"file_path": "f", "content": "new", "strategy": "in_place"})
	f.holds("twin", "new")
	f.edit(input{"file_path": "f", "old_string": "new", "new_string": "much longer", "strategy": "in_place"})
	f.holds("twin", "much longer")
	f.write(input{"file_path": "f", "content": "alone", "strategy": "replace"})
	f.holds("f", "alone")
	f.holds("twin", "much longer")
	f.lists(".", "f", "twin")
}

func TestPlans(t *testing.T) {
	f := start(t)
	f.put("f", "one\ntwo\n")
	f.put("blob", "\x00\x01\x02\x03\x04")
	f.putSparse("large", 2*maxPreview)
	for _, c := range []struct {
		tool        string
		in          input
		kinds       []sdk.Kind
		title, body string
	}{
		{"read_file", input{"file_path": "missing"}, []sdk.Kind{"read"}, "", ""},
		{"list_directory", input{"depth": 3}, []sdk.Kind{"read"}, "", ""},
		{"write_file", input{"file_path": "d/new", "content": "x\n"}, []sdk.Kind{"write"}, "create d", "--- /dev/null\n+++ b/d/new\n@@ -0,0 +1 @@\n+x\n"},
		{"write_file", input{"file_path": "f", "content": "one\n", "expected_version": "v", "strategy": "in_place"}, []sdk.Kind{"write", "read"},
			"overwrite f, with strategy in_place", "--- a/f\n+++ b/f\n@@ -1,2 +1 @@\n one\n-two\n"},
		{"write_file", input{"file_path": "blob", "content": "x\n"}, []sdk.Kind{"write"}, "binary", "--- a/blob\n+++ b/blob\n@@ -0,0 +1 @@\n+x\n"},
		{"write_file", input{"file_path": "large", "content": "x\n"}, []sdk.Kind{"write"}, "large file", "--- a/large\n+++ b/large\n@@ -0,0 +1 @@\n+x\n"},
		{"edit_file", input{"file_path": "f", "old_string": "two", "new_string": "2"}, []sdk.Kind{"read", "write"},
			"edit f", "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"},
		// What is on the disk never fails a plan, which would tell of a file that is denied.
		{"edit_file", input{"file_path": "f", "old_string": "six", "new_string": "6"}, []sdk.Kind{"read", "write"}, "", ""},
		{"edit_file", input{"file_path": "blob/f", "old_string": "six", "new_string": "6"}, []sdk.Kind{"read", "write"}, "", ""},
	} {
		plan, err := f.Plan(c.tool, c.in)
		f.must(err)
		if !slices.EqualFunc(plan.Effects, c.kinds, func(e sdk.Effect, kind sdk.Kind) bool { return e.Kind == kind && !e.Tree && filepath.IsAbs(e.Path) }) {
			t.Errorf("%s %v has the effects %v", c.tool, c.in, plan.Effects)
		}
		contains(t, plan.Preview.Title, c.title)
		equal(t, "the preview", plan.Preview.Body, c.body)
	}
	f.holds("f", "one\ntwo\n")
	f.lists(".", "blob", "f", "large")
	equal(t, "a preview that nobody wants", f.Call("write_file", input{"file_path": "f", "content": ""}).Plan.Preview, sdk.Preview{})
}

func TestMalformedPaths(t *testing.T) {
	f := start(t)
	for _, path := range []string{"", "a\x00b", "dir/"} {
		f.fails("write_file", input{"file_path": path, "content": ""}, sdk.CodeInvalidArgument)
	}
	f.fails("read_file", input{"file_path": strings.Repeat("/a", maxPath)}, sdk.CodeTooLarge)
	f.lists(".")
}
