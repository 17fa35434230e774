//go:build !linux

package history

// birthOf knows nothing. On macOS and Windows a new file can have an old time of
// birth, as after `tar x`.
func birthOf(string) (b birth, known bool) { return birth{}, false }

func fileClock() int64 { return 0 }
