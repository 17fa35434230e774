package patch

import (
	"strings"
	"testing"
)

const header = "--- a/f\n+++ b/f\n"

func envelope(body string) string {
	return "*** Begin Patch\n*** Update File: f\n" + body + "*** End Patch\n"
}

var cases = []struct{ name, text, patch, want, failure string }{
	{name: "wrong numbers", text: "a\nb\nc\n", patch: header + "@@ -7,9 +7,1 @@\n a\n-b\n+B\n", want: "a\nB\nc\n"},
	{name: "no numbers, in a fence", text: "a\n\nb\n", patch: "Here:\n```diff\n" + header + "@@ ... @@\n a\n\n-b\n+B\n\n```\n", want: "a\n\nB\n"},
	{name: "a patch saved with CRLF", text: "a\n", patch: "--- a/f\r\n+++ b/f\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n", want: "b\n"},
	{name: "a patch saved with CR, and a gap", text: "a\n", patch: "--- a/f\r+++ b/f\r@@ -1 +1 @@\r-a\r+b\r  \r", want: "b\n"},
	{name: "CR line ends", text: "a\rb\r", patch: header + "@@\n-b\n+c\n+d\n", want: "a\rc\rd\r"},
	{name: "no final newline", text: "a\r\nb", patch: header + "@@\n b\n+c\n", want: "a\r\nb\r\nc"},
	{name: "trailing space", text: "a \nb\n", patch: header + "@@\n a\n-b\n", want: "a \n"},
	{name: "out of order, sharing context", text: "a\nb\nc\n", patch: header + "@@\n b\n-c\n+C\n@@\n-a\n+A\n b\n", want: "A\nb\nC\n"},
	{name: "the header decides", text: "x\nx\n", patch: header + "@@ -2 +2 @@\n-x\n+y\n", want: "x\ny\n"},
	{name: "the header counts before trailing space", text: "x\nx \n", patch: header + "@@ -2 +2 @@\n-x\n+y\n", want: "x\ny\n"},
	{name: "an anchor counts before trailing space", text: "f:\nx \ng:\nx\n", patch: envelope("@@ f:\n-x\n+y\n"), want: "f:\ny\ng:\nx\n"},
	{name: "trailing space breaks a tie", text: "x \nx\n", patch: header + "@@\n-x\n+y\n", want: "x \ny\n"},
	{name: "cut within an added line", text: "a\nb\n", patch: header + "@@ -1,2 +1,2 @@\n-a\n+call(fir", failure: "cut short"},
	{name: "cut before the added lines", text: "a\n", patch: header + "@@ -1 +1 @@\n-a", failure: "cut short"},
	{name: "whole without a last newline", text: "a\n", patch: header + "@@ -1 +1 @@\n-a\n+b", want: "b\n"},
	{name: "an anchor decides", text: "f:\nx\ng:\nx\n", patch: envelope("@@ g:\n-x\n+y\n"), want: "f:\nx\ng:\ny\n"},
	{name: "an anchor counts before the order", text: "f:\nx\ng:\nw\nh:\nx\n", patch: envelope("@@ g:\n-w\n@@ f:\n-x\n"), want: "f:\ng:\nh:\nx\n"},
	{name: "one anchor twice", text: "f:\nx\nx\ng:\nx\n", patch: envelope("@@ f:\n-x\n+1\n@@ f:\n-x\n+2\n"), want: "f:\n1\n2\ng:\nx\n"},
	{name: "an anchor within the hunk", text: "a\nf:\nx\n", patch: envelope("@@ f:\n a\n f:\n-x\n"), want: "a\nf:\n"},
	{name: "an anchor within two places", text: "a\nf:\nx\na\nf:\nx\n", patch: envelope("@@ f:\n a\n f:\n-x\n"), failure: "fits at lines 1, 4"},
	{name: "only above the anchor", text: "f:\nx\ng:\ny\n", patch: envelope("@@ g:\n-x\n+y\n"), failure: "fits only above"},
	{name: "a new file's bare empty line", patch: "--- /dev/null\n+++ b/f\n@@ -0,0 +1,3 @@\n+a\n\n+b\n\n", want: "a\n\nb\n"},
	{name: "last lines without their +", patch: "--- /dev/null\n+++ b/f\n@@ -0,0 +1,2 @@\n+a\nb\n", failure: "line 5: the hunk's header counts more"},
	{name: "space after a mode", patch: "diff --git a/f b/f \nnew file mode 100644 \n--- /dev/null \n+++ b/f \n@@\n+a\n", want: "a\n"},
	{name: "the end decides", text: "x\nx\n", patch: envelope("-x\n+y\n*** End of File\n"), want: "x\ny\n"},
	{name: "two places", text: "x\ny\nx\n", patch: header + "@@ -2 +2 @@\n-x\n+z\n", failure: "fits at lines 1, 3"},
	{name: "two anchors", text: "f:\nx\nf:\nx\n", patch: envelope("@@ f:\n-x\n"), failure: "fits at lines 2, 4"},
	{name: "no place", text: "x\n", patch: header + "@@\n+z\n", failure: "nothing says where"},
	{name: "overlap", text: "x\n", patch: header + "@@\n-x\n+y\n@@\n-x\n+z\n", failure: "overlaps hunk 1"},
	{name: "a change after prose", text: "a\nb\n", patch: header + "@@\n-a\nb\n+c\n", failure: "line 6: it is outside any hunk"},
	{name: "cut short", patch: "*** Begin Patch\n*** Add File: f\n+a\n", failure: "cut short"},
	{name: "binary", patch: "diff --git a/f b/f\nBinary files a/f and b/f differ\n", failure: "binary change"},
}

func TestParseAndApply(t *testing.T) {
	for _, c := range cases {
		files, err := Parse(c.patch)
		got := ""
		if err == nil {
			got, err = Apply(t.Context(), c.text, files[0].Hunks)
		}
		if got != c.want || (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestDiffDatesAMissingFileInAnyTimeZone(t *testing.T) {
	for _, date := range []string{"1970-01-01 00:00:00.000000000 +0000", "1969-12-31 19:00:00.000000000 -0500"} {
		files, err := Parse("--- a/f\t2026-01-01 10:00:00.000000000 -0500\n+++ b/f\t" + date + "\n@@ -1 +0,0 @@\n-a\n")
		if err != nil || files[0].Old != "f" || files[0].New != "" {
			t.Errorf("%s: got %+v, %v; want f deleted", date, files, err)
		}
	}
}

// Whatever parses names a file, and changes the number of lines by just what it says.
func FuzzParseAndApply(f *testing.F) {
	for _, c := range cases {
		f.Add(c.text, c.patch)
	}
	f.Add("", "diff --git \"a/\\303\" b/y\nold mode 100644\nnew mode 100755\nrename from \"\\303\"\nrename to y\n")
	f.Fuzz(func(t *testing.T, text, patch string) {
		files, _ := Parse(patch)
		for _, file := range files {
			if file.Old == "" && file.New == "" {
				t.Fatal("a file has no name")
			}
			got, err := Apply(t.Context(), text+"\n", file.Hunks)
			if err != nil || anyLine(file.Hunks, func(l Line) bool { return l.NoNewline }) {
				continue
			}
			want := strings.Count(text, "\n") + 1
			for _, h := range file.Hunks {
				for _, line := range h.Lines {
					want += map[byte]int{'+': 1, '-': -1}[line.Op]
				}
			}
			if strings.Count(got, "\n") != want {
				t.Fatalf("got %q, want %d lines", got, want)
			}
		}
	})
}
