package secret

import "slices"

// Stream masks text that arrives in chunks, which may divide a secret. It holds
// back the end of a chunk for as long as that could be the start of one.
type Stream struct {
	masker   *Masker
	held     []byte
	afterGap bool
}

// Stream returns a masker for one stream of output.
func (m *Masker) Stream() *Stream { return &Stream{masker: m} }

// Next takes a chunk, and returns the masked text that can be passed on. That
// may be the chunk itself.
func (s *Stream) Next(chunk []byte) []byte {
	if s.masker == nil {
		return chunk
	}
	text := chunk
	if len(s.held) > 0 {
		text = slices.Concat(s.held, chunk)
	}
	if s.afterGap && len(text) < s.masker.longest {
		s.held = slices.Clone(text) // all of it may be the rest of a secret
		return nil
	}
	matches := s.find(text)

	ready := len(text)
	for _, unfinished := range s.masker.cutAtEnd(text, 1) {
		ready = min(ready, unfinished.start)
	}
	// A whole secret that overlaps what is held back must wait with it.
	slices.SortFunc(matches, func(a, b match) int { return b.start - a.start })
	for _, m := range matches {
		if m.start < ready && m.end > ready {
			ready = m.start
		}
	}
	if len(text)-ready > maxHeld {
		return s.release(text, slices.Concat(matches, s.masker.cutAtEnd(text, minLength)))
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.end > ready })
	s.held = slices.Clone(text[ready:])
	s.afterGap = s.afterGap && ready == 0
	return replace(text[:ready], matches)
}

// maxHeld bounds what waits when secrets overlap one another without end.
const maxHeld = 64 << 10

// Gap says that some of the stream is missing here, and returns what was held back.
func (s *Stream) Gap() []byte {
	if s.masker == nil {
		return nil
	}
	return s.release(s.held, slices.Concat(s.find(s.held), s.masker.cutAtEnd(s.held, minLength)))
}

// End returns what was held back. A command may have been stopped in the
// middle of a secret, but it may also just end with a word that starts like
// one, so only a longer part is masked here.
func (s *Stream) End() []byte {
	if s.masker == nil {
		return nil
	}
	return s.release(s.held, slices.Concat(s.find(s.held), s.masker.cutAtEnd(s.held, 4*minLength)))
}

func (s *Stream) find(text []byte) []match {
	matches := s.masker.find(text)
	if s.afterGap {
		matches = append(matches, s.masker.cutAtStart(text)...)
	}
	return matches
}

func (s *Stream) release(text []byte, matches []match) []byte {
	s.held, s.afterGap = nil, true
	return replace(text, matches)
}
