package dotenv

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/filestamp"
)

const (
	// maxFolders bounds the search, which goes breadth first, for a workspace as
	// large as a home folder.
	maxFolders = 50_000
	// A workspace of up to fewFolders is searched for new files at every call. A
	// larger one then rests for restPerFolder each, about twenty times what looking
	// at a folder costs, so that a burst of calls is not slowed down.
	fewFolders    = 32
	restPerFolder = 40 * time.Microsecond
	// clockTick is longer than a tick of the clock that dates files. A file that
	// changed more recently may change again and keep its stamp.
	clockTick = 20 * time.Millisecond
)

// skipped are folders that tools fill, where nobody keeps settings.
var skipped = []string{".hg", ".svn", "node_modules", ".venv", "venv", "site-packages", "__pycache__", ".cache"}

// Index follows the dotenv files below a folder. It is not safe for concurrent use.
type Index struct {
	folders, files map[string]filestamp.Stamp
	nextSearch     time.Time
	// except is a folder that is not searched, or empty.
	except string
	// cache is nil unless the index is shared, and once it has been searched.
	cache *cache
}

// NewIndex returns an index of the files below root. It reads nothing yet.
func NewIndex(root string) *Index {
	return &Index{folders: map[string]filestamp.Stamp{root: {}}, files: map[string]filestamp.Stamp{}}
}

// Changed returns the files that are new, or may have changed, since it was last called.
func (x *Index) Changed() []string {
	if !time.Now().Before(x.nextSearch) {
		x.cache.loadFolders(x)
		listed := x.search()
		if !x.IsSmall() {
			x.nextSearch = time.Now().Add(time.Duration(len(x.folders)) * restPerFolder)
			x.cache.update(x, listed)
		}
		x.cache = nil // saving costs as much as searching, which a long session need not repeat
	}
	var changed []string
	for path, known := range x.files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			continue // reading a pipe would block
		}
		if filestamp.Of(info) != known {
			x.files[path] = settledStamp(info)
			changed = append(changed, path)
		}
	}
	return changed
}

// follow adds a file that a search would not find, and reports whether it is new.
func (x *Index) follow(path string) bool { return addNew(x.files, path) }

// IsSmall reports whether there are so few folders that searching them takes next to no time.
func (x *Index) IsSmall() bool { return len(x.folders) <= fewFolders }

// search lists each folder that is new, or whose entries have changed, and
// reports whether there was one.
func (x *Index) search() (listed bool) {
	queue := slices.Collect(maps.Keys(x.folders))
	for len(queue) > 0 {
		folder := queue[0]
		queue = queue[1:]
		info, err := os.Lstat(folder)
		if err != nil || !info.IsDir() {
			delete(x.folders, folder)
			continue
		}
		if filestamp.Of(info) != x.folders[folder] {
			x.folders[folder] = settledStamp(info)
			queue = append(queue, x.list(folder)...)
			listed = true
		}
	}
	return listed
}

// list notes the dotenv files and git's settings in a folder, and returns its new subfolders.
func (x *Index) list(folder string) (added []string) {
	entries, _ := os.ReadDir(folder) // what errand cannot list, its commands cannot either
	for _, entry := range entries {
		switch {
		case entry.IsDir() && entry.Name() == ".git":
			addNew(x.files, filepath.Join(folder, ".git", "config"))
		case entry.IsDir() && !slices.Contains(skipped, entry.Name()) && len(x.folders) < maxFolders:
			path := filepath.Join(folder, entry.Name())
			if path != x.except && addNew(x.folders, path) {
				added = append(added, path)
			}
		case !entry.IsDir() && isDotenv(entry.Name()):
			addNew(x.files, filepath.Join(folder, entry.Name()))
		}
	}
	return added
}

func addNew(stamps map[string]filestamp.Stamp, path string) bool {
	_, known := stamps[path]
	if !known {
		stamps[path] = filestamp.Stamp{}
	}
	return !known
}

// settledStamp returns the zero stamp, which matches no file, for one that has
// only just changed.
func settledStamp(info fs.FileInfo) filestamp.Stamp {
	stamp := filestamp.Of(info)
	if time.Since(time.Unix(0, stamp.Changed)).Abs() < clockTick {
		return filestamp.Stamp{}
	}
	return stamp
}

func isDotenv(name string) bool {
	name = strings.ToLower(name)
	return strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || name == ".flaskenv" || strings.HasPrefix(name, ".dev.vars")
}
