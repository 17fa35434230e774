// Package fspath compares file paths, and tells which file a path will mean to
// another process.
//
// Unlike filepath.EvalSymlinks, [Resolve] takes paths that do not exist yet,
// follows dangling links, and reports the names that the file had on the way.
package fspath

import "errors"

// Path is where a path leads.
type Path struct {
	// Target is clean and absolute, and holds no link that would be followed.
	Target string
	// Hops are the links that were followed, in order.
	Hops []Hop
	// Dir says that Target is an existing folder.
	Dir bool
	// Shared says that Target is a file with more than one hard link.
	Shared bool
	// Opaque says that Target is a link that leads elsewhere in each process,
	// such as /proc/self/fd/3.
	Opaque bool
}

// Hop is one link that was followed.
type Hop struct {
	// Link is where the link is.
	Link string
	// Name is what the whole path was called at that point.
	Name string
}

// ErrLoop is the error for links that lead to no file.
var ErrLoop = errors.New("its symbolic links form a loop")

var errNotAbsolute = errors.New("it is not an absolute path")
