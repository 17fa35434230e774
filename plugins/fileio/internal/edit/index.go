package edit

import (
	"slices"
	"strings"
)

// maxKeyBytes bounds the memory that the index takes for one edit.
const maxKeyBytes = 256

// index records the blocks in which each edit may match. It finds all edits in one
// pass with an Aho-Corasick automaton, which skips line ends, since an edit need
// not spell them as the text does. State 0 is the root.
type index struct {
	states []state
	edges  map[uint64]int32 // by edgeKey
	// found holds the blocks in which a key has ended, by the key's state. Some
	// may have lost their match since.
	found map[int32][]int
}

type state struct {
	// fallback is the state of the longest proper suffix, and match that of the
	// longest suffix that is a whole key, or 0.
	fallback, match int32
}

func edgeKey(from int32, b byte) uint64 { return uint64(from)<<8 | uint64(b) }

var dropLineEnds = strings.NewReplacer("\r", "", "\n", "")

// indexKey returns what the index looks for in place of an edit's old text.
func indexKey(e Edit) string {
	key := dropLineEnds.Replace(e.Old)
	return key[:min(len(key), maxKeyBytes)]
}

func newIndex(edits []Edit) *index {
	x := &index{states: []state{{}}, edges: map[uint64]int32{}, found: map[int32][]int{}}
	keys := make([]string, len(edits))
	for i, e := range edits {
		keys[i] = indexKey(e)
	}
	// The trie grows one level at a time, since a state's fallback is a shallower state.
	reached := make([]int32, len(keys))
	for depth := range maxKeyBytes {
		for i, key := range keys {
			if depth >= len(key) {
				continue
			}
			reached[i] = x.extend(reached[i], key[depth])
			if depth == len(key)-1 {
				x.states[reached[i]].match = reached[i]
			}
		}
	}
	return x
}

// extend returns the child of a state in the trie, and adds it if it is missing.
func (x *index) extend(parent int32, b byte) int32 {
	if child, ok := x.edges[edgeKey(parent, b)]; ok {
		return child
	}
	fallback := int32(0)
	if parent != 0 {
		fallback = x.step(x.states[parent].fallback, b)
	}
	child := int32(len(x.states))
	x.states = append(x.states, state{fallback: fallback, match: x.states[fallback].match})
	x.edges[edgeKey(parent, b)] = child
	return child
}

func (x *index) step(from int32, b byte) int32 {
	for {
		next, ok := x.edges[edgeKey(from, b)]
		if ok || from == 0 {
			return next
		}
		from = x.states[from].fallback
	}
}

// scan records the keys that end in a block, and returns the state after it.
func (x *index) scan(at int32, text string, block int) int32 {
	for _, b := range []byte(text) {
		if b == '\r' || b == '\n' {
			continue
		}
		at = x.step(at, b)
		for key := x.states[at].match; key != 0; key = x.states[x.states[key].fallback].match {
			if blocks := x.found[key]; len(blocks) == 0 || blocks[len(blocks)-1] != block {
				x.found[key] = append(blocks, block)
			}
		}
	}
	return at
}

// blocks returns, in order, the blocks in which an edit's key may end.
func (x *index) blocks(e Edit) []int {
	key := int32(0)
	for _, b := range []byte(indexKey(e)) {
		key = x.step(key, b)
	}
	slices.Sort(x.found[key])
	x.found[key] = slices.Compact(x.found[key])
	return x.found[key]
}
