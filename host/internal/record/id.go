package record

import (
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"
)

// A call ID is the microsecond of the call and then random digits, in base 32.
// A row's key is that time in nanoseconds, plus one for each row that has the
// same microsecond already. So the table's own order serves look-up by ID,
// listing by time and retention, and a call updates no index for them.
const (
	idDigits   = "0123456789abcdefghjkmnpqrstvwxyz"
	idLength   = 16
	timeDigits = 11
	keysPerID  = int64(time.Microsecond)
	maxMicros  = math.MaxInt64/keysPerID - 1
)

var lastMicros atomic.Int64

// NewCallID returns the ID for a call that arrives at this moment.
func NewCallID() string {
	for {
		last, micros := lastMicros.Load(), time.Now().UnixMicro()
		// Keep calls in order under a coarse clock, but follow one that is set back.
		if micros <= last && last-micros < time.Second.Microseconds() {
			micros = last + 1
		}
		if lastMicros.CompareAndSwap(last, micros) {
			return callIDAt(time.UnixMicro(micros))
		}
	}
}

func callIDAt(t time.Time) string {
	var id [idLength]byte
	bits := rand.Int64()
	for i := idLength - 1; i >= 0; i-- {
		if i == timeDigits-1 {
			bits = keyAt(t) / keysPerID
		}
		id[i] = idDigits[bits&31]
		bits >>= 5
	}
	return string(id[:])
}

// keyAt returns the first key of the microsecond that holds t.
func keyAt(t time.Time) int64 { return min(max(t.UnixMicro(), 0), maxMicros) * keysPerID }

// firstKey returns the lowest key that the call can have, if id is well formed.
// A well-formed ID is safe in a file name.
func firstKey(id string) (key int64, ok bool) {
	if len(id) != idLength {
		return 0, false
	}
	var micros int64
	for i := range idLength {
		digit := strings.IndexByte(idDigits, id[i])
		if digit < 0 {
			return 0, false
		} else if i < timeDigits {
			micros = micros<<5 | int64(digit)
		}
	}
	return micros * keysPerID, micros <= maxMicros
}
