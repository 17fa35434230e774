package history

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/plugins/history/internal/store"
	"github.com/errand/errand/plugins/internal/folder"
)

// state is what is at a path. The zero state is nothing.
type state struct {
	exists bool
	mode   fs.FileMode
	// stamp is zero for a folder, but see [repositoryID].
	stamp filestamp.Stamp
	// content is the bytes of a file or the target of a link, unless notKept is set.
	content store.Content
	notKept reason
}

// reason says why something is not kept. The numbers are stored.
type reason uint8

const (
	kept reason = iota
	tooLarge
	unreadable
	special
	ignoredFolder
	versionControl
	stateFolder
)

func (r reason) String() string {
	return [...]string{
		kept:           "",
		tooLarge:       "it is larger than history.max_file_bytes",
		unreadable:     "it could not be read",
		special:        "it is a pipe, a socket or a device",
		ignoredFolder:  "it is an ignored or unreadable folder",
		versionControl: "it is version-control data",
		stateFolder:    "it is errand's state folder",
	}[r]
}

func (s state) isFolder() bool { return s.mode.IsDir() }

func (s state) isLink() bool { return s.mode&fs.ModeSymlink != 0 }

func (s state) isFile() bool { return s.exists && s.mode.IsRegular() }

// same reports whether nothing that undo cares about differs.
func (s state) same(other state) bool {
	return s.exists == other.exists && s.mode == other.mode && s.sameContent(other)
}

func (s state) sameContent(other state) bool {
	switch {
	case s.isFolder() || s.notKept == special:
		return true
	case s.notKept != kept || other.notKept != kept:
		return s.stamp == other.stamp
	}
	return s.content == other.content
}

// stateHeader is the stored form of a state, which its content follows.
const stateHeader = 1 + 4 + 4*8

// encode returns the stored form, which is nil for nothing.
func (s state) encode() []byte {
	if !s.exists {
		return nil
	}
	data := append(make([]byte, 0, stateHeader+len(s.content)), byte(s.notKept))
	data = binary.BigEndian.AppendUint32(data, uint32(s.mode))
	for _, n := range [...]int64{s.stamp.Size, int64(s.stamp.Inode), s.stamp.Modified, s.stamp.Changed} {
		data = binary.BigEndian.AppendUint64(data, uint64(n))
	}
	return append(data, s.content...)
}

// Scan implements [database/sql.Scanner] for what encode gives.
func (s *state) Scan(value any) error {
	data, _ := value.([]byte)
	if len(data) == 0 {
		*s = state{}
		return nil
	}
	if len(data) < stateHeader || reason(data[0]) > stateFolder {
		return errors.New("the history holds a damaged row")
	}
	number := func(i int) int64 { return int64(binary.BigEndian.Uint64(data[5+8*i:])) }
	*s = state{
		exists:  true,
		notKept: reason(data[0]),
		mode:    fs.FileMode(binary.BigEndian.Uint32(data[1:])),
		stamp:   filestamp.Stamp{Size: number(0), Inode: uint64(number(1)), Modified: number(2), Changed: number(3)},
		content: store.Content(data[stateHeader:]),
	}
	return nil
}

var versionControlFolders = []string{".git", ".hg", ".svn", ".jj", ".bzr"}

// describe returns the state of a path but for its content, which it does not read.
func (h *history) describe(path string, mode fs.FileMode, stamp filestamp.Stamp) state {
	s := state{exists: true, mode: mode, stamp: stamp}
	switch {
	case s.isFolder():
		s.stamp = filestamp.Stamp{}
		if slices.Contains(versionControlFolders, filepath.Base(path)) {
			s.notKept = versionControl
			s.stamp = repositoryID(path, stamp.Inode)
		} else if path == h.stateDir {
			s.notKept = stateFolder
		}
	case s.isLink():
	case !s.isFile():
		s.notKept = special
	case stamp.Size > h.limits.Load().MaxFileBytes:
		s.notKept = tooLarge
	}
	return s
}

// hasContent reports whether s is a file or a link whose content is kept.
func (s state) hasContent() bool { return s.exists && !s.isFolder() && s.notKept == kept }

// read fills in the content of a state from describe. It gives the bytes to put,
// which is [store.Hash] or [store.Batch.Put]. Last is an earlier state of the path.
func (s state) read(dir *folder.Folder, name string, last state, put func(io.Reader) (store.Content, error)) (state, error) {
	if !s.hasContent() {
		return s, nil
	}
	var err error
	s.content, err = readContent(dir, name, s, put)
	switch {
	case isGone(err):
		return state{}, nil
	case !errors.Is(err, fs.ErrPermission):
		return s, err
	}
	// What has only lost its permissions still has the content that was kept.
	lastStamp := last.stamp
	lastStamp.Changed = s.stamp.Changed
	if last.hasContent() && lastStamp == s.stamp {
		s.content = last.content
	} else {
		s.notKept = unreadable
	}
	return s, nil
}

func readContent(dir *folder.Folder, name string, s state, put func(io.Reader) (store.Content, error)) (store.Content, error) {
	if s.isLink() {
		target, err := os.Readlink(filepath.Join(dir.Path(), name))
		if err != nil {
			return "", fs.ErrNotExist // it has just been removed or replaced
		}
		return put(strings.NewReader(target))
	}
	file, _, err := dir.OpenFile(name, os.O_RDONLY)
	if err != nil {
		return "", err
	}
	defer file.Close()
	// A file that is growing is taken as it was when it was described.
	return put(io.LimitReader(file, s.stamp.Size))
}

// readAt is read for a path whose folder is not open.
func (s state) readAt(path string, last state, put func(io.Reader) (store.Content, error)) (state, error) {
	parent, name := folder.Split(path)
	dir, err := folder.Open(parent)
	if err != nil {
		return s, err
	}
	defer dir.Close()
	return s.read(dir, name, last, put)
}

// isGone reports whether an error means that the expected thing is not at a path.
func isGone(err error) bool {
	_, notRegular := errors.AsType[*folder.NotRegularError](err)
	return notRegular || errors.Is(err, fs.ErrNotExist) || errors.Is(err, folder.ErrLink) || errors.Is(err, folder.ErrNotFolder)
}

// isRecent reports whether a file changed so shortly before now that it could
// change again and keep its stamp, since file systems have coarse clocks.
func isRecent(stamp filestamp.Stamp, now time.Time) bool {
	tick := 50 * time.Millisecond
	if stamp.Changed%int64(10*time.Millisecond) == 0 {
		tick = 3 * time.Second // FAT counts in steps of two seconds
	}
	return now.UnixNano()-stamp.Changed < int64(tick)
}
