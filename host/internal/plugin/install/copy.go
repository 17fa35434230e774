package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/errand/errand/host/internal/plugin/pin"
	"github.com/errand/errand/internal/fspath"
)

// copier copies a plugin's folder so that the copy does not depend on it.
type copier struct {
	from, to string
	binary   string
}

func copyPlugin(ctx context.Context, from, to, binary string) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return err
	}
	if resolved, err := filepath.EvalSymlinks(to); err == nil && fspath.Within(resolved, from) {
		return fmt.Errorf("%s holds the folder of installed plugins; put the plugin in a folder of its own", from)
	}
	return copier{from: from, to: to, binary: binary}.folder(ctx, ".")
}

func (c copier) folder(ctx context.Context, rel string) error {
	entries, err := os.ReadDir(filepath.Join(c.from, rel))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if rel == "." && (entry.Name() == ".git" || entry.Name() == pin.ManifestName) {
			continue
		}
		if err := errors.Join(ctx.Err(), c.entry(ctx, filepath.Join(rel, entry.Name()))); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) entry(ctx context.Context, rel string) error {
	from, to := filepath.Join(c.from, rel), filepath.Join(c.to, rel)
	info, err := os.Lstat(from)
	if err != nil {
		return err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, inside := c.linkTarget(from)
		// What a pin covers becomes a file of the copy, or a rebuild would break the pin.
		if pinned := rel == c.binary || fspath.Within(rel, "bin"); inside || !pinned {
			return os.Symlink(target, to)
		}
		info, err = os.Stat(from)
		if err != nil {
			return err
		} else if info.IsDir() && rel != "bin" {
			return fmt.Errorf("%s is a link to a folder, which cannot be pinned", from)
		}
	}
	switch {
	case info.IsDir():
		// The owner keeps the right to write, which an upgrade needs to remove it.
		if err := errors.Join(os.Mkdir(to, 0o700), os.Chmod(to, info.Mode().Perm()|0o700)); err != nil {
			return err
		}
		return c.folder(ctx, rel)
	case info.Mode().IsRegular():
		return copyFile(from, to, info.Mode().Perm())
	}
	return fmt.Errorf("%s is not a file, a folder or a link; remove it from the plugin", from)
}

// linkTarget returns what a copy of the link must say: a relative path if it
// points into the plugin, and else an absolute one.
func (c copier) linkTarget(link string) (target string, inside bool) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil {
		target, _ = os.Readlink(link) // it dangles, and so will its copy
		return target, false
	}
	if rel, err := filepath.Rel(filepath.Dir(link), target); err == nil && fspath.Within(target, c.from) {
		return rel, true
	}
	return target, false
}

func copyFile(from, to string, mode fs.FileMode) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, source)
	return errors.Join(err, file.Sync(), file.Close(), os.Chmod(to, mode))
}

// sameTree reports whether two folders hold the same names, modes and contents.
func sameTree(a, b string) bool {
	digestA, errA := digest(a)
	digestB, errB := digest(b)
	return errA == nil && errB == nil && digestA == digestB
}

func digest(dir string) (string, error) {
	hash, tree := sha256.New(), os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		target, _ := fs.ReadLink(tree, name) // empty for all but links
		fmt.Fprintf(hash, "%q %v %q\n", name, info.Mode(), target)
		if !info.Mode().IsRegular() {
			return nil
		}
		file, err := tree.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		size, err := io.Copy(hash, file)
		fmt.Fprintln(hash, size)
		return err
	})
	return string(hash.Sum(nil)), err
}
