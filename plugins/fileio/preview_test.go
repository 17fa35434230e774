package fileio

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

func TestAPreviewDiffersWheneverTheFileDoes(t *testing.T) {
	f := start(t)
	far := "one\n" + strings.Repeat("filler\n", 20)
	long := "one\n" + strings.Repeat("x", maxPreview)
	for tool, in := range map[string]input{
		"write_file": {"file_path": "f", "content": "new\n"},
		"edit_file":  {"file_path": "f", "old_string": "one", "new_string": "two"},
	} {
		seen := map[sdk.Preview]bool{}
		check := func(what string) {
			plan, err := f.Plan(tool, in)
			f.must(err)
			if seen[plan.Preview] {
				t.Errorf("%s of %.20q has the preview of another file: %s", tool, what, plan.Preview.Title)
			}
			seen[plan.Preview] = true
		}
		check("no file")
		for _, content := range []string{"", "\uFEFF", far + "a", far + "b", long + "a", long + "b", "\x00\x01a", "\x00\x01b"} {
			f.put("f", content)
			check(content)
		}
		for extra := range int64(2) {
			f.putSparse("f", rewrite.MaxSize+1+extra)
			check("a large file")
		}
		f.must(os.Remove(f.path("f")))
	}
}

func TestAChangeIsBoundToThePreviewedFile(t *testing.T) {
	f := start(t)
	call := &sdk.Call{Session: f.Session, Config: &sdk.Config{StateDir: f.StateDir}, WantPreview: true}
	for _, content := range []string{"appeared", "changed"} {
		in := writeInput{FilePath: "f", Content: "new"}
		_, err := planWrite(t.Context(), call, &in)
		f.must(err)
		write := func(rewrite.Old) ([]byte, error) { return []byte(in.Content), nil }
		path := f.put("f", content)
		refusal, ok := errors.AsType[*sdk.Error](in.change.applyTo(t.Context(), path, write))
		if !ok || refusal.Code != sdk.CodeConflict {
			t.Errorf("a file that has %s gave %v", content, refusal)
		}
		f.holds("f", content)

		_, err = planWrite(t.Context(), call, &in)
		f.must(err)
		f.must(in.change.applyTo(t.Context(), path, write))
		f.holds("f", "new")
	}
}
