//go:build !linux

package watch

import "io/fs"

// Watcher always answers that anything may have changed.
type Watcher struct{}

// New returns a watcher.
func New() *Watcher { return &Watcher{} }

// Add does nothing.
func (*Watcher) Add(string) {}

// NoteFile does nothing.
func (*Watcher) NoteFile(string, fs.FileInfo) (newLink bool) { return false }

// Changes answers that anything may have changed.
func (*Watcher) Changes() Changes { return Changes{Lost: true} }

// Close does nothing.
func (*Watcher) Close() {}
