package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// patch applies a diff, and checks its line numbers and context on the way.
func patch(t *testing.T, before, diff string) string {
	t.Helper()
	old := slices.Collect(strings.Lines(before))
	var out []string
	at := 0
	for _, hunk := range strings.Split(diff, "\n@@ ")[1:] {
		header, body, _ := strings.Cut(hunk, " @@\n")
		body = strings.TrimSuffix(body, "\n") + "\n"
		var from, to []string
		for line := range strings.Lines(strings.ReplaceAll(body, "\n\\ No newline at end of file", "$")) {
			line = strings.Replace(line, "$\n", "", 1)
			if line[0] != '+' {
				from = append(from, line[1:])
			}
			if line[0] != '-' {
				to = append(to, line[1:])
			}
		}
		number, _, _ := strings.Cut(strings.Fields(header)[0][1:], ",")
		first, _ := strconv.Atoi(number)
		first -= min(1, len(from))
		if first < at || first+len(from) > len(old) || !slices.Equal(old[first:first+len(from)], from) {
			t.Fatalf("the hunk %s does not fit %q:\n%s", header, before, diff)
		}
		out = append(out, old[at:first]...)
		if want := "-" + span(first, len(from)) + " +" + span(len(out), len(to)); header != want {
			t.Fatalf("the hunk %s should be %s:\n%s", header, want, diff)
		}
		out, at = append(out, to...), first+len(from)
	}
	return strings.Join(append(out, old[at:]...), "")
}

func TestADiffTurnsOneTextIntoTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var a, b strings.Builder
		kinds, rarity := 1+random.IntN(30), 2+random.IntN(30)
		for range random.IntN(80) {
			line := strings.Repeat("x", random.IntN(kinds)) + "\n"
			if random.IntN(rarity) > 0 {
				a.WriteString(line)
			}
			if random.IntN(rarity) > 0 {
				b.WriteString(line)
			}
		}
		before, after := a.String()+"end"[:random.IntN(2)], b.String()+"end"[:random.IntN(2)]
		diff, complete := Unified("a", "b", before, after, 1<<20)
		if got := patch(t, before, diff); got != after || !complete {
			t.Fatalf("%q to %q gave %q by way of\n%s", before, after, got, diff)
		}
	}
}

func TestScatteredChangesStayApart(t *testing.T) {
	var text strings.Builder
	for n := range 50_000 {
		fmt.Fprintf(&text, "line %d.\n", n)
	}
	diff, complete := Unified("a", "b", text.String(), strings.ReplaceAll(text.String(), "00.", "00!"), 1<<20)
	if got := strings.Count(diff, "\n-"); got != 499 || !complete {
		t.Errorf("the diff removes %d lines, want 499", got)
	}
}

func TestALongDiffIsCutAndSaysSo(t *testing.T) {
	for _, unit := range []string{"a\n", "a"} {
		before := strings.Repeat(unit, 1<<20)
		for _, after := range []string{"", strings.ToUpper(before)} {
			diff, complete := Unified("a", "b", before, after, 1000)
			if complete || len(diff) > 1100 || !strings.Contains(diff, "the diff is cut") {
				t.Errorf("got %d bytes, complete %v", len(diff), complete)
			}
		}
	}
}
