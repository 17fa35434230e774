package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Edit sets a value, or adds an element to a list.
type Edit struct {
	Path  Path `json:"path"`
	Value any  `json:"value"`
	// Add says that Path is a list, which gets Value as an element.
	Add bool `json:"add,omitempty"`
	// Marker is text that only errand would write. A value that holds it is taken
	// for an earlier form of this edit, even if no journal tells of it.
	Marker string `json:"marker,omitempty"`
	// Previous is, in a journal, the value that the edit replaced.
	Previous any `json:"previous,omitempty"`
	// Guessed says, in a journal, that the user may have written the value instead.
	Guessed bool `json:"guessed,omitempty"`
}

func (e Edit) String() string {
	if e.Add {
		return fmt.Sprintf("%s in %s", encode(e.Value), e.Path)
	}
	return fmt.Sprintf("%s = %s", e.Path, encode(e.Value))
}

// Journal is what it takes to put a document back as it was.
type Journal struct {
	Edits []Edit `json:"edits"`
	// Made lists the tables and lists that were made for the edits, outer ones first.
	Made []Path `json:"made,omitempty"`
}

// GuessJournal returns a journal of those edits that the document has, for when the real one is lost.
func (d *Document) GuessJournal(edits []Edit) (journal Journal) {
	for _, e := range edits {
		if !d.Has(e) && !d.HasMarkerOf(e) {
			continue
		}
		e.Guessed = e.Marker == ""
		journal.Edits = append(journal.Edits, e)
		journal.Made = append(journal.Made, e.containers()...)
	}
	return journal
}

// containers returns the tables, and the list, that hold the edit's value.
func (e Edit) containers() (paths []Path) {
	for n := 1; n < len(e.Path); n++ {
		paths = append(paths, e.Path[:n])
	}
	if e.Add {
		paths = append(paths, e.Path)
	}
	return paths
}

func (e Edit) same(other Edit) bool {
	return slices.Equal(e.Path, other.Path) && e.Add == other.Add && Equal(e.Value, other.Value)
}

// isFormOf reports whether two edits make the same marked entry, whatever their values.
func (e Edit) isFormOf(other Edit) bool {
	return e.Marker != "" && e.Marker == other.Marker && slices.Equal(e.Path, other.Path)
}

// Marks reports whether a value holds the edit's marker.
func (e Edit) Marks(value any) bool {
	return e.Marker != "" && strings.Contains(encode(value), e.Marker)
}

// Has reports whether the document is as the edit would leave it.
func (d *Document) Has(e Edit) bool {
	if e.Add {
		return slices.ContainsFunc(d.List(e.Path...), func(element any) bool { return Equal(element, e.Value) })
	}
	return Equal(d.Get(e.Path...), d.valueAfter(e))
}

// valueAfter returns what an edit that sets a value leaves at its path. An
// earlier form of it keeps the keys that the user has added.
func (d *Document) valueAfter(e Edit) any {
	if !d.HasMarkerOf(e) {
		return e.Value
	}
	return overlay(d.Get(e.Path...), e.Value)
}

// overlay merges two tables at every depth. Any other value of top replaces that of base.
func overlay(base, top any) any {
	baseTable, baseIsTable := base.(map[string]any)
	topTable, topIsTable := top.(map[string]any)
	if !baseIsTable || !topIsTable {
		return top
	}
	merged := maps.Clone(baseTable)
	for key, value := range topTable {
		merged[key] = overlay(baseTable[key], value)
	}
	return merged
}

// HasMarkerOf reports whether the document has the edit, or an earlier form of it, by its marker.
func (d *Document) HasMarkerOf(e Edit) bool { return e.Marks(d.Get(e.Path...)) }

// Index returns the place that an added element has, or will have, in its list.
func (d *Document) Index(e Edit) int {
	list := d.List(e.Path...)
	index := slices.IndexFunc(list, func(element any) bool { return Equal(element, e.Value) })
	if index >= 0 {
		return index
	}
	return len(slices.DeleteFunc(slices.Clone(list), e.Marks))
}

// Apply makes the wanted edits and takes back the journal's other ones. It
// returns the new journal. With none wanted, it restores the document.
func (d *Document) Apply(wanted []Edit, old Journal) (Journal, error) {
	journal := Journal{Made: slices.Clone(old.Made)}
	wanted = slices.Clone(wanted)
	for _, e := range old.Edits {
		newForm := slices.IndexFunc(wanted, e.isFormOf)
		switch {
		case slices.ContainsFunc(wanted, e.same):
			journal.Edits = append(journal.Edits, e)
		case newForm >= 0:
			wanted[newForm].Previous = e.Previous // applying that replaces the old form
		default:
			if err := d.revert(e); err != nil {
				return Journal{}, err
			}
		}
	}
	for _, e := range wanted {
		if err := d.apply(e, &journal); err != nil {
			return Journal{}, err
		}
	}
	for _, path := range slices.Backward(journal.Made) {
		text := encode(d.Get(path...))
		if text != "{}" && text != "[]" {
			continue
		}
		if err := d.Remove(path); err != nil {
			return Journal{}, err
		}
	}
	journal.Made = slices.DeleteFunc(journal.Made, func(path Path) bool { return d.Get(path...) == nil })
	return journal, nil
}

func (d *Document) apply(e Edit, journal *Journal) error {
	if d.Has(e) && e.Marker == "" {
		return nil // if the journal lacks it, it is the user's own and stays so
	}
	if !e.Add && !e.Marks(d.Get(e.Path...)) {
		e.Previous = d.Get(e.Path...)
	}
	if !slices.ContainsFunc(journal.Edits, e.same) {
		journal.Edits = append(journal.Edits, e)
	}
	if d.Has(e) {
		return nil
	}
	for _, path := range e.containers() {
		value := d.Get(path...)
		_, isTable := value.(map[string]any)
		_, isList := value.([]any)
		wantList := len(path) == len(e.Path)
		switch {
		case value == nil:
			journal.Made = append(journal.Made, path)
		case wantList && !isList:
			return fmt.Errorf("%s is not a list", path)
		case !wantList && !isTable:
			return fmt.Errorf("%s is not a table of settings", path)
		}
	}
	if !e.Add {
		return d.Set(e.Path, d.valueAfter(e))
	}
	if err := d.revert(e); err != nil {
		return err
	}
	return d.reload(d.syntax.add(e.Path, e.Value))
}

// revert leaves alone a value that the user has changed since, unless it bears the marker.
func (d *Document) revert(e Edit) error {
	isOurs := func(value any) bool { return Equal(value, e.Value) || e.Marks(value) }
	switch {
	case e.Add:
		for index, element := range slices.Backward(d.List(e.Path...)) {
			if !isOurs(element) {
				continue
			}
			if err := d.reload(d.syntax.removeElement(e.Path, index)); err != nil {
				return err
			}
		}
		return nil
	case !isOurs(d.Get(e.Path...)):
		return nil
	case e.Previous != nil:
		return d.Set(e.Path, e.Previous)
	}
	return d.Remove(e.Path)
}
