package terminal

import (
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/transcript"
)

// text returns the screen as lines, with secrets masked, and without the blanks
// at the end of a row or of the screen.
func (s *screen) text(secrets transcript.Masker) string {
	rows := s.paddedRows()
	for len(rows) > 0 && strings.TrimRight(rows[len(rows)-1], " ") == "" {
		rows = rows[:len(rows)-1]
	}
	if len(rows) == 0 {
		return ""
	}
	var text strings.Builder
	for _, row := range joinWrappedSecrets(maskCutSecrets(rows, secrets), secrets) {
		text.WriteString(strings.TrimRight(secrets.Mask(row), " ") + "\n")
	}
	return text.String()
}

// maskCutSecrets masks a secret whose start has left the top of the screen, and
// one whose end has not been printed yet. The rows that it fills become one.
func maskCutSecrets(rows []string, secrets transcript.Masker) []string {
	const padding = "  " // a row that has wrapped ends in one blank at most
	maskLine := func(first, last int) {
		line := strings.TrimRight(strings.Join(rows[first:last+1], ""), " ")
		masked := secrets.MaskPiece(line)
		if masked != secrets.Mask(line) {
			rows = slices.Concat(rows[:first], []string{masked + padding}, rows[last+1:])
		}
	}
	last := 0
	for last < len(rows)-1 && !strings.HasSuffix(rows[last], padding) {
		last++
	}
	maskLine(0, last)
	first := len(rows) - 1
	for first > 0 && !strings.HasSuffix(rows[first-1], padding) {
		first--
	}
	maskLine(first, len(rows)-1)
	return rows
}

// joinWrappedSecrets joins the rows between which a secret has wrapped, so that
// it is whole again. The emulator does not tell which rows have wrapped.
func joinWrappedSecrets(rows []string, secrets transcript.Masker) []string {
	all := strings.Join(rows, "")
	masked := secrets.Mask(all)
	if masked == all {
		return rows
	}
	var joined []string
	start, end := 0, 0
	for _, row := range rows {
		end += len(row)
		dividesSecret := secrets.Mask(all[:end])+secrets.Mask(all[end:]) != masked
		if !dividesSecret {
			joined = append(joined, all[start:end])
			start = end
		}
	}
	return joined
}
