// Package rewrite changes the content of a file so that nothing else about it is
// lost, and so that a reader or a crash sees the old content or the new.
package rewrite

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/errand/errand/plugins/internal/folder"
)

// MaxSize is the size of the largest file that is read whole.
const MaxSize = 64 << 20

// headSize is how much is read of a larger file.
const headSize = 1 << 20

// Strategy says what to do where a rename would lose something.
type Strategy string

// The strategies.
const (
	// Careful refuses with a [*LossError].
	Careful Strategy = ""
	// Replace renames anyway, and keeps what it can.
	Replace Strategy = "replace"
	// InPlace writes into the file itself, which a reader or a crash can see half done.
	InPlace Strategy = "in_place"
)

var (
	// ErrChanged means that another program changed the file during the rewrite.
	ErrChanged = errors.New("another program changed it at the same moment")
	// ErrNoFolder means that the folder, though open, takes no new file.
	ErrNoFolder = errors.New("its directory has just been removed, or takes no new files")
	// ErrReadOnly means that the file's mode lets nobody write to it.
	ErrReadOnly = errors.New("it is read-only")
	// ErrBusy means that the lock on the file's folder was not free in time.
	ErrBusy = errors.New("another process holds the lock on its folder")
	// ErrDamaged means that a write in place failed and could not be undone.
	// After any other error the file is as it was.
	ErrDamaged = errors.New("the write failed partway and could not be undone")
)

// LossError says why the file cannot be replaced by a rename without loss.
type LossError struct {
	Reason string
	// OnlyInPlace says that [Replace] would fail too.
	OnlyInPlace bool
}

func (e *LossError) Error() string { return e.Reason }

// Old is a file as it was found.
type Old struct {
	Exists bool
	// Data is the content, or only its start if Partial.
	Data []byte
	// Partial says that the file is larger than [MaxSize].
	Partial bool

	info folder.Info
}

// Fingerprint returns a text that differs whenever the content does. For a file
// that was read whole it is the SHA-256 in hex. For a larger one, the size, inode
// and times stand in for the rest.
func (o Old) Fingerprint() string {
	if !o.Exists {
		return "missing"
	}
	hash := sha256.New()
	hash.Write(o.Data)
	if o.Partial {
		fmt.Fprint(hash, o.info)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// Change is one rewrite of one file.
type Change struct {
	// Path is absolute, and holds no symbolic link.
	Path     string
	Strategy Strategy
	// LockDir holds the locks of folders that cannot be locked themselves, and
	// what [Sweep] needs.
	LockDir string
	// Content returns what the file should hold. It must have no side effects.
	Content func(Old) ([]byte, error)
}

// Apply makes the change, and any missing parent folders. From before the file
// is read until it is replaced, no other Apply in any process works on it.
func (c Change) Apply(ctx context.Context) error {
	path, name := folder.Split(c.Path)
	dir, err := folder.Open(path)
	undo := func() {}
	if errors.Is(err, fs.ErrNotExist) {
		// A change that needs an existing file should make no folders.
		if _, err := c.Content(Old{}); err != nil {
			return err
		}
		dir, undo, err = folder.Make(path)
	}
	if err != nil {
		return err
	}
	err = c.applyIn(ctx, dir, name)
	dir.Close()
	if err != nil {
		undo()
	}
	return err
}

func (c Change) applyIn(ctx context.Context, dir *folder.Folder, name string) error {
	unlock, err := lock(ctx, dir, c.LockDir)
	if err != nil {
		return err
	}
	defer unlock()

	old, err := load(dir, name)
	if err != nil {
		return err
	}
	data, err := c.Content(old)
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	defer note(c.LockDir, c.Path)()
	if !old.Exists {
		return create(ctx, dir, name, data)
	}
	// A rename needs no permission on the file, and root needs none at all.
	if old.info.Mode&0o222 == 0 {
		return ErrReadOnly
	}
	if err := dir.Writable(name); err != nil {
		return err
	}
	if c.Strategy == InPlace {
		return overwrite(dir, name, old, data)
	}
	return replace(ctx, dir, name, old, data, c.Strategy == Replace)
}

// Peek returns the file at a path as Apply would find it, without the lock.
func Peek(path string) (Old, error) { return read(folder.OpenFile(path)) }

func load(dir *folder.Folder, name string) (Old, error) {
	return read(dir.OpenFile(name, os.O_RDONLY))
}

func read(file *os.File, info folder.Info, err error) (Old, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return Old{}, nil
	} else if err != nil {
		return Old{}, err
	}
	defer file.Close()
	limit := int64(MaxSize + 1)
	if info.Size > MaxSize {
		limit = headSize
	}
	data := bytes.NewBuffer(make([]byte, 0, min(info.Size, limit)+bytes.MinRead))
	n, err := data.ReadFrom(io.LimitReader(file, limit))
	return Old{Exists: true, Data: data.Bytes(), Partial: max(n, info.Size) > MaxSize, info: info}, err
}

// verify fails if a program that takes no lock has changed the file since it was read.
func (o Old) verify(dir *folder.Folder, name string) error {
	file, _, err := dir.OpenFile(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	defer file.Close()
	// Time stamps are too coarse to show every write, so the content is compared too.
	if !startsWith(file, o.Data) {
		return ErrChanged
	}
	if now, err := dir.Lstat(name); err != nil || now != o.info {
		return ErrChanged
	}
	return nil
}

func startsWith(file io.Reader, data []byte) bool {
	buffer := make([]byte, min(len(data), 256<<10))
	for len(data) > 0 {
		chunk := buffer[:min(len(buffer), len(data))]
		if _, err := io.ReadFull(file, chunk); err != nil || !bytes.HasPrefix(data, chunk) {
			return false
		}
		data = data[len(chunk):]
	}
	return true
}
