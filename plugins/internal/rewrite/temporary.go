package rewrite

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"regexp"

	"github.com/errand/errand/plugins/internal/folder"
)

// temporary is the sibling that will become the target. Where the system allows,
// it has no name until it is complete, so that a kill leaves nothing behind.
type temporary struct {
	dir    *folder.Folder
	target string
	file   *os.File
	name   string // empty while it has none of its own
}

func newTemporary(dir *folder.Folder, target string, perm fs.FileMode) (t *temporary, err error) {
	t = &temporary{dir: dir, target: target}
	t.file, err = dir.CreateUnnamed(perm)
	if err == nil {
		return t, nil
	}
	return t, t.createNamed(perm)
}

func (t *temporary) createNamed(perm fs.FileMode) error {
	return t.claimName(func(name string) (err error) {
		t.file, err = t.dir.Create(name, perm)
		return err
	})
}

// temporaryName is short however long the target's is. It is always the same, so
// that the next write finds what a killed one left.
func temporaryName(target string) string {
	return fmt.Sprintf(".errand-%08x.tmp", crc32.ChecksumIEEE([]byte(target)))
}

// A changeset's ID is ten characters of [rand.Text].
var temporaryNames = regexp.MustCompile(`^\.errand-([0-9a-f]{8}\.tmp|[A-Z2-7]{10}-\d+\.(new|old))$`)

// IsTemporary reports whether a name is one that a write or a changeset uses while it works.
func IsTemporary(name string) bool { return temporaryNames.MatchString(name) }

func (t *temporary) claimName(claim func(name string) error) error {
	name := temporaryName(t.target)
	err := claim(name)
	if errors.Is(err, fs.ErrExist) {
		// The folder is locked, so no write in progress has the name.
		if t.dir.Remove(name) != nil {
			name = temporaryName(rand.Text())
		}
		err = claim(name)
	}
	if err == nil {
		t.name = name
	}
	return err
}

// sync is the slow step, and its end is the last chance to cancel.
func (t *temporary) sync(ctx context.Context) error {
	if err := t.file.Sync(); err != nil {
		return err
	}
	return ctx.Err()
}

// ensureNamed gives the file its temporary name, which a rename needs.
func (t *temporary) ensureNamed() error {
	if t.name == "" {
		return t.claimName(func(name string) error { return t.dir.Link(t.file, name) })
	}
	// A host on another machine shares a network folder but not its lock, and may
	// have taken this file for a leftover.
	mine, err := folder.Stat(t.file)
	if err != nil {
		return err
	}
	if named, err := t.dir.Lstat(t.name); err != nil || !named.SameFile(mine) {
		t.name = ""
		return ErrChanged
	}
	return nil
}

// createTarget takes the target's name only if that is free.
func (t *temporary) createTarget() error {
	if t.name == "" {
		return t.dir.Link(t.file, t.target)
	}
	if err := t.ensureNamed(); err != nil {
		return err
	}
	return t.rename(t.dir.RenameNew)
}

func (t *temporary) rename(rename func(from, to string) error) error {
	if err := rename(t.name, t.target); err != nil {
		return err
	}
	t.name = ""
	return nil
}

// discard closes the file, and removes it unless it has become the target.
func (t *temporary) discard() {
	t.file.Close()
	if t.name != "" {
		_ = t.dir.Remove(t.name) // the error that led here is the one to report
	}
}
