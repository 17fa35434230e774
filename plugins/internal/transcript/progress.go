package transcript

import (
	"bytes"
	"regexp"
	"strconv"
	"unicode"
)

// progressPattern matches a label and then a percentage or a count such as
// 3/10. The number must stand alone, which a field of a CSV row does not.
var progressPattern = regexp.MustCompile(`^([^\t]*?[ \[(|])??(?:(\d+(?:\.\d+)?) ?%|(\d+)/(\d+))(?:$|[ \])|])`)

// progress is what one update of a progress display says.
type progress struct {
	// label is the text before the number, without spaces or a drawn bar.
	label string
	// total is "%" or the number after the slash.
	total string
	done  float64
}

func parseProgress(update []byte) (progress, bool) {
	const maxUpdate = 1 << 10
	if len(update) > maxUpdate {
		return progress{}, false
	}
	match := progressPattern.FindSubmatch(update)
	if match == nil {
		return progress{}, false
	}
	p := progress{label: string(bytes.Map(keepLetterOrDigit, match[1])), total: "%"}
	number := match[2]
	if number == nil {
		number, p.total = match[3], string(match[4])
	}
	p.done, _ = strconv.ParseFloat(string(number), 64) // the pattern admits only numbers
	// Without a label, 3/10 may as well be a date.
	return p, p.label != "" || p.total == "%"
}

func keepLetterOrDigit(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return -1
}

// collapseProgress returns the last update of a line that is evidently a
// progress display, and any other line whole. In a progress display, carriage
// returns separate updates that have one label and a number that never falls.
// The last update may say anything, such as "done".
func collapseProgress(line []byte) []byte {
	body := bytes.TrimRight(line, "\r")
	lastStart := bytes.LastIndexByte(body, '\r') + 1
	if lastStart == 0 {
		return line
	}
	var previous progress
	updates := 0
	follows := func(update []byte) bool {
		next, ok := parseProgress(update)
		if !ok || updates > 0 && (next.label != previous.label || next.total != previous.total || next.done < previous.done) {
			return false
		}
		previous = next
		updates++
		return true
	}
	for update := range bytes.SplitSeq(body[:lastStart], []byte("\r")) {
		if len(bytes.TrimSpace(update)) > 0 && !follows(update) {
			return line
		}
	}
	follows(body[lastStart:])
	// Two bare percentages may be two columns of a CRLF file in reverse order.
	if updates < 2 || updates == 2 && previous.label == "" {
		return line
	}
	return line[lastStart:]
}
