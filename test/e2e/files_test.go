package e2e

import (
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

func TestEditsFromTwoHostsAllLand(t *testing.T) {
	s := testkit.New(t)
	var before, after strings.Builder
	requests := make([]int, 30)
	for n := range requests {
		fmt.Fprintf(&before, "<%d> caf\xE9\r\n", n)
		fmt.Fprintf(&after, "[%d] caf\xE9\r\n", n)
	}
	s.Put("f", before.String())
	hosts := []*testkit.MCP{s.MCP(), s.MCP()}
	for n := range requests {
		requests[n] = hosts[n%2].Start("edit_file", testkit.Input{
			"file_path": "f", "old_string": fmt.Sprintf("<%d> café\n", n), "new_string": fmt.Sprintf("[%d] café\n", n),
		})
	}
	for n, request := range requests {
		if result := hosts[n%2].Finish(request); result.IsError {
			t.Error(result.Message())
		}
	}
	if got := s.Get("f"); got != after.String() {
		t.Errorf("the file holds %q", got)
	}
}

func TestAnImageIsReadAsAnImage(t *testing.T) {
	s := testkit.New(t)
	var shot strings.Builder
	if err := png.Encode(&shot, image.NewGray(image.Rect(0, 0, 4, 3))); err != nil {
		t.Fatal(err)
	}
	s.Put("shot", shot.String())
	content := s.MCP().OK("read_file", testkit.Input{"file_path": "shot"}).Content
	if last := content[len(content)-1]; last.Type != "image" || last.MimeType != "image/png" {
		t.Errorf("got %+v", content)
	}
}

func TestOversizedContentKeepsTheConnection(t *testing.T) {
	s := testkit.New(t)
	host := s.MCP()
	content := strings.Repeat("x", 8<<20)
	if code := host.Call("write_file", testkit.Input{"file_path": "f", "content": content + "x"}).Code(); code != "too_large" {
		t.Errorf("got %q", code)
	}
	if _, err := os.Stat(s.Path("f")); err == nil {
		t.Error("the file was written")
	}
	host.OK("write_file", testkit.Input{"file_path": "f", "content": content})
	if s.Get("f") != content {
		t.Error("content of the largest size was not written")
	}
}
