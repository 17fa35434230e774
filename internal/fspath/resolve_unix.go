//go:build unix

package fspath

import (
	"errors"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// maxLinks is no less than any kernel follows.
const maxLinks = 64

// Resolve follows an absolute path as the kernel would: a `..` after a link
// leaves the link's target. With noFollow, a link at the very end is not followed.
func Resolve(name string, noFollow bool) (Path, error) {
	switch {
	case !strings.HasPrefix(name, "/"):
		return Path{}, errNotAbsolute
	case strings.IndexByte(name, 0) >= 0:
		return Path{}, errors.New("it holds a NUL character")
	}
	if p, ok := resolvePlain(name); ok {
		return p, nil
	}
	return walk(name, noFollow)
}

func walk(name string, noFollow bool) (Path, error) {
	var p Path
	var stat unix.Stat_t
	at, rest := "", name // at is empty for the root
	for rest != "" {
		part, after, more := strings.Cut(rest, "/")
		rest = after
		switch part {
		case "", ".":
			continue
		case "..":
			at = at[:max(strings.LastIndexByte(at, '/'), 0)]
			continue
		}
		next := at + "/" + part
		switch own, inOwn := ownEntry(next); {
		case inOwn && own == "root":
			at = ""
			continue
		case inOwn && leadsElsewhere(own) && more:
			return Path{}, errors.New("it leads through " + next + ", which is another place in each process; name the file by its own path")
		case inOwn:
			at, p.Opaque = next, leadsElsewhere(own)
			continue
		}
		err := lstat(next, &stat)
		if errors.Is(err, unix.ENAMETOOLONG) && len(part) <= 255 {
			// Through links, the kernel reaches folders whose own path it would refuse.
			return Path{}, errors.New("it is too long")
		}
		if err != nil || stat.Mode&unix.S_IFMT != unix.S_IFLNK || noFollow && !more {
			at = next
			continue
		}
		if len(p.Hops) == maxLinks {
			return Path{}, ErrLoop
		}
		target, err := os.Readlink(next)
		if err != nil {
			return Path{}, errors.New("a symbolic link in it cannot be read")
		}
		p.Hops = append(p.Hops, Hop{Link: next, Name: path.Join(next, rest)})
		if strings.HasPrefix(target, "/") {
			at = ""
		}
		if more {
			target += "/" + rest
		}
		rest = target
	}
	p.Target = at
	if at == "" {
		p.Target = "/"
	}
	if !p.Opaque && lstat(p.Target, &stat) == nil {
		p.describe(&stat)
	}
	return p, nil
}

func lstat(name string, stat *unix.Stat_t) error {
	for {
		if err := unix.Lstat(name, stat); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}

func (p *Path) describe(stat *unix.Stat_t) {
	p.Dir = stat.Mode&unix.S_IFMT == unix.S_IFDIR
	p.Shared = stat.Mode&unix.S_IFMT == unix.S_IFREG && stat.Nlink > 1
}

// ownEntry returns the part of a path below the folder that describes whichever
// process looks at it. Here that would be the host, not the one that opens the path.
func ownEntry(name string) (string, bool) {
	if fd, ok := strings.CutPrefix(name, "/dev/fd/"); ok {
		return "fd/" + fd, true
	}
	for _, own := range [...]string{"/proc/self/", "/proc/thread-self/"} {
		if entry, ok := strings.CutPrefix(name+"/", own); ok {
			if thread, ok := strings.CutPrefix(entry, "task/"); ok {
				_, entry, _ = strings.Cut(thread, "/")
			}
			return strings.TrimSuffix(entry, "/"), true
		}
	}
	return "", false
}

func leadsElsewhere(entry string) bool {
	return entry == "cwd" || entry == "exe" || strings.HasPrefix(entry, "fd/") || strings.HasPrefix(entry, "map_files/")
}

// Ordinary reports whether name exists and is the only name of its file in its
// folder, so that resolving the folder is enough.
func Ordinary(name string) bool {
	var stat unix.Stat_t
	if lstat(name, &stat) != nil {
		return false
	}
	kind := stat.Mode & unix.S_IFMT
	return kind == unix.S_IFDIR || kind == unix.S_IFREG && stat.Nlink == 1
}
