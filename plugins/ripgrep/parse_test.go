package ripgrep

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/errand/errand/internal/plaintext"
)

func FuzzParser(f *testing.F) {
	for _, seed := range []string{
		"@a\x001:3:a foo\r\n2-b\n\n@b\x007:1:\xff\n", "@a\x00@b\x00", "@a\x0012\r\n",
		"@a\x001:1:x\n@a: WARNING: stopped searching binary file after match\n", "@a: binary file matches (found)\n",
		"@a\x001:99999999999999:x\n", "@a\x001:400:" + strings.Repeat("\x80", 600) + "\n",
	} {
		f.Add([]byte(strings.ReplaceAll(seed, "@", here)), false)
	}
	f.Fuzz(func(t *testing.T, output []byte, multiline bool) {
		for _, next := range []func(*parser) (hit, error){(*parser).name, (*parser).count, (*parser).line} {
			p := newParser(bytes.NewReader(output), multiline, strings.Clone)
			for n := 0; ; n++ {
				h, err := next(p)
				if errors.Is(err, io.EOF) || errors.Is(err, errGarbled) {
					break
				}
				if err != nil || n > len(output) || h.file == "" || strings.ContainsRune(h.file, 0) ||
					!utf8.ValidString(h.text) || utf8.RuneCountInString(h.text) > maxLineBytes+2 || strings.ContainsRune(h.text, '\n') {
					t.Fatalf("hit %d is %+v, %v", n, h, err)
				}
			}
		}
		problems, _ := parseProblems(string(output))
		for _, p := range problems {
			if strings.ContainsRune(p.reason, '\n') {
				t.Fatalf("a reason of several lines: %+v", p)
			}
		}
	})
}

// No name or text can pass itself off as another file's, and the match always shows.
func FuzzParserRoundTrip(f *testing.F) {
	f.Add("a\n./b: binary file matches (", "1:2:", "\r", uint16(0))
	f.Add("é", "世", "é", uint16(40000))
	f.Fuzz(func(t *testing.T, name, before, after string, repeat uint16) {
		if name == "" || len(name) > 4096 || len(before) > 100 || strings.ContainsRune(name, 0) || strings.ContainsRune(before+after, '\n') {
			return
		}
		before = strings.Repeat(before, int(repeat))
		line := before + "needle" + after
		output := fmt.Sprintf("%[1]s\x003:%d:%s\n%[1]s: WARNING: binary\n\n%[4]snext\x001-x\n", here+name, len(before)+1, line, here)
		p := newParser(iotest.HalfReader(strings.NewReader(output)), false, strings.Clone)

		h, err := p.line()
		whole := strings.TrimSuffix(line, "\r")
		if err != nil || h.file != name || h.line != 3 || !strings.Contains(h.text, "needle") || h.clipped != (len(whole) > maxLineBytes) ||
			utf8.ValidString(whole) && !strings.Contains(whole, strings.Trim(h.text, plaintext.Ellipsis)) {
			t.Fatalf("got %+v, %v", h, err)
		}
		for _, want := range []hit{{file: name, binary: true}, {file: "next", line: 1, text: "x", context: true}} {
			if h, err := p.line(); err != nil || h != want {
				t.Fatalf("got %+v, %v; want %+v", h, err, want)
			}
		}
	})
}

// filler is an endless line.
type filler struct{}

func (filler) Read(p []byte) (int, error) {
	clear(p)
	return len(p), nil
}

func TestHugeLineTakesLittleMemory(t *testing.T) {
	const half = 128 << 20
	output := io.MultiReader(strings.NewReader(fmt.Sprintf("%sa\x001:%d:", here, half+1)),
		io.LimitReader(filler{}, half), strings.NewReader("needle"), io.LimitReader(filler{}, half), strings.NewReader("\n"))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	h, err := newParser(output, false, strings.Clone).line()
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || !strings.Contains(h.text, "needle") || allocated > 8<<20 {
		t.Errorf("got %q, %v, with %d bytes allocated", h.text, err, allocated)
	}
}
