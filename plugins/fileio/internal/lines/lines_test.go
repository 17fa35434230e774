package lines

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"

	"github.com/errand/errand/plugins/internal/charset"
)

func open(t *testing.T, source io.ReaderAt, opts Options) *File {
	t.Helper()
	opts.Digest = io.Discard
	f, err := Open(t.Context(), source, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func TestPagesAddUpToTheText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, letters := range map[string]string{
		"utf-8-bom": "aé€😀", "utf-16": "a\u0a00\u0100😀", "utf-32": "a\u0a00😀", "windows-1252": "€€€a", "shift_jis": "ソ表aｱ",
	} {
		encoding, err := charset.Lookup(name)
		if err != nil {
			t.Fatal(err)
		}
		var want strings.Builder
		for _, length := range []int{0, 3, 100_000, 1, 20_000, 30_000, 0, 70_000, 2} {
			want.WriteString("\r\n" + strings.Repeat(letters, length) + "abc"[:random.IntN(4)])
		}
		file, err := encoding.Encode(want.String())
		if err != nil {
			t.Fatal(err)
		}
		f := open(t, bytes.NewReader(file), Options{Encoding: &encoding})
		var got strings.Builder
		for at := (Position{Line: 1}); at.Line > 0; {
			if line := int64(strings.Count(got.String(), "\n") + 1); at.Line != line {
				t.Fatalf("%s: at %+v after %d lines", name, at, line-1)
			}
			limit := 1 + random.IntN(3)
			page, err := f.Page(t.Context(), at, int64(limit), MaxBytes)
			if err != nil || page.Text == "" || len(page.Text) > MaxBytes || strings.Count(page.Text, "\n") > limit {
				t.Fatalf("%s: at %+v got %d bytes, %v", name, at, len(page.Text), err)
			}
			got.WriteString(page.Text)
			at = page.Next
		}
		if got.String() != want.String() {
			t.Errorf("%s: the pages differ from the text", name)
		}
	}
}

func TestThePageCountsInAFileTooLargeToScan(t *testing.T) {
	f := open(t, strings.NewReader(strings.Repeat("plain\n", 100_000)+"caf\xE9\n"), Options{ScanLimit: 1000})
	page, err := f.Page(t.Context(), Position{Line: 100_001}, 1, MaxBytes)
	if page.Text != "café\n" || !f.Encoding.Guessed || f.Scanned || err != nil {
		t.Errorf("got %+v, %v in %+v", page, err, f.Encoding)
	}
}

// endless is a file of lines of 64 bytes, which calls read for each access.
type endless struct{ read func() }

func (e endless) ReadAt(p []byte, offset int64) (int, error) {
	e.read()
	for n := copy(p, strings.Repeat(strings.Repeat("x", 63)+"\n", 2)[offset%64:][:64]); n < len(p); {
		n += copy(p[n:], p[:n])
	}
	return len(p), nil
}

func TestMemoryDoesNotGrowWithTheOffset(t *testing.T) {
	f := open(t, endless{func() {}}, Options{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	page, err := f.Page(t.Context(), Position{Line: 4 << 20}, 2, MaxBytes)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err != nil || len(page.Text) != 128 || used > 1<<20 {
		t.Errorf("got %q, %v, with %d bytes allocated", page.Text, err, used)
	}
}

func TestReadingStopsWhenCanceled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reads := 0
	source := endless{func() {
		reads++
		if reads == 5 {
			cancel()
		}
	}}
	if _, err := open(t, source, Options{}).Page(ctx, Position{Line: 1 << 60}, 1, MaxBytes); !errors.Is(err, context.Canceled) {
		t.Errorf("seeking gave %v", err)
	}
	if _, err := Open(ctx, source, Options{ScanLimit: 1 << 60, Digest: io.Discard}); !errors.Is(err, context.Canceled) {
		t.Errorf("scanning gave %v", err)
	}
}
