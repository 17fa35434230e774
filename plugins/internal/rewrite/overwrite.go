package rewrite

import (
	"fmt"
	"io"
	"os"

	"github.com/errand/errand/plugins/internal/folder"
)

// overwrite writes into the file itself, and puts the old bytes back if that fails.
func overwrite(dir *folder.Folder, name string, old Old, data []byte) error {
	if err := old.verify(dir, name); err != nil {
		return err
	}
	file, info, err := dir.OpenFile(name, os.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	if info != old.info {
		return ErrChanged
	}
	defer keepPrivileges(file)()

	saved := make([]byte, min(info.Size, int64(len(data))))
	if _, err := io.ReadFull(file, saved); err != nil {
		return err
	}
	// Growing first meets a full disk before any old byte is touched.
	touched := 0
	_, err = file.WriteAt(data[len(saved):], info.Size)
	if err == nil {
		_, err = file.Seek(0, io.SeekStart)
		if err == nil {
			// Unlike WriteAt, Write counts the bytes of a write that failed partway.
			touched, err = file.Write(data[:len(saved)])
		}
	}
	if err == nil {
		err = file.Sync()
	}
	if err == nil && int64(len(data)) < info.Size {
		err = shrink(file, info.Size, int64(len(data)))
	}
	if err != nil {
		if file.Truncate(info.Size) != nil || !writeAtStart(file, saved[:touched]) {
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
		return err
	}
	if err := file.Sync(); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// shrink cuts a file from one size to another, but keeps what another program has
// appended since it had the first.
func shrink(file *os.File, from, to int64) error {
	appended, err := readFrom(file, from)
	if err != nil {
		return err
	}
	if err := file.Truncate(to + int64(len(appended))); err != nil {
		return err
	}
	if _, err := file.WriteAt(appended, to); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

func writeAtStart(file *os.File, data []byte) bool {
	_, err := file.WriteAt(data, 0)
	return err == nil
}
