package console

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/testkit"
)

func TestOnlyStylesAreTakenOutOfOutput(t *testing.T) {
	long := "\x1b[" + strings.Repeat(";", maxStyleBytes-2) + "m"
	for output, want := range map[string][]span{
		"a\x1b[1;31mb\x1b[22mc\x1b[mD":           {{Text: "a"}, {Text: "b", Color: "#800000", Bold: true}, {Text: "c", Color: "#800000"}, {Text: "D"}},
		"\x1b[38;5;208;48;2;1;2;3mx":             {{Text: "x", Color: "#ff8700", Background: "#010203"}},
		"\x1b[01m\x1b[Kgrep\x1b(B\x1b[m\x1b[K":   {{Text: "grep", Bold: true}},
		"\x1b[8mconcealed":                       {{Text: "concealed"}},
		"\x1b[2J\x1b]8;;x\a\x1b[3":               {{Text: `\x1b[2J\x1b]8;;x\x07\x1b[3`}},
		strings.Replace(long, ";", "", 1) + "ok": {{Text: "ok"}},
		long:                                     {{Text: `\x1b` + long[1:]}},
	} {
		if got, _ := colorize(output); !slices.Equal(got, want) {
			t.Errorf("colorize(%q) = %+v, want %+v", output, got, want)
		}
	}
}

func FuzzColorize(f *testing.F) {
	f.Add("\x1b[38:2::1:2:3;4:3;58;5;9mtext\x1b[48;2m\x1b[38;6;1;2;3;4m\xff")
	f.Fuzz(func(t *testing.T, output string) {
		spans, last := colorize(output)
		if slices.ContainsFunc(spans, func(s span) bool { return strings.ContainsAny(s.Text, "\x1b\r") }) {
			t.Errorf("%q gave %+v", output, spans)
		}
		if rest, _ := colorize(last); len(rest) > 0 {
			t.Errorf("the style %q shows as text", last)
		}
	})
}

// printed records a call with that output, and returns the address of its stdout.
func (f *fixture) printed(output string) string {
	entry, err := f.seed(0).Begin(record.Row{Agent: "builder", Tool: policy.CommandTool, Input: policy.CommandInput("make")})
	must(f.t, err)
	entry.Output(record.Stdout, []byte(output), 0)
	must(f.t, entry.Finish(json.RawMessage(`{}`)))
	return "/api/calls/" + entry.CallID() + "/stdout"
}

func TestAStyleLastsFromChunkToChunk(t *testing.T) {
	f := start(t, testkit.Setup{})
	// The first chunk would end inside the second sequence.
	head := strings.Repeat("x", chunkBytes-len("\x1b[32m\x1b["))
	stdout := f.printed("\x1b[32m" + head + "\x1b[1mend")
	var first, second chunkView
	f.get(stdout+"?offset=0", &first)
	f.get(fmt.Sprintf("%s?offset=%d&style=%s", stdout, first.Next, url.QueryEscape(first.Style)), &second)
	want := []span{{Text: head, Color: "#008000"}, {Text: "end", Color: "#008000", Bold: true}}
	if got := slices.Concat(first.Spans, second.Spans); !slices.Equal(got, want) {
		t.Errorf("the second chunk is %+v", second)
	}
}

func TestSearchAndDownloadCoverBothSidesOfAGap(t *testing.T) {
	f := start(t, testkit.Setup{})
	filler := strings.Repeat(strings.Repeat(" ", 1023)+"\n", 17<<10)
	stdout := f.printed("1\n2\n3\n4\n\x1b[31mErr\x1b[mor (a)\n" + filler + strings.Repeat("é", 500) + " error (a)\n")
	var found searchView
	f.get(stdout+"/search?text=error+(a", &found)
	if found.Count != 2 || found.Lines[0] != (matchView{Line: 5, Text: "Error (a)", Context: 2}) {
		t.Fatalf("the search gave %+v", found)
	}
	if last := found.Lines[1]; last.Line != 0 || last.Text != "…"+strings.Repeat("é", 99)+" error (a)" {
		t.Errorf("after the gap, the match is %+v", last)
	}

	r := f.send(http.MethodGet, stdout+"/download", "", f.header)
	if !strings.HasPrefix(r.body, "1\n2\n3\n4\n\x1b[31m") || !strings.HasSuffix(r.body, "error (a)\n") || !strings.Contains(r.body, "did not keep") {
		t.Errorf("the download has status %d and %d bytes", r.status, len(r.body))
	}
	if kind := r.header.Get("Content-Type"); kind != "application/octet-stream" {
		t.Errorf("the download is served as %s", kind)
	}
	if r := f.send(http.MethodGet, "/api/calls/none/stdout/download", "", f.header); r.status != http.StatusNotFound {
		t.Errorf("a call that does not exist gave %+v", r)
	}
}
