// Package filestamp tells whether a file has changed, without reading it.
package filestamp

import "io/fs"

// Stamp is comparable, and differs once its file has been written or replaced
// in a later tick of the file system's clock.
type Stamp struct {
	Size  int64
	Inode uint64
	// Modified and Changed are in Unix nanoseconds. `cp -p` can set only the first
	// back. Where the system tells no more, they are equal and Inode is zero.
	Modified, Changed int64
}

// Of returns the stamp of a file that the os package has described.
func Of(info fs.FileInfo) Stamp {
	inode, changed := unforgeable(info)
	return Stamp{Size: info.Size(), Inode: inode, Modified: info.ModTime().UnixNano(), Changed: changed}
}
