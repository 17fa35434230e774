package record

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// ParseTime reads a bound for a [Filter] as an operator writes it: an age such as
// 90m, 36h, 7d or 2w, or a date with an optional time, in now's zone unless it has one.
func ParseTime(text string, now time.Time) (time.Time, error) {
	if age, ok := parseAge(text); ok {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither an age (90m, 36h, 7d, 2w) nor a date (2026-01-31, 2026-01-31T09:30)", text)
}

func parseAge(text string) (time.Duration, bool) {
	for unit, hours := range map[string]float64{"d": 24, "w": 7 * 24} {
		if count, found := strings.CutSuffix(text, unit); found {
			if n, err := strconv.ParseFloat(count, 64); err == nil {
				text = fmt.Sprintf("%fh", n*hours) // ParseDuration refuses what overflows
			}
		}
	}
	age, err := time.ParseDuration(text)
	return age, err == nil && age >= 0
}
