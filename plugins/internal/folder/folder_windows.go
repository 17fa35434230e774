package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	shareContent = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE
	shareAll     = shareContent | windows.FILE_SHARE_DELETE
	// nameSurrogate marks the reparse tags of symbolic links and junctions.
	nameSurrogate = 0x20000000
)

// Folder is an open folder. It and the folders above it are held open in a way
// that forbids renaming them, so its path keeps leading to it.
type Folder struct {
	path string
	held []*os.File
}

// Open opens the folder at an absolute path.
func Open(path string) (*Folder, error) {
	f := &Folder{}
	if dir, name := Split(path); name != "." {
		var err error
		f, err = Open(dir)
		if err != nil {
			return nil, err
		}
	}
	f.path = path
	if err := f.hold(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) hold() error {
	file, err := create(f.path, windows.FILE_TRAVERSE, shareContent, windows.OPEN_EXISTING)
	if err != nil {
		return err
	}
	f.held = append(f.held, file)
	info, err := Stat(file)
	switch {
	case err != nil || info.Mode.IsDir():
		return err
	case info.Mode&fs.ModeSymlink != 0:
		return ErrLink
	}
	return ErrNotFolder
}

// Close releases the folder.
func (f *Folder) Close() {
	for _, file := range f.held {
		file.Close()
	}
}

// Lstat describes a name in the folder.
func (f *Folder) Lstat(name string) (Info, error) {
	if !filepath.IsLocal(name) && !strings.Contains(name, ":") {
		return Info{Mode: fs.ModeDevice}, nil // NUL, CON and the like are in every folder
	}
	file, err := create(f.join(name), 0, shareAll, windows.OPEN_EXISTING)
	if err != nil {
		return Info{}, err
	}
	defer file.Close()
	return Stat(file)
}

// Stat describes an open file.
func Stat(file *os.File) (Info, error) {
	handle := windows.Handle(file.Fd())
	if kind, err := windows.GetFileType(handle); err != nil || kind != windows.FILE_TYPE_DISK {
		return Info{Mode: fs.ModeDevice}, err
	}
	var d windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &d); err != nil {
		return Info{}, err
	}
	mode := fs.FileMode(0o666)
	switch {
	case d.FileAttributes&windows.FILE_ATTRIBUTE_REPARSE_POINT != 0 && isLink(handle):
		mode |= fs.ModeSymlink
	case d.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0:
		mode |= fs.ModeDir
	case d.FileAttributes&windows.FILE_ATTRIBUTE_READONLY != 0:
		mode = 0o444
	}
	return Info{
		Mode: mode, Size: int64(d.FileSizeHigh)<<32 | int64(d.FileSizeLow), Links: uint64(d.NumberOfLinks),
		device: uint64(d.VolumeSerialNumber), inode: uint64(d.FileIndexHigh)<<32 | uint64(d.FileIndexLow),
		modified: d.LastWriteTime.Nanoseconds(),
	}, nil
}

// isLink tells links from other reparse points, such as files kept in a cloud.
func isLink(handle windows.Handle) bool {
	var info struct{ attributes, tag uint32 }
	err := windows.GetFileInformationByHandleEx(handle, windows.FileAttributeTagInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	return err != nil || info.tag&nameSurrogate != 0
}

// Self opens the folder itself, to list it.
func (f *Folder) Self() (*os.File, error) { return os.Open(f.path) }

// Create makes a file that must not exist yet. It gets the folder's access rules.
func (f *Folder) Create(name string, _ fs.FileMode) (*os.File, error) {
	return create(f.join(name), windows.GENERIC_READ|windows.GENERIC_WRITE, shareAll, windows.CREATE_NEW)
}

// Writable returns the reason why this process may not write to a file, if any.
func (f *Folder) Writable(name string) error {
	file, err := create(f.join(name), windows.GENERIC_WRITE, shareAll, windows.OPEN_EXISTING)
	if err != nil {
		return err
	}
	return file.Close()
}

// Rename gives a file another name in the folder, in place of what has that name.
func (f *Folder) Rename(from, to string) error {
	return f.move(from, to, windows.MOVEFILE_REPLACE_EXISTING)
}

// RenameNew is like [Folder.Rename], but fails if the name is taken.
func (f *Folder) RenameNew(from, to string) error { return f.move(from, to, 0) }

func (f *Folder) move(from, to string, flags uint32) error {
	source, err := widePath(f.join(from))
	if err != nil {
		return err
	}
	target, err := widePath(f.join(to))
	if err != nil {
		return err
	}
	// Readers, indexers and virus scanners block a rename while they have the file open.
	for delay := time.Millisecond; ; delay *= 2 {
		err := windows.MoveFileEx(source, target, flags|windows.MOVEFILE_WRITE_THROUGH)
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || delay > time.Second {
			return err
		}
		time.Sleep(delay)
	}
}

// Exchange fails: Windows cannot make two files trade names in one step.
func (*Folder) Exchange(_, _ string) error { return errors.ErrUnsupported }

// Remove removes a name that is not a folder.
func (f *Folder) Remove(name string) error { return os.Remove(f.join(name)) }

// Sync does nothing, since renames are written through.
func (*Folder) Sync() {}

func (f *Folder) mkdir(name string) error { return os.Mkdir(f.join(name), 0o777) }

func (f *Folder) rmdir(name string) error { return os.Remove(f.join(name)) }

func (f *Folder) join(name string) string { return filepath.Join(f.path, name) }

func (f *Folder) open(name string, access int) (*os.File, error) {
	rights := uint32(windows.GENERIC_READ)
	if access == os.O_RDWR {
		rights |= windows.GENERIC_WRITE
	}
	return create(f.join(name), rights, shareAll, windows.OPEN_EXISTING)
}

// create opens a link itself, never its target.
func create(path string, rights, share, disposition uint32) (*os.File, error) {
	wide, err := widePath(path)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(wide, rights|windows.FILE_READ_ATTRIBUTES, share, nil, disposition,
		windows.FILE_FLAG_OPEN_REPARSE_POINT|windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(handle), path), nil
}

// widePath lifts the limit of 260 characters from a path on a drive.
func widePath(path string) (*uint16, error) {
	if len(path) >= windows.MAX_PATH-12 && !strings.HasPrefix(path, `\\`) {
		path = `\\?\` + path
	}
	return windows.UTF16PtrFromString(path)
}
