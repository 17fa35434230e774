package lsp

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/plugins/lsp/internal/tree"
	"github.com/errand/errand/sdk"
)

// query is one call's use of one server.
type query struct {
	*server
	call    *sdk.Call
	project *project
	// files has what the call has read, so that it sees one text of each file.
	files map[string]*source.File
}

// read returns a file that the caller may read.
func (q *query) read(path string) (*source.File, error) {
	if file := q.files[path]; file != nil {
		return file, nil
	}
	file, err := source.Read(path)
	if err != nil {
		return nil, sdk.AsError(err) // it is no fault of the server
	}
	q.files[path] = file
	return file, nil
}

// open reads a file that the caller may read, and gives the server its text.
func (q *query) open(ctx context.Context, path string) (*source.File, error) {
	file, err := q.read(path)
	if err != nil {
		return nil, err
	}
	return file, q.client.Open(ctx, file, q.project.id(path))
}

// openNamed opens the file that the call names, if that is the one that the host judged.
func (q *query) openNamed(ctx context.Context, name string) (*source.File, error) {
	judged, err := q.call.Judged(q.call.Path(name))
	if err != nil {
		return nil, err
	}
	return q.open(ctx, judged)
}

func (q *query) isProjectSource(path string) bool {
	return q.project.isSource(path) && fspath.Within(path, q.project.root)
}

// openFirstSources opens one source, which makes a server load the project, or
// as many as it takes if it cannot find them by itself.
func (q *query) openFirstSources(ctx context.Context) error {
	paths := slices.DeleteFunc(q.sources.Files(), func(path string) bool { return !q.isProjectSource(path) })
	switch {
	case !q.project.listsItsSources():
		q.unlisted = len(paths) > client.MaxOpen/2
		paths = paths[:min(len(paths), client.MaxOpen/2)]
	case len(paths) > 0:
		paths = paths[len(paths)/2:][:1] // those at either end are often scripts outside the project
	}
	return q.refresh(ctx, paths)
}

// sendChanges tells the server what has changed. It also sends the text of each
// changed source, since some servers act on a notice only after they have answered.
func (q *query) sendChanges(ctx context.Context) error {
	if err := q.client.FilesChanged(ctx, q.pending); err != nil {
		return err
	}
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(q.pending)), func(path string) bool { return !q.isProjectSource(path) })
	for _, path := range changed {
		// A server looks for a file on the disk when it is closed, so it must be open first.
		if q.pending[path] == tree.Deleted {
			if err := q.client.Open(ctx, source.New(path, ""), q.project.id(path)); err != nil {
				return err
			}
		}
	}
	for _, path := range q.client.OpenPaths() {
		if q.pending[path] != 0 || !q.sources.Has(path) {
			changed = append(changed, path)
		}
	}
	if err := q.refresh(ctx, changed); err != nil {
		return err
	}
	if slices.ContainsFunc(changed, func(path string) bool { return q.pending[path] == tree.Created }) {
		if err := q.client.ResolveImports(ctx); err != nil {
			return err
		}
	}
	clear(q.pending)
	return nil
}

// refresh opens files, and closes those that are gone or that the caller may not read.
func (q *query) refresh(ctx context.Context, paths []string) error {
	readable, err := readablePaths(ctx, q.call, paths)
	if err != nil {
		return err
	}
	for _, path := range paths {
		var file *source.File
		if slices.Contains(readable, path) {
			file, _ = q.read(path) // a call that names the file is told what is wrong with it
		}
		if file == nil {
			err = q.client.Close(ctx, path)
		} else {
			err = q.client.Open(ctx, file, q.project.id(path))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// find returns the places in an answer that the caller may read, and how many it
// may not. If the server may have counted a file's lines in its own way, it is
// given that file's text and asked again.
func find[T any](ctx context.Context, q *query, ask func() ([]T, error), path func(T) string) (_ []T, hidden int, _ error) {
	for askedAgain := false; ; askedAgain = true {
		found, err := ask()
		if err != nil {
			return nil, 0, err
		}
		readable, err := keepReadable(ctx, q.call, found, path)
		if err != nil {
			return nil, 0, err
		}
		var doubtful []string
		for _, item := range readable {
			file, err := q.read(path(item))
			if err == nil && file.ServerText != file.Text {
				doubtful = append(doubtful, file.Path)
			}
		}
		if askedAgain || len(doubtful) == 0 {
			return readable, len(found) - len(readable), nil
		}
		if err := q.refresh(ctx, slices.Compact(doubtful)); err != nil {
			return nil, 0, err
		}
	}
}

// caveats say why an answer may not cover all of the project.
func (q *query) caveats() []string {
	var notes []string
	if q.unlisted {
		notes = append(notes, fmt.Sprintf("The server knows only some of the sources, since the project has no %s.", q.project.sourceLists[0]))
	}
	if q.sources.Full() {
		notes = append(notes, fmt.Sprintf("The workspace has over %d folders, so the server may have missed a change in another file.", tree.MaxFolders))
	}
	return notes
}
