package wire

import (
	"strings"
	"time"
	"unicode/utf8"
)

// Text makes s fit a protobuf string: one invalid byte fails a whole message.
func Text(s string) string {
	if utf8.ValidString(s) { // which is several times quicker to tell
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// Bytes converts strings for a repeated bytes field.
func Bytes(list []string) [][]byte {
	out := make([][]byte, len(list))
	for i, s := range list {
		out[i] = []byte(s)
	}
	return out
}

// Strings converts a repeated bytes field.
func Strings(list [][]byte) []string {
	out := make([]string, len(list))
	for i, b := range list {
		out[i] = string(b)
	}
	return out
}

// Map converts each item to or from a repeated field. An empty list gives nil.
func Map[From, To any](list []From, convert func(From) To) []To {
	var out []To
	for _, item := range list {
		out = append(out, convert(item))
	}
	return out
}

// Millis returns a time in Unix milliseconds, or 0 for the zero time.
func Millis(t time.Time) int64 {
	if t.IsZero() {
		return 0
	}
	return t.UnixMilli()
}

// Time is the reverse of [Millis].
func Time(ms int64) time.Time {
	if ms == 0 {
		return time.Time{}
	}
	return time.UnixMilli(ms)
}
