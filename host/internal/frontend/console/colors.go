package console

import (
	"fmt"
	"image/color"
	"regexp"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"github.com/errand/errand/internal/plaintext"
)

// maxStyleBytes is the length of the longest sequence that is obeyed. The parser of
// package ansi panics on more parameters than it has room for.
const maxStyleBytes = 128

var (
	// styleSequence matches what sets colors, and what grep, GCC and tput send along
	// with that. Every other sequence is shown as text.
	styleSequence = regexp.MustCompile(`\x1b(?:\[[0-9;:]*m|\[0?K|\(B)`)
	// unfinishedSequence matches the start of one, at the end of a text.
	unfinishedSequence = regexp.MustCompile(`\x1b(?:\[[0-9;:]*|\()?$`)
)

// span is a run of output in one style. A style that would hide text has no field.
type span struct {
	Text string `json:"text"`
	// Color and Background are in the form #rrggbb.
	Color      string `json:"color,omitempty"`
	Background string `json:"background,omitempty"`
	Bold       bool   `json:"bold,omitempty"`
	Faint      bool   `json:"faint,omitempty"`
	Italic     bool   `json:"italic,omitempty"`
	Underline  bool   `json:"underline,omitempty"`
}

// colorize splits output where its style changes. It also returns the sequence
// that sets the style in which the output ends.
func colorize(output string) (spans []span, last string) {
	parser := ansi.NewParser()
	parser.SetParamsSize(maxStyleBytes)
	var style uv.Style
	spans = []span{}
	done := 0
	for _, at := range styleSequence.FindAllStringIndex(output, -1) {
		sequence := output[at[0]:at[1]]
		if len(sequence) > maxStyleBytes {
			continue
		}
		spans = appendSpan(spans, output[done:at[0]], style)
		done = at[1]
		if strings.HasSuffix(sequence, "m") {
			ansi.DecodeSequence(sequence, ansi.NormalState, parser)
			uv.ReadStyle(parser.Params(), &style)
		}
	}
	return appendSpan(spans, output[done:], style), style.String()
}

func appendSpan(spans []span, text string, style uv.Style) []span {
	if text == "" {
		return spans
	}
	return append(spans, span{
		Text:       plaintext.Text(text), // raw output may hold bytes that JSON cannot carry
		Color:      hexColor(style.Fg),
		Background: hexColor(style.Bg),
		Bold:       style.Attrs&uv.AttrBold != 0,
		Faint:      style.Attrs&uv.AttrFaint != 0,
		Italic:     style.Attrs&uv.AttrItalic != 0,
		Underline:  style.Underline != uv.UnderlineNone,
	})
}

func hexColor(c color.Color) string {
	if c == nil {
		return ""
	}
	r, g, b, _ := c.RGBA()
	return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
}
