package fileio

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/plugintest"
)

func TestEditResult(t *testing.T) {
	f := start(t)
	f.put("f", "a b\na\n")
	var out editOutput
	result := f.Call("edit_file", input{"file_path": "f", "edits": []input{
		{"old_string": "a", "new_string": "$1", "replace_all": true},
		{"old_string": "$1 b\n", "new_string": ""},
	}})
	result.Decode(&out)
	f.holds("f", "$1\n")
	equal(t, "the result", out, editOutput{Version: versionOf([]byte("$1\n")), Replacements: 3, Diff: "--- a/f\n+++ b/f\n@@ -1,2 +1 @@\n-a b\n-a\n+$1\n"})
	contains(t, result.Text, "3 replacements", out.Version, out.Diff)
}

func TestAFailedEditChangesNothing(t *testing.T) {
	f := start(t)
	text := "one\ntwo\none\n" + strings.Repeat("x", 1000)
	f.put("f", text)
	two := input{"old_string": "two", "new_string": "2"}
	for _, c := range []struct {
		in   input
		code sdk.Code
		says string
	}{
		{input{"old_string": "one", "new_string": "1"}, sdk.CodeConflict, "lines 1, 3"},
		{input{"edits": []input{two, two}}, sdk.CodeConflict, "edit 2 of 2"},
		{input{"old_string": "two"}, sdk.CodeInvalidArgument, "new_string"},
		{input{"edits": []input{{"old_string": "two"}}}, sdk.CodeInvalidArgument, "new_string"},
		{input{"edits": []input{}}, sdk.CodeInvalidArgument, "old_string"},
		{input{"old_string": "", "new_string": "x"}, sdk.CodeInvalidArgument, "write_file"},
		{input{"edits": []input{two}, "replace_all": true}, sdk.CodeInvalidArgument, "not both"},
		{input{"old_string": "two", "new_string": strings.Repeat("y", maxContent+1)}, sdk.CodeTooLarge, "8 MiB"},
		{input{"old_string": "x", "new_string": strings.Repeat("y", 1<<20), "replace_all": true}, sdk.CodeTooLarge, "64 MiB"},
	} {
		c.in["file_path"] = "f"
		f.fails("edit_file", c.in, c.code, c.says)
	}
	f.fails("edit_file", input{"file_path": "no/f", "old_string": "a", "new_string": "b"}, sdk.CodeNotFound)
	f.holds("f", text)
	f.lists(".", "f")
}

func TestParallelEditsFromSeveralHostsAllLand(t *testing.T) {
	f := start(t)
	hosts := []*plugintest.Plugin{f.Plugin}
	for range 2 {
		hosts = append(hosts, plugintest.Start(t, f.Options))
	}
	var before, after strings.Builder
	for n := range 45 {
		fmt.Fprintf(&before, "<%d>\n", n)
		fmt.Fprintf(&after, "[%d]\n", n)
	}
	f.put("f", before.String())
	var calls sync.WaitGroup
	for n := range 45 {
		calls.Go(func() {
			edit := input{"file_path": "f", "old_string": fmt.Sprintf("<%d>", n), "new_string": fmt.Sprintf("[%d]", n)}
			if result := hosts[n%len(hosts)].Call("edit_file", edit); result.Err != nil {
				t.Error(result.Err)
			}
		})
	}
	calls.Wait()
	f.holds("f", after.String())
	f.lists(".", "f")
}

func TestOnlyOneOfManyWritersCreatesAFile(t *testing.T) {
	f := start(t)
	hosts := []*plugintest.Plugin{f.Plugin, plugintest.Start(t, f.Options)}
	results := make([]plugintest.Result, 10)
	var calls sync.WaitGroup
	for n := range results {
		calls.Go(func() { results[n] = hosts[n%2].Call("write_file", input{"file_path": "a/b/c/f", "content": "x"}) })
	}
	calls.Wait()
	created := 0
	for _, result := range results {
		var out writeOutput
		result.Decode(&out)
		if out.Created {
			created++
		}
	}
	equal(t, "the number of creators", created, 1)
}
