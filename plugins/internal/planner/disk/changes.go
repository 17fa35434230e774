package disk

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/internal/fspath"
)

// Origin is how something comes to be at a path.
type Origin int

// The origins of a placement.
const (
	// Linked is a new symbolic link to the source.
	Linked Origin = iota
	// Copied is a copy or a move of the source that keeps its links.
	Copied
	// Unpacked is a folder that an archive fills with anything, links included.
	Unpacked
)

// placement is something that the command puts at a path, where the host, which
// resolves links before the command runs, cannot see it.
type placement struct {
	origin     Origin
	at, source string
}

// Create notes that the command writes path, so that later globs match it.
func (d *Disk) Create(path string) { d.created = append(d.created, filepath.Clean(path)) }

// Created reports whether the command writes path or something below it.
func (d *Disk) Created(path string) bool {
	path = filepath.Clean(path)
	return d.spend(len(d.created)/16) && slices.ContainsFunc(d.created, func(created string) bool { return fspath.Within(created, path) })
}

// Place notes that the command puts something at a path that may be or hold a link.
func (d *Disk) Place(origin Origin, at, source string) {
	placed := placement{origin, d.canonical(at), source}
	if d.spend(len(d.placements)/16) && !slices.Contains(d.placements, placed) {
		d.placements = append(d.placements, placed)
	}
}

// Placements counts what has been placed.
func (d *Disk) Placements() int { return len(d.placements) }

// HasLinks reports whether the command makes a symbolic link.
func (d *Disk) HasLinks() bool {
	return slices.ContainsFunc(d.placements, func(p placement) bool { return p.origin == Linked })
}

// Through tells what the placements mean for path: the targets of the new links
// that it is, and whether there is no other way in which it could lead
// elsewhere. Without follow, a final link is not followed.
func (d *Disk) Through(path string, follow bool) (targets []string, sure bool) {
	if len(d.placements) == 0 {
		return nil, true
	}
	follow = follow || os.IsPathSeparator(path[len(path)-1])
	at, rest := splitRoot(path)
	for i, name := range rest {
		if !d.spend(1 + len(d.placements)/16) {
			return nil, false
		}
		at = d.step(at, name)
		for _, placed := range d.placements {
			if placed.at != at {
				continue
			}
			below := rest[i+1:]
			switch {
			case len(below) == 0 && !follow:
			case placed.origin == Linked && len(below) == 0:
				targets = append(targets, placed.source)
			case placed.origin == Linked,
				placed.origin == Unpacked && (len(below) > 1 || len(below) == 1 && follow),
				placed.origin == Copied && d.crossesLink(placed.source, below, follow):
				return nil, false
			}
		}
	}
	return targets, true
}

// crossesLink reports whether names, taken from source, could pass through a link.
func (d *Disk) crossesLink(source string, names []string, follow bool) bool {
	if !follow {
		names = names[:len(names)-1]
	}
	for i := 0; ; i++ {
		at := d.canonical(source)
		if d.IsLink(source) || slices.ContainsFunc(d.placements, func(p placement) bool { return p.at == at }) {
			return true
		}
		if i == len(names) {
			return false
		}
		source = Join(source, names[i])
	}
}

// canonical spells path with the existing links before its last name resolved.
func (d *Disk) canonical(path string) string {
	at, rest := splitRoot(path)
	for _, name := range rest {
		at = d.step(at, name)
	}
	return at
}

func (d *Disk) step(at, name string) string {
	folder, known := d.folders[at]
	if !known {
		folder = at
		if d.IsLink(at) {
			if resolved, ok := d.Resolve(at); ok {
				folder = resolved
			}
		}
		if d.folders == nil {
			d.folders = map[string]string{}
		}
		d.folders[at] = folder
	}
	return filepath.Join(folder, name)
}

func splitRoot(path string) (root string, names []string) {
	volume := filepath.VolumeName(path)
	names = strings.FieldsFunc(path[len(volume):], func(r rune) bool { return r == '/' || r == filepath.Separator })
	return volume + string(filepath.Separator), slices.DeleteFunc(names, func(name string) bool { return name == "." })
}

// Touched reports whether the command writes path itself, or a folder above it.
func (d *Disk) Touched(path string) bool {
	return !d.spend(len(d.created)/16) || slices.ContainsFunc(d.created, func(created string) bool { return fspath.Within(path, created) })
}

// Overwritten is like [Disk.Touched], but also sees a write by way of a link.
func (d *Disk) Overwritten(path string) bool {
	file, ok := d.Target(path, false)
	return !ok || d.Touched(path) || slices.ContainsFunc(d.created, func(created string) bool {
		target, ok := d.Target(created, false)
		return !ok || fspath.Within(file, target)
	})
}
