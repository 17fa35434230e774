package edit

import (
	"strings"
)

const (
	// minIndexedEdits is about the number of edits from which building an index
	// costs less than scanning the whole text for each.
	minIndexedEdits = 16
	blockSize       = 512
)

// document is a text under a list of edits. For a long list it is held in blocks,
// with an index of where each edit may match, so that an edit costs time in
// proportion to its matches and not to the text.
type document struct {
	blocks []string
	size   int
	ends   Endings

	index  *index  // nil for a short list, whose text is one block
	states []int32 // the state of the index's automaton at the start of each block
}

// region is the text of blocks[from:to].
type region struct {
	from, to int
	text     string
}

func newDocument(text string, edits []Edit) *document {
	d := &document{blocks: []string{text}, size: len(text), ends: CountEndings(text)}
	if len(edits) >= minIndexedEdits {
		// A small text gets blocks to grow into.
		size := len(text)
		for _, e := range edits {
			size += len(e.New)
		}
		d.blocks = make([]string, size/blockSize+1)
		d.states = make([]int32, len(d.blocks)+1)
		d.index = newIndex(edits)
		d.distribute(0, len(d.blocks), text)
	}
	return d
}

func (d *document) String() string { return strings.Join(d.blocks, "") }

// regions returns, in order, disjoint parts of the text that hold all the matches
// of an edit. No match touches a cut, so no cut can split a match's CRLF.
func (d *document) regions(e Edit) []region {
	if d.index == nil || indexKey(e) == "" {
		return []region{{0, len(d.blocks), d.String()}}
	}
	margin := 2*len(e.Old) + 1 // each LF may match a CRLF
	var regions []region
	for _, block := range d.index.blocks(e) {
		from, to := block, block+1
		for size := 0; size < margin && from > 0; size += len(d.blocks[from]) {
			from--
		}
		for size := 0; size < margin && to < len(d.blocks); to++ {
			size += len(d.blocks[to])
		}
		if last := len(regions) - 1; last >= 0 && from <= regions[last].to {
			regions[last].to = to
		} else {
			regions = append(regions, region{from: from, to: to})
		}
	}
	for i, r := range regions {
		regions[i].text = strings.Join(d.blocks[r.from:r.to], "")
	}
	return regions
}

// set replaces the text of a region. Other regions stay valid.
func (d *document) set(r region, text string) {
	if text == r.text {
		return
	}
	d.size += len(text) - len(r.text)
	d.ends.update(r.text, text)
	if d.index == nil {
		d.blocks[0] = text
		return
	}
	d.distribute(r.from, r.to, text)
}

// distribute spreads a text evenly over blocks[from:to], and indexes it.
func (d *document) distribute(from, to int, text string) {
	for i := from; i < to; i++ {
		size := len(text) / (to - i)
		d.blocks[i], text = text[:size], text[size:]
	}
	// A new match may end in a later block, so the scan goes on until it rejoins the old one.
	for i := from; i < len(d.blocks); i++ {
		state := d.index.scan(d.states[i], d.blocks[i], i)
		if i >= to-1 && state == d.states[i+1] {
			break
		}
		d.states[i+1] = state
	}
}
