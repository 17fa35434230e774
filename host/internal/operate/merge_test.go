package operate

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMerge(t *testing.T) {
	lines := strings.NewReplacer(" ", "\n", "<", "<<<<<<< yours", "=", "=======", ">", ">>>>>>> the file's")
	for _, c := range []struct{ name, base, typed, saved, want string }{
		{"apart", "a b c", "A b c", "a b C", "A b C"},
		{"on lines next to each other", "a b", "A b", "a B", "A B"},
		{"added at one place", "a z", "a x z", "a y z", "a y x z"},
		{"the same on both sides", "a b z", "A b x z", "A b x z", "A b x z"},
		{"the same line", "a b c", "a x c", "a y c", "a < x = y > c"},
		{"changed and deleted", "a b c", "a x c", "a c", "a < x = > c"},
		{"added within what is deleted", "a b c d", "a d", "a b y c d", "a < = b y c > d"},
		{"all deleted", "a b", "a b x", "", "x"},
	} {
		got := Merge(lines.Replace(c.base), lines.Replace(c.typed), lines.Replace(c.saved))
		if want := (Merged{lines.Replace(c.want), strings.Count(c.want, "<")}); got != want {
			t.Errorf("%s: got %+v, want %+v", c.name, got, want)
		}
	}
}

func TestMergeLosesNoNewLine(t *testing.T) {
	base := strings.Fields("a b } c d } e }")
	edited := func(side string) *rapid.Generator[[]string] {
		return rapid.Custom(func(t *rapid.T) (lines []string) {
			for i, line := range base {
				added := fmt.Sprint(side, i)
				lines = append(lines, rapid.SampledFrom([][]string{{line}, {line}, {}, {added}, {added, "}", line}}).Draw(t, "edit")...)
			}
			return lines
		})
	}
	for seed := range 1000 {
		typed, saved := edited("typed").Example(seed), edited("saved").Example(-1-seed)
		merged := Merge(strings.Join(base, "\n"), strings.Join(typed, "\n"), strings.Join(saved, "\n"))
		for _, line := range slices.Concat(typed, saved) {
			if !slices.Contains(base, line) && strings.Count(merged.Text, line) != 1 {
				t.Fatalf("merging %q and %q gives %q", typed, saved, merged.Text)
			}
		}
	}
}
