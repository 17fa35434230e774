package record

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// listFiles notes the files that errand has made for calls.
func (p *pruner) listFiles() error {
	entries, err := os.ReadDir(p.filesDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	p.files = map[string][]fs.FileInfo{}
	for _, entry := range entries {
		id, extension, _ := strings.Cut(entry.Name(), ".")
		_, isCallID := firstKey(id)
		if !isCallID || !slices.Contains(dropRows.files, extension) || !entry.Type().IsRegular() {
			continue // errand did not make it
		}
		if info, err := entry.Info(); err == nil {
			p.files[id] = append(p.files[id], info)
			p.fileBytes += info.Size()
		}
	}
	return nil
}

// removeFiles removes a call's files with those extensions. One that cannot be
// removed is left for a later run.
func (p *pruner) removeFiles(id string, extensions []string) (freed int64) {
	var kept []fs.FileInfo
	for _, file := range p.files[id] {
		if !slices.Contains(extensions, strings.TrimPrefix(file.Name(), id+".")) {
			kept = append(kept, file)
			continue
		}
		if err := os.Remove(filepath.Join(p.filesDir(), file.Name())); err == nil || errors.Is(err, fs.ErrNotExist) {
			freed += file.Size()
		}
	}
	if len(kept) > 0 {
		p.files[id] = kept
	} else {
		delete(p.files, id)
	}
	p.fileBytes -= freed
	return freed
}

// removeOrphans removes the files that have no row, as when a host died between
// writing the two. A fresh file may be about to get its row.
func (p *pruner) removeOrphans(ctx context.Context) error {
	exists, err := p.db.PrepareContext(ctx, "SELECT count(*) FROM calls WHERE "+byID)
	if err != nil {
		return err
	}
	defer exists.Close()
	for id, files := range p.files {
		if slices.ContainsFunc(files, func(f fs.FileInfo) bool { return time.Since(f.ModTime()) < time.Hour }) {
			continue
		}
		key, _ := firstKey(id)
		var rows int
		if err := exists.QueryRowContext(ctx, key, key+keysPerID, id).Scan(&rows); err != nil {
			return err
		} else if rows == 0 {
			p.removeFiles(id, dropRows.files)
		}
	}
	return nil
}
