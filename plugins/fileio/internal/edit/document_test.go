package edit

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestALongListEqualsItsEditsOneByOne(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 8 {
		ends := [][]string{{"\n"}, {"\r\n"}, {"\r"}, {"\n", "\r\n", "\r"}}[round%4]
		letters := append([]string{"a", "b", "c"}, ends...)
		randomText := func(n int) string {
			var text strings.Builder
			for range n {
				text.WriteString(letters[random.IntN(len(letters))])
			}
			return text.String()
		}
		text := randomText(4000)
		want, wantCount := text, 0
		var edits []Edit
		var misfit Edit
		for len(edits) < 8*minIndexedEdits {
			size := 1 + random.IntN([]int{8, 30, 400}[random.IntN(3)])
			start := random.IntN(len(want))
			e := Edit{Old: want[start:min(len(want), start+size)], New: randomText(size), All: random.IntN(2) == 0}
			if random.IntN(2) == 0 {
				e.Old = toLF(e.Old)
			}
			next, n, err := Apply(t.Context(), want, []Edit{e}, 1<<20, strings.Clone)
			if err != nil {
				misfit = e
				continue
			}
			want, wantCount, edits = next, wantCount+n, append(edits, e)
		}
		got, count, err := Apply(t.Context(), text, edits, 1<<20, strings.Clone)
		if got != want || count != wantCount || err != nil {
			t.Fatalf("round %d: %d replacements, want %d; same text: %v; %v", round, count, wantCount, got == want, err)
		}

		_, _, wantErr := Apply(t.Context(), want, []Edit{misfit}, 1<<20, strings.Clone)
		_, _, err = Apply(t.Context(), text, append(edits, misfit), 1<<20, strings.Clone)
		mismatch, ok := errors.AsType[*MismatchError](err)
		if fmt.Sprint(err) != fmt.Sprint(wantErr) || ok && mismatch.Index != len(edits) {
			t.Fatalf("round %d: got %v, want %v", round, err, wantErr)
		}
	}
}

// The time should hardly grow with the number of edits.
func BenchmarkEditsOfALargeText(b *testing.B) {
	const lines = 200_000
	var text strings.Builder
	for n := range lines {
		fmt.Fprintf(&text, "line %07d of a file with some more text\n", n)
	}
	for _, count := range []int{200, 2000, 20_000} {
		edits := make([]Edit, count)
		for i := range edits {
			edits[i] = Edit{Old: fmt.Sprintf("line %07d of", i*lines/count), New: "changed"}
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Apply(b.Context(), text.String(), edits, 1<<30, strings.Clone); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
