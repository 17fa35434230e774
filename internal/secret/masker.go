package secret

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/errand/errand/internal/plainjson"
)

// Masker replaces secrets in text. It is never changed, so it is safe for
// concurrent use. The nil Masker has no secrets.
type Masker struct {
	secrets []Secret
	needles []needle
	longest int // the length of the longest needle

	// Searching for each needle in turn would slow a flood of output in proportion
	// to their number. Instead the text is sampled, four bytes at every stride,
	// where the stride is short enough that a sample falls inside each needle.
	stride  int
	samples map[uint32][]sample
	// mayMatch spares most lookups in samples. Its index is a sample's hash.
	mayMatch []bool
}

// needle is one form in which a secret may stand in text.
type needle struct {
	name string
	text []byte
}

// sample is the place of four bytes in a needle.
type sample struct {
	needle *needle
	offset int
}

const (
	sampleSize = 4
	hashBits   = 14
)

func hash(sample uint32) uint32 { return sample * 2654435761 >> (32 - hashBits) }

// NewMasker returns a masker of the secrets, or nil if there are none. Of two
// that have the same value, the first gives its name.
func NewMasker(secrets []Secret) *Masker {
	m := &Masker{secrets: secrets, samples: map[uint32][]sample{}}
	seen := map[string]bool{}
	for _, secret := range secrets {
		for _, form := range forms(secret.Value) {
			if len(form) >= minLength && !seen[form] {
				seen[form] = true
				m.longest = max(m.longest, len(form))
				m.needles = append(m.needles, needle{secret.Name, []byte(form)})
			}
		}
	}
	if len(m.needles) == 0 {
		return nil
	}
	shortest := slices.MinFunc(m.needles, func(a, b needle) int { return len(a.text) - len(b.text) })
	m.stride = len(shortest.text) - sampleSize + 1
	m.mayMatch = make([]bool, 1<<hashBits)
	for i := range m.needles {
		for offset := range m.stride {
			key := binary.LittleEndian.Uint32(m.needles[i].text[offset:])
			m.samples[key] = append(m.samples[key], sample{&m.needles[i], offset})
			m.mayMatch[hash(key)] = true
		}
	}
	return m
}

// forms returns the ways in which ordinary programs print a value: as it is, as
// JSON, and line by line, since diffs and terminals change what is between lines.
func forms(value string) []string {
	quoted := quote(value)
	all := []string{value, string(quoted[1 : len(quoted)-1])}
	if !strings.Contains(value, "\n") {
		return all
	}
	const shortestLine = 16
	for line := range strings.Lines(value) {
		line = strings.TrimSpace(line)
		isArmor := strings.HasPrefix(line, "-----") // the first and last line of every PEM key
		if len(line) >= shortestLine && !isArmor {
			all = append(all, line)
		}
	}
	return all
}

// Secrets returns what the masker was made from. The caller must not change it.
func (m *Masker) Secrets() []Secret {
	if m == nil {
		return nil
	}
	return m.secrets
}

// match is where a secret, or a part of it, stands in a text.
type match struct {
	start, end int
	name       string
}

func (m *Masker) find(text []byte) []match {
	var matches []match
	for at := 0; at+sampleSize <= len(text); at += m.stride {
		key := binary.LittleEndian.Uint32(text[at:])
		if !m.mayMatch[hash(key)] {
			continue
		}
		for _, s := range m.samples[key] {
			start := at - s.offset
			if start >= 0 && bytes.HasPrefix(text[start:], s.needle.text) {
				matches = append(matches, match{start, start + len(s.needle.text), s.needle.name})
			}
		}
	}
	return matches
}

// replace puts a marker in place of each match that is not inside another. It
// returns text itself if there is none.
func replace(text []byte, matches []match) []byte {
	if len(matches) == 0 {
		return text
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	var out []byte
	done := 0
	for _, m := range matches {
		if m.end <= done {
			continue
		}
		out = append(out, text[done:max(done, m.start)]...)
		out = append(out, Marker(m.name)...)
		done = m.end
	}
	return append(out, text[done:]...)
}

// Mask replaces every secret in text.
func (m *Masker) Mask(text string) string {
	if m == nil {
		return text
	}
	data := []byte(text)
	matches := m.find(data)
	if len(matches) == 0 {
		return text
	}
	return string(replace(data, matches))
}

// MaskPiece is like [Masker.Mask], for text that was cut out of a longer one. It
// also replaces the part of a secret that a cut may have left at either end.
func (m *Masker) MaskPiece(text string) string {
	if m == nil {
		return text
	}
	data := []byte(text)
	return string(replace(data, slices.Concat(m.find(data), m.cutAtStart(data), m.cutAtEnd(data, minLength))))
}

// cutAtStart finds the secrets whose later part begins text.
func (m *Masker) cutAtStart(text []byte) []match {
	var matches []match
	for _, n := range m.needles {
		for from := 1; from < len(n.text); from++ {
			size := min(len(n.text)-from, len(text))
			if size >= minLength && bytes.Equal(text[:size], n.text[from:from+size]) {
				matches = append(matches, match{0, size, n.name})
				break
			}
		}
	}
	return matches
}

// cutAtEnd finds the secrets whose start, of at least shortest bytes, ends text.
func (m *Masker) cutAtEnd(text []byte, shortest int) []match {
	var matches []match
	for _, n := range m.needles {
		for size := min(len(n.text)-1, len(text)); size >= shortest; size-- {
			start := len(text) - size
			if text[start] == n.text[0] && bytes.HasPrefix(n.text, text[start:]) {
				matches = append(matches, match{start, len(text), n.name})
				break
			}
		}
	}
	return matches
}

// MaskJSON replaces every secret in the strings of a JSON text, however they
// are escaped. A text with a malformed string is masked as plain text.
func (m *Masker) MaskJSON(doc []byte) []byte {
	if m == nil {
		return doc
	}
	var out []byte
	done := 0
	for start, end := range stringLiterals(doc) {
		var text string
		if json.Unmarshal(doc[start:end], &text) != nil {
			return replace(doc, m.find(doc))
		}
		masked := m.Mask(text)
		if masked != text {
			out = append(out, doc[done:start]...)
			out = append(out, quote(masked)...)
			done = end
		}
	}
	if out == nil {
		return doc
	}
	return append(out, doc[done:]...)
}

// stringLiterals yields the bounds of each string in a JSON text, quotes included.
func stringLiterals(doc []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for start := 0; start < len(doc); start++ {
			if doc[start] != '"' {
				continue
			}
			last := start + 1
			for last < len(doc) && doc[last] != '"' {
				if doc[last] == '\\' {
					last++
				}
				last++
			}
			if !yield(start, min(last+1, len(doc))) {
				return
			}
			start = last
		}
	}
}

func quote(text string) []byte {
	quoted, _ := plainjson.Marshal(text) // a string always encodes
	return quoted
}

// NamesIn returns the name of each secret whose value stands in text.
func (m *Masker) NamesIn(text []byte) []string {
	if m == nil {
		return nil
	}
	var names []string
	for _, found := range m.find(text) {
		if !slices.Contains(names, found.name) {
			names = append(names, found.name)
		}
	}
	return names
}
