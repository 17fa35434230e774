package rewrite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/errand/errand/plugins/internal/folder"
)

var errOpenForWriting = &LossError{Reason: "another program has it open for writing, and what that writes later would be lost"}

// create makes a file that appears whole, unless its name has been taken meanwhile.
func create(ctx context.Context, dir *folder.Folder, name string, data []byte) error {
	// The system applies the umask, or the folder's default ACL.
	t, err := newTemporary(dir, name, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoFolder
	} else if err != nil {
		return err
	}
	defer t.discard()
	if _, err := t.file.Write(data); err != nil {
		return err
	}
	if err := t.sync(ctx); err != nil {
		return err
	}
	if err := t.createTarget(); errors.Is(err, fs.ErrExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	dir.Sync()
	return nil
}

// replace renames a sibling over the file. With acceptLoss, it accepts what that loses.
func replace(ctx context.Context, dir *folder.Folder, name string, old Old, data []byte, acceptLoss bool) error {
	if old.info.Links > 1 && !acceptLoss {
		return &LossError{Reason: fmt.Sprintf("it has %d hard links, and the others would keep the old content", old.info.Links)}
	}
	t, err := newTemporary(dir, name, 0o600)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return &LossError{Reason: "its folder is not writable", OnlyInPlace: true}
	} else if err != nil {
		return err
	}
	defer t.discard()
	if _, err := t.file.Write(data); err != nil {
		return err
	}
	// This comes after the write, which would clear setuid bits and capabilities.
	if err := inherit(dir, name, t.file, acceptLoss); err != nil {
		return err
	}
	if err := t.sync(ctx); err != nil {
		return err
	}
	if !acceptLoss && staysOpenForWriting(dir, name) {
		return errOpenForWriting
	}
	if err := t.ensureNamed(); err != nil {
		return err
	}
	if err := old.verify(dir, name); err != nil {
		return err
	}
	err = t.replaceTarget(old, acceptLoss)
	switch {
	case errors.Is(err, ErrDamaged):
		return err
	case errors.Is(err, syscall.EBUSY), errors.Is(err, syscall.EXDEV):
		return &LossError{Reason: "it is a mount point, such as a bind-mounted file", OnlyInPlace: true}
	case errors.Is(err, fs.ErrPermission):
		return &LossError{Reason: "the system does not let this process rename over it", OnlyInPlace: true}
	default:
		return err
	}
}

// inherit gives the new file all that the old one has besides its content.
func inherit(dir *folder.Folder, name string, to *os.File, acceptLoss bool) error {
	from, _, err := dir.OpenFile(name, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	} else if err != nil {
		return err
	}
	defer from.Close()
	lost, err := copyMetadata(from, to)
	if err == nil && len(lost) > 0 && !acceptLoss {
		return &LossError{Reason: "a new file could not be given its " + lost[0]}
	}
	return err
}
