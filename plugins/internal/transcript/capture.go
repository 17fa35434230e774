package transcript

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// slack is kept at each end beyond the budget, because cleaning shrinks what is kept.
	slack = 512 << 10
	// lineReach is how far a cut moves to fall between lines.
	lineReach = 200
)

// Masker masks secrets, which must happen before a cut can divide one.
// [*sdk.Call] implements it.
type Masker interface {
	Mask(text string) string
	MaskPiece(text string) string
}

// Capture is the two streams of a command, which share one budget.
type Capture struct {
	Stdout, Stderr Stream
	budget         int
}

// NewCapture returns a capture whose text will fit in budget bytes.
func NewCapture(budget int) *Capture {
	return &Capture{Stdout: NewStream(budget), Stderr: NewStream(budget), budget: budget}
}

// Text returns both streams, cleaned, masked, and together within the budget. Each may
// use half of it, and what the other leaves.
func (c *Capture) Text(secrets Masker) (stdout, stderr string, truncated bool) {
	return c.Cleaned(secrets).Within(c.budget)
}

// Cleaned is both streams of a command, cleaned and masked, and not yet cut.
type Cleaned struct{ stdout, stderr excerpt }

// Cleaned does the costly part of [Capture.Text], for a caller that tries several budgets.
func (c *Capture) Cleaned(secrets Masker) Cleaned {
	return Cleaned{stdout: c.Stdout.excerpt(secrets), stderr: c.Stderr.excerpt(secrets)}
}

// Within cuts the streams as [Capture.Text] does.
func (c Cleaned) Within(budget int) (stdout, stderr string, truncated bool) {
	stderr, errOmitted := c.stderr.fit(max(budget/2, budget-c.stdout.size()))
	stdout, outOmitted := c.stdout.fit(budget - len(stderr))
	return stdout, stderr, outOmitted+errOmitted > 0
}

// Stream keeps the start and the end of what is written to it, and drops the
// middle of a large output without cleaning it.
type Stream struct {
	keep  int
	head  []byte
	ring  []byte // the latest bytes past the head
	next  int    // where in a full ring the oldest byte is
	total int64
}

// NewStream returns a stream that keeps enough to fill budget bytes of text.
func NewStream(budget int) Stream { return Stream{keep: budget + slack} }

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) {
	written := len(p)
	s.total += int64(written)
	for _, part := range []*[]byte{&s.head, &s.ring} {
		n := min(len(p), s.keep-len(*part))
		if size := len(*part) + n; size > cap(*part) {
			// Doubling leaves less garbage than the small steps of append.
			*part = slices.Grow(*part, min(size, s.keep-len(*part)))
		}
		*part, p = append(*part, p[:n]...), p[n:]
	}
	for len(p) > 0 {
		n := copy(s.ring[s.next:], p)
		s.next, p = (s.next+n)%s.keep, p[n:]
	}
	return written, nil
}

// Size is how many bytes have been written.
func (s *Stream) Size() int64 { return s.total }

// Text returns the stream, cleaned and within budget, and how many bytes that leaves out.
func (s *Stream) Text(budget int, secrets Masker) (text string, omitted int64) {
	return s.excerpt(secrets).fit(budget)
}

// MaskedRaw is like [Stream.Raw], but masks the secrets that the ends of the
// stream or its gap divide.
func (s *Stream) MaskedRaw(secrets Masker) string {
	head, gap, tail := s.parts()
	if gap == "" {
		return secrets.MaskPiece(head + tail)
	}
	return secrets.MaskPiece(head) + gap + secrets.MaskPiece(tail)
}

// Raw returns what is kept as it was written, with a marker for what is not.
func (s *Stream) Raw() []byte {
	head, gap, tail := s.parts()
	return []byte(head + gap + tail)
}

func (s *Stream) parts() (head, gap, tail string) {
	if dropped := s.total - int64(len(s.head)+len(s.ring)); dropped > 0 {
		gap = marker(dropped)
	}
	return string(s.head), gap, string(s.ring[s.next:]) + string(s.ring[:s.next])
}

func (s *Stream) excerpt(secrets Masker) excerpt {
	if s.total <= 2*int64(s.keep) {
		return excerpt{head: secrets.Mask(Clean(append(s.head, s.ring...)))}
	}
	head := s.head[:Complete(s.head)]
	tail := slices.Concat(s.ring[s.next:], s.ring[:s.next])
	// Starting at a line also skips the rest of an escape sequence.
	start := bytes.IndexByte(tail[:lineReach], '\n') + 1
	if start == 0 {
		start = bytes.IndexByte(tail[:lineReach], '\r') + 1
	}
	for limit := start + utf8.UTFMax - 1; start < limit && !utf8.RuneStart(tail[start]); {
		start++
	}
	tail = tail[start:]
	return excerpt{
		head:    secrets.MaskPiece(Clean(head)),
		tail:    secrets.MaskPiece(Clean(tail)),
		dropped: s.total - int64(len(head)+len(tail)),
	}
}

// excerpt is a stream's clean text, from the middle of which some raw bytes may
// have been dropped. If none were, head is all of it.
type excerpt struct {
	head, tail string
	dropped    int64
}

// size is how much room it takes when no more is cut.
func (e excerpt) size() int {
	if e.dropped == 0 {
		return len(e.head)
	}
	return len(e.head) + len(marker(e.dropped)) + len(e.tail)
}

// fit cuts from the middle until the text, marker included, fits in room bytes.
func (e excerpt) fit(room int) (text string, omitted int64) {
	total := e.dropped + int64(len(e.head)+len(e.tail))
	head, tail := e.head, e.tail
	if e.dropped == 0 {
		if len(head) <= room {
			return head, 0
		}
		tail = head
	}
	if e.size() > room {
		if room < len(marker(total)) {
			head = prefix(head, room)
			return head, total - int64(len(head))
		}
		room -= len(marker(total))
		head = prefix(head, max(room/2, room-len(tail)))
		tail = suffix(tail, room-len(head))
	}
	omitted = total - int64(len(head)+len(tail))
	return head + marker(omitted) + tail, omitted
}

func marker(omitted int64) string { return fmt.Sprintf("\n[... %d bytes omitted ...]\n", omitted) }

// prefix returns at most n bytes from the start of text, ending with a line if
// that costs little, and otherwise with a character.
func prefix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	from := n - min(lineReach, n/4)
	if at := strings.LastIndexByte(text[from:n], '\n'); at >= 0 {
		return text[:from+at+1]
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n]
}

// suffix is like prefix, for the end of text.
func suffix(text string, n int) string {
	if len(text) <= n {
		return text
	}
	from := len(text) - n
	if at := strings.IndexByte(text[from-1:from-1+min(lineReach, n/4)], '\n'); at >= 0 {
		return text[from+at:]
	}
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return text[from:]
}
