// Package page keeps a result within the size that a client passes on to its model.
package page

import (
	"sort"

	"github.com/errand/errand/internal/plainjson"
	"github.com/errand/errand/sdk"
)

// MaxBytes is the size of the largest page.
const MaxBytes = 64 << 10

// Limit returns the size that the call's result may have.
func Limit(call *sdk.Call) int {
	if call.ResultBytes == 0 {
		return MaxBytes
	}
	return min(call.ResultBytes, MaxBytes)
}

// Size returns the size of the largest form of a result that the model may see.
func Size(call *sdk.Call, result sdk.Texter) int {
	if call.TextOnly {
		return len(result.Text())
	}
	encoded, _ := plainjson.Marshal(result) // the SDK reports a result that does not encode
	return max(len(encoded), len(result.Text()))
}

// Fit returns the result with the most items, of n, that is within [Limit]. It holds
// at least one, so that a caller gets ahead. first(k) is the result with k items.
func Fit[Result sdk.Texter](call *sdk.Call, n int, first func(k int) Result) Result {
	limit, whole := Limit(call), first(n)
	if n <= 1 || Size(call, whole) <= limit {
		return whole
	}
	tooMany := sort.Search(n, func(k int) bool { return Size(call, first(k)) > limit })
	return first(max(tooMany-1, 1))
}
