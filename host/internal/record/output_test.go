package record

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/errand/errand/internal/testkit"
)

func (f fixture) read(id string, offset, limit int64) Chunk {
	return must(f.ReadOutput(f.t.Context(), id, Stdout, offset, limit))
}

// printable is random ASCII, in which a misplaced range shows.
func printable(n int) []byte {
	const period = 100_003 // divides no size that the ring has
	random, block := rand.New(rand.NewPCG(3, 4)), make([]byte, period)
	for i := range block {
		block[i] = byte(' ' + random.IntN(95))
	}
	return bytes.Repeat(block, n/period+1)[:n]
}

func TestBothEndsAreKept(t *testing.T) {
	f, all := start(t, t.TempDir()), printable(3*keptBytes+12345)
	for _, c := range []struct{ total, gapFrom, gapTo, wantHead, wantTail int }{
		{total: 0},
		{total: inlineBytes},
		{total: inlineBytes + 1},
		{total: 2 * keptBytes},
		{total: 2*keptBytes + 1, wantHead: keptBytes, wantTail: keptBytes + 1},
		{total: len(all), wantHead: keptBytes, wantTail: len(all) - keptBytes},
		{len(all), keptBytes, len(all) - keptBytes, keptBytes, len(all) - keptBytes},
		{100, 10, 90, 10, 90},
		{100, 0, 90, 0, 90},
	} {
		e := must(f.Begin(command("flood")))
		for piece := range slices.Chunk(all[:c.gapFrom], 20_001) {
			e.Output(Stdout, piece, 0)
		}
		skipped := int64(c.gapTo - c.gapFrom)
		for piece := range slices.Chunk(all[c.gapTo:c.total], 20_001) {
			e.Output(Stdout, piece, skipped)
			skipped = 0
		}
		check(e.Finish(nil))

		var dropped int64
		for offset := int64(0); ; {
			got := f.read(e.CallID(), offset, 3_000_000)
			if got.Total != int64(c.total) || !bytes.Equal(got.Data, all[got.Offset:got.Next]) {
				t.Fatalf("%+v: wrong data or total %d at %d", c, got.Total, offset)
			} else if got.Dropped > 0 && (offset != int64(c.wantHead) || got.Offset != int64(c.wantTail)) {
				t.Fatalf("%+v: dropped %d to %d", c, offset, got.Offset)
			}
			dropped += got.Dropped
			offset = got.Next
			if offset == got.Total {
				break
			}
		}
		if dropped != int64(c.wantTail-c.wantHead) {
			t.Errorf("%+v: dropped %d", c, dropped)
		}
		if got := f.read(e.CallID(), math.MaxInt64, math.MaxInt64); len(got.Data) != 0 || got.Next != got.Total || got.Dropped != 0 {
			t.Errorf("%+v: past the end: %+v", c, got)
		}
		info, err := os.Stat(f.filePath(e.CallID(), Stdout))
		if inline := c.total <= inlineBytes && c.gapTo == 0; inline != (err != nil) || !inline && info.Size() > 2*keptBytes+extentBytes {
			t.Errorf("%+v: the file: %v, %v", c, info, err)
		}
	}
}

func TestChunksEndBetweenCharacters(t *testing.T) {
	f := start(t, t.TempDir())
	for _, text := range []string{"aé日😀😀z", "\x80\x80\xff\xe6\x97a\xf0\x9f"} {
		id := f.run(command("print"), []byte(text))
		for limit := int64(1); limit < 8; limit++ {
			var joined string
			for len(joined) < len(text) {
				got := f.read(id, int64(len(joined)), limit).Data
				if len(got) == 0 || utf8.ValidString(text) && !utf8.Valid(got) || int64(len(got)) > limit && utf8.RuneCount(got) > 1 {
					t.Fatalf("limit %d: %q after %q", limit, got, joined)
				}
				joined += string(got)
			}
			if joined != text {
				t.Errorf("limit %d: %q", limit, joined)
			}
		}
	}
}

func TestOutputOfARunningCall(t *testing.T) {
	dir := t.TempDir()
	f, reader := start(t, dir), start(t, dir)
	finishes, dies := must(f.Begin(command("a"))), must(f.Begin(command("b")))
	defer dies.stdout.close()
	for _, e := range []*Entry{finishes, dies} {
		e.Output(Stdout, []byte("caf\xc3"), 0)
		testkit.Eventually(t, "the output shows", func() bool { return string(reader.read(e.CallID(), 0, 99).Data) == "caf" })
		e.Output(Stdout, []byte("\xa9"), 0)
	}
	check(finishes.Finish(nil))
	check(f.host.Close())
	for e, state := range map[*Entry]State{finishes: Finished, dies: Interrupted} {
		if got := reader.read(e.CallID(), 0, 99); string(got.Data) != "café" || got.State != state || got.Agent != "builder" {
			t.Errorf("got %+v", got)
		}
	}
	if files := must(os.ReadDir(f.filesDir())); len(files) != 1 || !strings.HasPrefix(files[0].Name(), dies.CallID()) {
		t.Errorf("files: %v", files)
	}
}

func TestReadOutputFaults(t *testing.T) {
	f := start(t, t.TempDir())
	id := f.run(command("long"), printable(100_000))
	for _, c := range []struct {
		id, stream    string
		offset, limit int64
		want          error
	}{
		{id, "input", 0, 1, ErrRange},
		{id, Stdout, -1, 1, ErrRange},
		{id, Stdout, 0, 0, ErrRange},
		{"../" + id, Stdout, 0, 1, ErrNotFound},
	} {
		if _, err := f.ReadOutput(t.Context(), c.id, c.stream, c.offset, c.limit); !errors.Is(err, c.want) {
			t.Errorf("%+v: %v", c, err)
		}
	}
	check(os.Remove(f.filePath(id, Stdout)))
	if got := f.read(id, 5, 10); got.Dropped != 99_995 || got.Next != 100_000 {
		t.Errorf("without its file: %+v", got)
	}
}
