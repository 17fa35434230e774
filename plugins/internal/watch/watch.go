// Package watch tells which paths may have changed since it was last asked, so
// that a workspace need not be scanned again.
//
// An answer holds the changes made before the question, with two exceptions that
// come from inotify(7). A write through a memory map raises no event, and shows
// only once the file is unmapped and closed. A write through a hard link in a
// folder that is not watched shows only if [Watcher.NoteFile] has seen the file
// since the link was made.
//
// Systems other than Linux have no watcher.
package watch

// Changes is an answer of [Watcher.Changes].
type Changes struct {
	// Paths may have changed, with everything below them.
	Paths map[string]bool
	// Lost says that anything may have.
	Lost bool
}
