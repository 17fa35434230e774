// Package namespace gives a session user, mount and network namespaces, which
// the commands of all its plugins share.
//
// A Go process cannot join a user namespace, since it has threads. So the host
// starts a holder: its own binary under another name, inside new namespaces. The
// holder does in there what others ask of it over a socket. For the host it
// mounts covers over files and opens sockets, and for a plugin it starts
// supervisors and opens terminals. It ends when the host closes it or dies, and
// then stops the supervisors and removes the session's temporary folder.
//
// Only Linux has namespaces. Elsewhere every function fails.
package namespace

// Options say what a holder provides.
type Options struct {
	// TempDir, unless empty, is created at the start and removed at the end.
	TempDir string
	// Mounts asks for user and mount namespaces, with pseudo-terminals of their
	// own. Without it the holder only looks after TempDir.
	Mounts bool
	// Network adds a network namespace, which has only a loopback interface.
	Network bool
	// SharedMemory adds a /dev/shm of the session's own.
	SharedMemory bool
	// CoverDir, unless empty, is where root keeps the folders that it mounts over hidden ones.
	CoverDir string
}

// Cover is a mount that guards one path.
type Cover struct {
	// Path is absolute, and only its last name may be a symbolic link.
	Path string
	Kind CoverKind
	// Content is for [Replace].
	Content string
}

// CoverKind says what a [Cover] does. Each also keeps its path from being
// renamed or removed.
type CoverKind int

// The kinds of cover, from the weakest to the strictest.
const (
	// Pin does nothing more. It is for the folders above another cover, which
	// would otherwise take it along under a new name.
	Pin CoverKind = iota
	// ReadOnly keeps a file, or a folder and all below it, from being changed.
	ReadOnly
	// Replace shows Content, read-only, in place of a file's own.
	Replace
	// Hide makes a file or a folder impossible to open.
	Hide
	// HideContents is Hide, but a folder can be listed, and is empty. Programs that
	// walk a source tree then do not fail on it.
	HideContents
)
