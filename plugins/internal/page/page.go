// Package page keeps a result within the size that a client passes on to its model.
package page

import (
	"encoding/json"
	"sort"

	"github.com/errand/errand/sdk"
)

// MaxBytes is the size of the largest page.
const MaxBytes = 64 << 10

// Limit returns the size that the call's result may have.
func Limit(call *sdk.Call) int {
	return MaxBytes
}

// Size returns the size of the larger of a result's two forms, JSON and text.
func Size(result sdk.Texter) int {
	encoded, _ := json.Marshal(result) // the SDK reports a result that does not encode
	return max(len(encoded), len(result.Text()))
}

// Fit returns the result with the most items, of n, that is within limit. It holds
// at least one, so that a caller gets ahead. first(k) is the result with k items.
func Fit[Result sdk.Texter](limit, n int, first func(k int) Result) Result {
	whole := first(n)
	if n <= 1 || Size(whole) <= limit {
		return whole
	}
	tooMany := sort.Search(n, func(k int) bool { return Size(first(k)) > limit })
	return first(max(tooMany-1, 1))
}
