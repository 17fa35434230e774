package connect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/errand/errand/host/internal/atomicfile"
	"github.com/errand/errand/host/internal/operate/connect/settings"
)

// fileChanges is what a connection has done to one file.
type fileChanges struct {
	Path   string          `json:"path"`
	Format settings.Format `json:"format"`
	// Created lists the file and the folders above it, if they were made for the connection.
	Created []string         `json:"created,omitempty"`
	Journal settings.Journal `json:"journal"`
}

// file is a settings file that is being edited.
type file struct {
	path     string
	format   settings.Format
	exists   bool
	before   []byte
	document *settings.Document
	wanted   []settings.Edit
	changes  fileChanges
	// inDoubt is the file's part of [Outcome.InDoubt].
	inDoubt []string
}

func (f *file) want(edits ...settings.Edit) { f.wanted = append(f.wanted, edits...) }

// fileSet holds the files of one connection. It keeps the first error in opening one.
type fileSet struct {
	files []*file
	err   error
}

// open reads a file, once. After an error it gives an empty one.
func (s *fileSet) open(path string, format settings.Format) *file {
	for _, f := range s.files {
		if f.path == path {
			return f
		}
	}
	f := &file{path: path, format: format, changes: fileChanges{Path: path, Format: format}}
	s.files = append(s.files, f)
	if err := f.read(); err != nil {
		f.document, _ = settings.Parse(format, nil)
		if s.err == nil {
			s.err = fmt.Errorf("%s: %w", path, err)
		}
	}
	return f
}

func (f *file) read() error {
	info, err := os.Stat(f.path)
	f.exists = !errors.Is(err, fs.ErrNotExist)
	if err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	if f.exists {
		f.before, err = os.ReadFile(f.path)
		if err != nil {
			return err
		}
	}
	f.document, err = settings.Parse(f.format, f.before)
	return err
}

// apply edits the document, and notes how to take that back.
func (f *file) apply() (err error) {
	old := f.changes.Journal
	f.changes.Journal, err = f.document.Apply(f.wanted, old)
	if err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	f.inDoubt = f.revertedGuesses(old)
	if !f.exists {
		f.changes.Created = missingPaths(f.path)
	}
	return nil
}

// missingPaths returns a path and the folders above it, for as long as they do not exist.
func missingPaths(path string) (missing []string) {
	for {
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return missing
		}
		missing = append(missing, path)
		path = filepath.Dir(path)
	}
}

// after returns the new content, and false if there is to be no file.
func (f *file) after() (content []byte, keep bool) {
	if f.document.IsEmpty() && (!f.exists || len(f.changes.Created) > 0) {
		return nil, false
	}
	return f.document.Bytes(), true
}

func (f *file) changed() bool {
	content, keep := f.after()
	return keep != f.exists || !bytes.Equal(content, f.before)
}

func (f *file) diff() string {
	content, _ := f.after()
	plain := func(text []byte) string {
		return strings.ReplaceAll(strings.TrimPrefix(string(text), "\ufeff"), "\r\n", "\n")
	}
	return udiff.Unified(f.path, f.path, plain(f.before), plain(content))
}

// write saves the file, or removes it and the empty folders that were made for it.
func (f *file) write() error {
	content, keep := f.after()
	if keep {
		return replace(f.path, f.before, content)
	}
	if err := os.Remove(f.path); err != nil {
		return err
	}
	for _, folder := range f.changes.Created[1:] {
		_ = os.Remove(folder) // it stays if it has other files by now
	}
	return nil
}

// restore takes back a write.
func (f *file) restore() error {
	if !f.exists {
		return os.Remove(f.path)
	}
	content, _ := f.after()
	return replace(f.path, content, f.before)
}

func replace(path string, old, content []byte) error {
	target, err := atomicfile.Prepare(path)
	if err != nil {
		return err
	}
	return atomicfile.Replace(target, content, func() error {
		if current, _ := os.ReadFile(target); !bytes.Equal(current, old) {
			return errors.New("another program has just changed it; try again")
		}
		return nil
	})
}

// write saves all the files that have changed, and then calls finish. If any of
// that fails, it puts them back.
func (s *fileSet) write(finish func() error) (err error) {
	var written []*file
	defer func() {
		if err == nil {
			return
		}
		for _, f := range written {
			err = errors.Join(err, f.restore())
		}
	}()
	for _, f := range s.files {
		if !f.changed() {
			continue
		}
		if err := f.write(); err != nil {
			return fmt.Errorf("cannot write %s: %w", f.path, err)
		}
		written = append(written, f)
	}
	return finish()
}
