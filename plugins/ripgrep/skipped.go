package ripgrep

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/ignore"
)

const (
	// maxSurveyed bounds the entries that are looked at, so that an empty search stays one pass.
	maxSurveyed = 200
	maxExamples = 3
)

// survey is what a walk of the top of the scope found that rg skips.
type survey struct {
	ignored, links []string
	complete       bool
}

// skippedNote says what a search that found nothing did not look at.
func (q *query) skippedNote(ctx context.Context, s *scope) (string, error) {
	if s.file != "" {
		return "", nil
	}
	found := q.survey(s)
	readable, err := s.readable(ctx, slices.Concat(found.ignored, found.links))
	if err != nil {
		return "", err
	}
	examples := func(files []string) string {
		var shown []string
		for _, file := range files {
			if readable[file] && len(shown) < maxExamples {
				shown = append(shown, printable(s.show(file)))
			}
		}
		return strings.Join(shown, ", ")
	}
	notes := q.glob.hints(s.shown)
	if names := examples(found.ignored); names != "" {
		notes = append(notes, "Skipped ignored files, such as "+names+"; set include_ignored to search them.")
	} else if !found.complete && !q.includeIgnored {
		notes = append(notes, "Any ignored files were skipped; include_ignored searches them.")
	}
	if names := examples(found.links); names != "" {
		notes = append(notes, "Skipped symbolic links, such as "+names+"; give one as path to search it.")
	} else if !found.complete {
		notes = append(notes, "Symbolic links are not followed.")
	}
	return strings.Join(notes, " "), nil
}

// survey walks the scope level by level.
func (q *query) survey(s *scope) survey {
	rules := ignore.Ripgrep(s.workspace)
	var found survey
	queue, seen := []string{""}, 0
	for i := 0; i < len(queue); i++ {
		dir := queue[i]
		for _, entry := range readSome(s.onDisk(dir), maxSurveyed-seen+1) {
			seen++
			file := filepath.Join(dir, entry.Name())
			switch {
			case slices.Contains(versionControl, entry.Name()):
			case !q.includeIgnored && rules.Ignores(s.onDisk(file), entry.IsDir()):
				if entry.IsDir() || q.glob.selects(file) {
					found.ignored = append(found.ignored, file)
				}
			case entry.Type()&fs.ModeSymlink != 0:
				found.links = append(found.links, file)
			case entry.IsDir():
				queue = append(queue, file)
			}
		}
		if seen > maxSurveyed {
			return found
		}
	}
	found.complete = true
	return found
}

// readSome returns up to limit entries of a folder. rg has reported one that cannot be read.
func readSome(path string, limit int) []fs.DirEntry {
	dir, err := folder.Open(path)
	if err != nil {
		return nil
	}
	defer dir.Close()
	self, err := dir.Self()
	if err != nil {
		return nil
	}
	defer self.Close()
	entries, _ := self.ReadDir(limit)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries
}
