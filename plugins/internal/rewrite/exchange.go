package rewrite

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"time"

	"github.com/errand/errand/plugins/internal/folder"
)

// writerWait is how long another program gets to finish a write and close the file.
const writerWait = 500 * time.Millisecond

// replaceTarget puts the temporary, which has a name, in the place of the target.
//
// Another program may write between the last comparison and the rename. So where
// the system can, the two files trade names, and the old one is examined afterward:
// what was appended to it is carried over, and any other change undoes the trade.
// With acceptLoss, it does not wait for programs that have the old file open.
func (t *temporary) replaceTarget(old Old, acceptLoss bool) error {
	err := t.dir.Exchange(t.name, t.target)
	if errors.Is(err, errors.ErrUnsupported) {
		defer t.dir.Sync()
		return t.rename(t.dir.Rename)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return ErrChanged
	}
	if err != nil {
		return err
	}

	replaced, info, err := t.dir.OpenFile(t.name, os.O_RDONLY)
	if err != nil {
		return t.undoExchange()
	}
	defer replaced.Close()
	if !info.SameFile(old.info) || info.Size < old.info.Size || !startsWith(replaced, old.Data) {
		return t.undoExchange()
	}
	// Appends are carried over at once, to keep their order, and again at the end
	// for a program that had opened the old file and not yet written.
	carried, err := t.appendFrom(replaced, old.info.Size)
	if err != nil {
		return t.undoExchange()
	}
	if t.dir.Remove(t.name) == nil {
		t.name = ""
	}
	t.dir.Sync()
	if !acceptLoss {
		waitForWriters(replaced)
	}
	if _, err := t.appendFrom(replaced, old.info.Size+carried); err != nil {
		return fmt.Errorf("%w: keeping what another program appended: %w", ErrDamaged, err)
	}
	return nil
}

// undoExchange puts back the file that another program changed, and returns [ErrChanged].
func (t *temporary) undoExchange() error {
	if err := t.dir.Exchange(t.name, t.target); err != nil {
		kept := t.name
		t.name = "" // so that discard leaves it
		return fmt.Errorf("%w: another program's version of it is now %s: %w", ErrDamaged, kept, err)
	}
	return ErrChanged
}

// appendFrom appends to the target what the replaced file holds past an offset.
func (t *temporary) appendFrom(replaced *os.File, offset int64) (int64, error) {
	tail, err := readFrom(replaced, offset)
	if err != nil || len(tail) == 0 {
		return 0, err
	}
	file, _, err := t.dir.OpenFile(t.target, os.O_RDWR|os.O_APPEND)
	if err != nil {
		return 0, err
	}
	_, err = file.Write(tail)
	return int64(len(tail)), errors.Join(err, file.Close())
}

func readFrom(file *os.File, offset int64) ([]byte, error) {
	return io.ReadAll(io.NewSectionReader(file, offset, math.MaxInt64-offset))
}

// staysOpenForWriting reports whether a program keeps a file open, as one does its log.
func staysOpenForWriting(dir *folder.Folder, name string) bool {
	file, _, err := dir.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return false // the comparison that follows reports it
	}
	defer file.Close()
	return !waitForWriters(file)
}

// waitForWriters reports whether every program that writes to a file closed it in time.
func waitForWriters(file *os.File) bool {
	deadline := time.Now().Add(writerWait)
	for hasWriters(file) {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(time.Millisecond)
	}
	return true
}
