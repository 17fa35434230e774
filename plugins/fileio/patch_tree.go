package fileio

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"

	"github.com/errand/errand/plugins/fileio/internal/patch"
	"github.com/errand/errand/plugins/internal/changeset"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/plugins/internal/rewrite"
	"github.com/errand/errand/sdk"
)

// maxPatchedBytes bounds the files of one patch together, since all are held in memory.
const maxPatchedBytes = 256 << 20

// patchTree holds the files of a patch in memory, where the patch is applied first.
type patchTree struct {
	targets map[string]*patchTarget
	resolve func(*patchTarget) (string, error)
	byName  map[string]*treeFile
	files   []*treeFile // each once, though several names may lead to it
}

// treeFile is a path as it was found, and as the patch has left it so far.
type treeFile struct {
	path string // resolved
	seen changeset.Entry
	old  rewrite.Old
	now  fileState
	// moved says that the patch gives its content another name.
	moved bool
}

type fileState struct {
	exists, isLink bool
	// partial says that the file is too large to read, so it can only be deleted.
	partial bool
	data    []byte
	mode    *fs.FileMode // nil for the mode that new files get
}

func newPatchTree(targets map[string]*patchTarget, resolve func(*patchTarget) (string, error)) *patchTree {
	return &patchTree{targets: targets, resolve: resolve, byName: map[string]*treeFile{}}
}

// load reads every file that the patch names.
func (tree *patchTree) load(ctx context.Context, files []patch.File) error {
	byPath, size := map[string]*treeFile{}, 0
	for _, file := range files {
		for _, name := range []string{file.Old, file.New} {
			if name == "" || tree.byName[name] != nil {
				continue
			}
			t := tree.targets[name]
			path, err := tree.resolve(t)
			if err != nil {
				return err
			}
			if byPath[path] == nil {
				loaded, err := loadTreeFile(ctx, path)
				if err != nil {
					return noFileChanged(t.explain(ctx, err))
				}
				byPath[path], tree.files = loaded, append(tree.files, loaded)
				size += len(loaded.old.Data)
			}
			tree.byName[name] = byPath[path]
			if size > maxPatchedBytes {
				return sdk.Errorf(sdk.CodeTooLarge, "No file was changed: those of the patch hold more than %d MiB together; apply it in parts", maxPatchedBytes>>20)
			}
		}
	}
	return nil
}

func loadTreeFile(ctx context.Context, path string) (_ *treeFile, err error) {
	f := &treeFile{path: path}
	f.seen, err = changeset.Look(path)
	if err != nil {
		return nil, err
	}
	if f.seen.Mode.IsRegular() && f.seen.Exists {
		f.old, err = rewrite.Peek(path)
	} else if f.seen.Exists && f.seen.Mode&fs.ModeSymlink == 0 {
		err = &folder.NotRegularError{Mode: f.seen.Mode}
	}
	if err != nil {
		return nil, err
	}
	f.now = f.original()
	return f, ctx.Err()
}

func (f *treeFile) original() fileState {
	if !f.seen.Exists {
		return fileState{}
	}
	return fileState{
		exists: true, isLink: f.seen.Mode&fs.ModeSymlink != 0, partial: f.old.Partial,
		data: f.old.Data, mode: new(f.seen.Mode & changeset.Permissions),
	}
}

// fingerprint differs whenever one of the files, as they were found, does.
func (tree *patchTree) fingerprint() string {
	digest := sha256.New()
	for _, f := range tree.files {
		fmt.Fprintf(digest, "%q %t %v %s\n", f.path, f.seen.Exists, f.seen.Mode, f.old.Fingerprint())
	}
	return hex.EncodeToString(digest.Sum(nil))
}

// steps returns what brings the disk to the state of the tree.
func (tree *patchTree) steps() []changeset.Step {
	var steps []changeset.Step
	for _, f := range tree.files {
		was, now := f.original(), f.now
		step := changeset.Step{Path: f.path, Seen: f.seen, Mode: now.mode}
		sameContent := was.exists == now.exists && was.isLink == now.isLink && was.partial == now.partial && bytes.Equal(was.data, now.data)
		switch {
		case sameContent && (now.mode == nil || *now.mode == *was.mode):
			continue
		case sameContent:
			step.Action = changeset.SetMode
		case !now.exists:
			step.Action = changeset.Remove
		default:
			step.Action = changeset.WriteFile
			step.Content = func(w io.Writer) error {
				_, err := w.Write(now.data)
				return err
			}
		}
		steps = append(steps, step)
	}
	return steps
}
