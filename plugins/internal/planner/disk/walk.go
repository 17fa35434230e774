package disk

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// walkBudget is separate from the budget of look-ups, so that one large folder
// does not use up what the rest of the command needs.
const walkBudget = 30_000

// Walk visits what is below root, shallow entries first, by its path from root.
// It enters a folder if visit returns true, and reports whether it saw everything.
func (d *Disk) Walk(root string, visit func(rel string, entry fs.DirEntry) bool) bool {
	for queue := []string{"."}; len(queue) > 0; queue = queue[1:] {
		if d.walked > walkBudget {
			return false
		}
		entries, ok := list(Join(root, queue[0]), walkBudget-d.walked)
		d.walked += callCost + entryCost*len(entries)
		if !ok {
			return false
		}
		slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
		for _, entry := range entries {
			if rel := path.Join(queue[0], entry.Name()); visit(rel, entry) && entry.IsDir() {
				queue = append(queue, rel)
			}
		}
	}
	return true
}
