package lsp

import (
	"encoding/json"

	"github.com/errand/errand/sdk"
)

const (
	// maxResultBytes is the room for a result where the client sets no lower limit.
	maxResultBytes = 64 << 10
	// maxItems is the most locations or diagnostics in a result.
	maxItems = 200
)

// budget returns the room for the body of a result, beside its notes.
func budget(call *sdk.Call, notes []string) int {
	const forFieldsAndLastNote = 200
	room := maxResultBytes
	if call.ResultBytes > 0 {
		room = min(room, call.ResultBytes)
	}
	return max(room-jsonSize(notes)-forFieldsAndLastNote, 0)
}

// jsonSize returns the size of a value as JSON, which is no less than that of its text.
func jsonSize(value any) int {
	encoded, _ := json.Marshal(value) // results hold only strings and numbers
	return len(encoded)
}

// fit returns the first items that fit in room bytes, and how many that leaves out.
func fit[T any](items []T, room int) (kept []T, omitted int) {
	kept = []T{}
	for _, item := range items {
		room -= jsonSize(item) + len(",")
		if room < 0 || len(kept) == maxItems {
			break
		}
		kept = append(kept, item)
	}
	return kept, len(items) - len(kept)
}
