// Package watch tells which paths may have changed since it was last asked, so
// that a workspace need not be scanned again.
//
// An answer must hold every change made before the question. So on Linux this
// reads inotify's queue directly, where fsnotify would deliver events some time
// later and leave out writes through a memory map. Other systems have no watcher.
package watch

// Changes is an answer of [Watcher.Changes].
type Changes struct {
	// Paths may have changed, with everything below them.
	Paths map[string]bool
	// Lost says that anything may have.
	Lost bool
}
