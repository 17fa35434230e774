package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// Resolve follows an absolute path as Windows would: through links, junctions
// and short names. With noFollow, a link at the very end is not followed.
func Resolve(name string, noFollow bool) (Path, error) {
	if !filepath.IsAbs(name) {
		return Path{}, errNotAbsolute
	}
	// This also drops the dots and spaces that Windows ignores at the end of a name.
	name, err := filepath.Abs(name)
	if err != nil {
		return Path{}, errors.New("it is not a valid path")
	}
	if strings.HasPrefix(name, `\\.\`) || strings.HasPrefix(name, `\\?\`) || strings.Contains(name[len(filepath.VolumeName(name)):], ":") {
		return Path{}, errors.New("it names a device or a stream; name the file by its ordinary path")
	}
	existing, tail := name, ""
	if noFollow && isLink(name) {
		existing, tail = filepath.Dir(name), filepath.Base(name)
	}
	for {
		p, err := open(existing)
		if err == nil {
			if tail != "" {
				p = Path{Target: filepath.Join(p.Target, tail)}
			}
			if p.Target != name {
				p.Hops = []Hop{{Link: name, Name: name}}
			}
			return p, nil
		}
		if _, err := os.Lstat(existing); err == nil {
			return Path{}, errors.New("where it leads cannot be told")
		}
		parent := filepath.Dir(existing)
		if parent == existing {
			return Path{Target: name}, nil
		}
		existing, tail = parent, filepath.Join(filepath.Base(existing), tail)
	}
}

func open(name string) (Path, error) {
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return Path{}, err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(wide, 0, shareAll, nil, windows.OPEN_EXISTING, windows.FILE_FLAG_BACKUP_SEMANTICS, 0)
	if err != nil {
		return Path{}, err
	}
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	if err := windows.GetFileInformationByHandle(handle, &info); err != nil {
		return Path{}, err
	}
	buffer := make([]uint16, windows.MAX_LONG_PATH)
	if _, err := windows.GetFinalPathNameByHandle(handle, &buffer[0], windows.MAX_LONG_PATH, 0); err != nil {
		return Path{}, err
	}
	target := strings.TrimPrefix(windows.UTF16ToString(buffer), `\\?\`)
	if share, ok := strings.CutPrefix(target, `UNC\`); ok {
		target = `\\` + share
	}
	dir := info.FileAttributes&windows.FILE_ATTRIBUTE_DIRECTORY != 0
	return Path{Target: target, Dir: dir, Shared: !dir && info.NumberOfLinks > 1}, nil
}

// Ordinary reports whether name exists and is the only name of its file in its
// folder, so that resolving the folder is enough.
func Ordinary(name string) bool {
	return !strings.ContainsAny(filepath.Base(name), "~:") && strings.TrimRight(name, ". ") == name && !isLink(name)
}

// isLink reports whether name may be a symbolic link or a junction.
func isLink(name string) bool {
	info, err := os.Lstat(name)
	return err != nil || info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0
}
