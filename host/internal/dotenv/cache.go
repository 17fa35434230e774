package dotenv

import (
	"bytes"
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

// cacheLife is how long the index of a workspace is kept once it no longer changes.
const cacheLife = 30 * 24 * time.Hour

// cached is an index on disk. It holds names and no content.
type cached struct {
	Folders map[string]filestamp.Stamp
	Files   []string
}

// NewCachedIndex is [NewIndex] for an index that hosts share through a folder. A
// host that lives for one call then only checks that no folder has changed, and
// need not list them all.
func NewCachedIndex(root, cacheDir string) *Index {
	x := NewIndex(root)
	x.cacheFile = filepath.Join(cacheDir, fmt.Sprintf("%.16x", sha256.Sum256([]byte(root))))
	content, _ := os.ReadFile(x.cacheFile) // without it, all is listed
	var stored cached
	if gob.NewDecoder(bytes.NewReader(content)).Decode(&stored) != nil {
		return x
	}
	maps.Copy(x.folders, stored.Folders)
	for _, path := range stored.Files {
		x.files[path] = filestamp.Stamp{}
	}
	return x
}

// save writes the index to its cache, if it has one and is large enough to gain by it.
func (x *Index) save() error {
	if x.cacheFile == "" || len(x.folders) <= fewFolders {
		return nil
	}
	dir := filepath.Dir(x.cacheFile)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	removeOldCaches(dir)
	temp, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	err = gob.NewEncoder(temp).Encode(cached{Folders: x.folders, Files: slices.Collect(maps.Keys(x.files))})
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), x.cacheFile)
}

func removeOldCaches(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > cacheLife {
			_ = os.Remove(filepath.Join(dir, entry.Name())) // or another host has
		}
	}
}
