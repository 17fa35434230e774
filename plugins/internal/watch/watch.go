// Package watch tells which paths may have changed since it was last asked, so
// that a workspace need not be scanned again.
//
// An answer holds every change made before the question, writes through a memory
// map included. Systems other than Linux have no watcher.
package watch

// Changes is an answer of [Watcher.Changes].
type Changes struct {
	// Paths may have changed, with everything below them.
	Paths map[string]bool
	// Lost says that anything may have.
	Lost bool
}
