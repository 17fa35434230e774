package policy

import (
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/sdk"
)

// Free text is a word such as a commit message, which a plugin marks so that
// what is remembered of a run is of use the next time.

func isFreeText(w sdk.Word) bool {
	return w.FreeText && w.FreeFrom >= 0 && w.FreeFrom <= len(w.Text) && (!w.Unknown || w.Single)
}

// replaceFreeText rewrites each word of free text from the option before it,
// which may be empty. Several words in a row with no option become one.
func replaceFreeText[T any](words []sdk.Word, literal func(sdk.Word) T, free func(option string) T) []T {
	isAllFree := func(w sdk.Word) bool { return isFreeText(w) && w.FreeFrom == 0 }
	var out []T
	for i, word := range words {
		switch {
		case i == 0 || !isFreeText(word):
			out = append(out, literal(word))
		case i == 1 || !isAllFree(word) || !isAllFree(words[i-1]):
			out = append(out, free(word.Text[:word.FreeFrom]))
		}
	}
	return out
}

func blankFreeText(words []sdk.Word) []sdk.Word {
	return replaceFreeText(words,
		func(w sdk.Word) sdk.Word { return w },
		func(option string) sdk.Word { return sdk.Word{Text: option + "<any text>", Unknown: true} })
}

// RunPattern returns the words of the pattern that matches a run with any free text.
func RunPattern(run sdk.Effect) []string {
	return replaceFreeText(run.Words,
		func(w sdk.Word) string { return pattern.Quote(w.Text) },
		func(option string) string { return strings.TrimPrefix(pattern.Quote(option), "''") + "*" })
}

func withoutFreeTextMarks(j Judgment) Judgment {
	for _, words := range []*[]sdk.Word{&j.Effect.Words, &j.Effect.Written} {
		*words = slices.Clone(*words)
		for i := range *words {
			(*words)[i].FreeText = false
		}
	}
	return j
}
