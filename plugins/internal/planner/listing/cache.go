package listing

import (
	"cmp"
	"slices"
	"sync"
)

const (
	maxCacheEntries = 8
	// minCachedFiles leaves out the listings that are made about as fast as they are checked.
	minCachedFiles = 500
)

// Cache keeps rg's listings for as long as no folder and no ignore file behind
// them changes. In Go's source tree, listing the files adds 40% to a search.
//
// The zero Cache is ready for use, and it is safe for concurrent use.
type Cache struct {
	// threshold replaces minCachedFiles if it is set.
	threshold int
	// filling is held while an entry is made in the background.
	filling sync.Mutex

	mu sync.Mutex
	// entries has the newest first.
	entries []cacheEntry
}

type cacheEntry struct {
	key   string
	files []string
	// stamps is nil in an entry that only records a miss.
	stamps []stamp
}

func (c *Cache) minFiles() int { return cmp.Or(c.threshold, minCachedFiles) }

func (c *Cache) get(key string) ([]string, bool) {
	c.mu.Lock()
	entries := c.entries
	c.mu.Unlock()
	for _, entry := range entries {
		if entry.key == key {
			return entry.files, entry.stamps != nil && !slices.ContainsFunc(entry.stamps, stamp.outdated)
		}
	}
	return nil, false
}

// noteMiss records that key was needed, and reports whether it was needed before.
func (c *Cache) noteMiss(key string) bool {
	c.mu.Lock()
	known := slices.ContainsFunc(c.entries, func(entry cacheEntry) bool { return entry.key == key })
	c.mu.Unlock()
	c.put(cacheEntry{key: key})
	return known
}

// fill makes the entry for key in the background, unless one is being made.
func (c *Cache) fill(key string, list func() ([]string, *snapshot)) {
	if !c.filling.TryLock() {
		return
	}
	go func() {
		defer c.filling.Unlock()
		files, s := list()
		if !s.unreliable {
			c.put(cacheEntry{key: key, files: files, stamps: s.stamps})
		}
	}()
}

// put replaces the slice of entries, which get reads without the lock.
func (c *Cache) put(newest cacheEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := []cacheEntry{newest}
	for _, entry := range c.entries {
		if entry.key != newest.key && len(entries) < maxCacheEntries {
			entries = append(entries, entry)
		}
	}
	c.entries = entries
}
