package prompt

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// What a request shows of itself unless it is asked for whole. Every cut is marked.
const (
	bodyLines   = 60
	bodyBytes   = 6000
	effectLines = 12
	lineBytes   = 300
)

// Style says how a request is rendered.
type Style struct {
	// Color adds terminal colors.
	Color bool
	// Whole leaves nothing out, however long.
	Whole bool
	// ExactDiffs leaves every byte of a diff as it is. It is not for a terminal.
	ExactDiffs bool
}

// The parameters of the SGR sequences in use.
const (
	bold   = "1"
	dim    = "2"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func (s Style) paint(color, text string) string {
	if !s.Color || color == "" {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

// Text renders the request as plain text of a bounded length, safe for a terminal.
func Text(p sdk.ApprovalRequest) string { return Render(p, Style{}) }

// Render shows who asks, the command or diff, and which effects ask and why.
// Control and bidirectional characters are made visible.
func Render(p sdk.ApprovalRequest, style Style) string {
	text, _ := render(p, style)
	return text
}

// page is a request being rendered.
type page struct {
	strings.Builder
	Style
	cut bool
}

// render also reports whether anything was left out.
func render(p sdk.ApprovalRequest, style Style) (text string, cut bool) {
	out := &page{Style: style}
	fmt.Fprintf(out, "%s %s\n",
		out.paint(bold, plaintext.Line(p.Agent)+" asks to use "+plaintext.Line(p.Tool)),
		out.paint(dim, "in "+plaintext.Line(p.Workspace)+" (request "+plaintext.Line(p.ID)+")"))
	if p.Preview.Title != "" && p.Preview.Format != sdk.FormatCommand {
		fmt.Fprintf(out, "  %s\n", out.line(p.Preview.Title))
	}
	if p.Preview.Body == "" {
		out.body(indented(p.Input), sdk.FormatText)
	} else {
		out.body(p.Preview.Body, p.Preview.Format)
	}
	if p.Preview.Format == sdk.FormatCommand {
		out.otherInputs(p.Input, p.Preview.Body)
	}
	out.effects(p.Effects)
	if p.CallerLeft {
		fmt.Fprintln(out, "Its caller has left, so nothing runs until the same call is made again.")
	}
	if out.cut {
		fmt.Fprintln(out, out.paint(yellow, "Not all of it is shown. See the whole with: errand approvals show "+plaintext.Line(p.ID)))
	}
	return out.String(), out.cut
}

// body writes text behind a margin, so that it cannot pass for errand's own words.
func (p *page) body(text string, format sdk.Format) {
	text = strings.TrimSuffix(text, "\n")
	shown := text
	if !p.Whole {
		shown = plaintext.Prefix(text, bodyBytes)
		if lines := strings.SplitN(shown, "\n", bodyLines+1); len(lines) > bodyLines {
			shown = strings.Join(lines[:bodyLines], "\n")
		}
	}
	for line := range strings.SplitSeq(shown, "\n") {
		fmt.Fprintf(p, "  %s %s\n", p.paint(dim, "│"), p.paint(colorOf(line, format), plaintext.Text(line)))
	}
	if rest := text[len(shown):]; rest != "" {
		p.cut = true
		fmt.Fprintf(p, "  %s\n", p.paint(yellow, fmt.Sprintf("… %d more bytes, to line %d", len(rest), 1+strings.Count(text, "\n"))))
	}
}

func colorOf(line string, format sdk.Format) string {
	switch {
	case format == sdk.FormatCommand:
		return bold
	case format != sdk.FormatDiff:
		return ""
	case strings.HasPrefix(line, "+"):
		return green
	case strings.HasPrefix(line, "-"):
		return red
	case strings.HasPrefix(line, "@@"):
		return cyan
	}
	return ""
}

// otherInputs writes what the input holds besides the command, such as its directory.
func (p *page) otherInputs(input json.RawMessage, command string) {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		var text string
		if json.Unmarshal(fields[name], &text) != nil || text != command {
			fmt.Fprintf(p, "  %s\n", p.line(name+": "+string(fields[name])))
		}
	}
}

func (p *page) effects(judgments []sdk.Judgment) {
	var asking, allowed []sdk.Judgment
	for _, j := range judgments {
		if j.Decision == string(policy.Allow) {
			allowed = append(allowed, j)
		} else {
			asking = append(asking, j)
		}
	}
	p.WriteString("It needs approval for:\n")
	for i, j := range asking {
		if i == effectLines && !p.Whole {
			p.cut = true
			fmt.Fprintf(p, "  %s\n", p.paint(yellow, fmt.Sprintf("… and %d more", len(asking)-i)))
			break
		}
		p.judgment(j, yellow)
	}
	if p.Whole && len(allowed) > 0 {
		p.WriteString("Already allowed:\n")
		for _, j := range allowed {
			p.judgment(j, "")
		}
	}
}

func (p *page) judgment(j sdk.Judgment, color string) {
	subject := policy.JudgmentFromSDK(j).Subject()
	fmt.Fprintf(p, "  %s\n", p.paint(color, p.line(subject)))
	if why := explain(j); why != "" {
		fmt.Fprintf(p, "    %s\n", p.paint(dim, p.line(why)))
	}
}

func explain(j sdk.Judgment) string {
	why := j.Why
	if j.Rule != nil && j.Rule.File != "" {
		why += fmt.Sprintf(" (%s:%d)", j.Rule.File, j.Rule.Line)
	}
	if j.Reason != "" {
		why += ": " + j.Reason
	}
	return why
}

// line returns text as one safe line.
func (p *page) line(text string) string {
	if p.Whole {
		return plaintext.Line(text)
	}
	p.cut = p.cut || len(text) > lineBytes
	return shorten(text, lineBytes)
}

func shorten(text string, limit int) string {
	shown := plaintext.Prefix(text, limit)
	if len(shown) == len(text) {
		return plaintext.Line(text)
	}
	return fmt.Sprintf("%s … (%d more bytes)", plaintext.Line(shown), len(text)-len(shown))
}

func indented(input json.RawMessage) string {
	var b bytes.Buffer
	if json.Indent(&b, input, "", "  ") != nil {
		return string(input)
	}
	return b.String()
}
