package dotenv

import (
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/errand/errand/internal/filestamp"
)

// cacheLife is how long the index of a workspace is kept after its last use.
const cacheLife = 30 * 24 * time.Hour

// cache is an index on disk, with names and no content: the list of files, and
// then the folders with their stamps. Its time of modification is that of the next search.
type cache struct{ path string }

// NewCachedIndex is [NewIndex] for an index that hosts share through a folder. A
// host that lives for one call then goes on where the last one stopped, and need
// not list every folder. Except is a folder below root to leave out, or empty.
func NewCachedIndex(root, except, cacheDir string) *Index {
	x := NewIndex(root)
	x.except = except
	x.cache = &cache{path: filepath.Join(cacheDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(root+"\x00"+except))))}
	info, err := os.Stat(x.cache.path)
	if err != nil {
		return x
	}
	// A time further ahead than the longest rest means that the clock was set back.
	credible := time.Until(info.ModTime()) <= maxFolders*restPerFolder
	var files []string
	if credible && x.cache.decode(&files) == nil {
		x.addFiles(files)
		x.nextSearch = info.ModTime()
	}
	return x
}

func (x *Index) addFiles(paths []string) {
	for _, path := range paths {
		addNew(x.files, path)
	}
}

func (c *cache) decode(values ...any) error {
	file, err := os.Open(c.path)
	if err != nil {
		return err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	for _, value := range values {
		if err := decoder.Decode(value); err != nil {
			return err
		}
	}
	return nil
}

// loadFolders reads the files again too, since another host may have replaced the cache.
func (c *cache) loadFolders(x *Index) {
	var files []string
	var folders map[string]filestamp.Stamp
	if c != nil && c.decode(&files, &folders) == nil && len(folders) > 0 {
		x.addFiles(files)
		x.folders = folders
	}
}

// update notes a search. If that fails, the next host only has more to do.
func (c *cache) update(x *Index, changed bool) {
	if c == nil || changed && c.save(x) != nil {
		return
	}
	_ = os.Chtimes(c.path, time.Time{}, x.nextSearch)
}

func (c *cache) save(x *Index) error {
	dir := filepath.Dir(c.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeOldCaches(dir)
	temp, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	encoder := gob.NewEncoder(temp)
	err = errors.Join(encoder.Encode(slices.Collect(maps.Keys(x.files))), encoder.Encode(x.folders), temp.Close())
	if err != nil {
		return err
	}
	return os.Rename(temp.Name(), c.path)
}

func removeOldCaches(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // or another host has
		}
	}
}
