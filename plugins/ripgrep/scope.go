package ripgrep

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// here starts every path that rg is given and prints. rg runs in the searched
// folder because it anchors globs at its own, and a path that starts so cannot
// be taken for standard input.
const here = "." + string(filepath.Separator)

// scope is where a query looks, under each of its names.
type scope struct {
	call      *sdk.Call
	workspace string // with links resolved
	dir       string // the judged folder, or the judged file's
	file      string // the judged file's name in dir, or empty
	named     string // the folder or file as the caller named it; absolute
	shown     string // the same, as results show it
}

func openScope(call *sdk.Call, path string) (*scope, error) {
	judged, err := call.Judged(path)
	if err != nil {
		return nil, err
	}
	s := &scope{call: call, dir: judged, named: filepath.Clean(path)}
	s.workspace, err = filepath.EvalSymlinks(call.Session.Workspace)
	if err != nil {
		s.workspace = call.Session.Workspace
	}
	// After a link, .. leads elsewhere than Clean takes it to.
	if s.named != path {
		if target, err := filepath.EvalSymlinks(s.named); err != nil || target != judged {
			s.named = judged
		}
	}
	s.shown = call.Rel(s.named)
	if filepath.IsAbs(s.shown) {
		if rel, ok := fspath.Rel(judged, s.workspace); ok {
			s.shown = rel
		}
	}

	info, err := os.Lstat(judged)
	switch {
	case err != nil:
		return nil, s.explain(err)
	case info.Mode().IsRegular():
		s.dir, s.file = filepath.Dir(judged), filepath.Base(judged)
	case !info.IsDir() && info.Mode()&fs.ModeSymlink == 0:
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%s is a pipe, a socket or a device; give a file or a folder", printable(s.shown))
	}
	if target, err := filepath.EvalSymlinks(judged); err != nil {
		return nil, s.explain(err)
	} else if target != judged {
		return nil, sdk.Errorf(sdk.CodeConflict, "%s has become a link since the call was judged; call again", printable(s.shown))
	}
	// Otherwise a folder that cannot be entered would look like an rg that cannot be started.
	if _, err := os.Stat(s.dir + string(filepath.Separator) + "."); err != nil {
		return nil, s.explain(err)
	}
	return s, nil
}

func (s *scope) explain(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return sdk.Errorf(sdk.CodeNotFound, "%s does not exist; path is a file or a folder, from the workspace, and takes no wildcards", printable(s.shown))
	case errors.Is(err, fs.ErrPermission):
		return sdk.Errorf(sdk.CodeDenied, "the system does not let errand's user into %s; search elsewhere", printable(s.shown))
	}
	return sdk.Errorf(sdk.CodeInvalidArgument, "cannot search there: %s; check path", plaintext.Clip(err.Error(), 500))
}

// join returns the path of something that rg has named, given a name of the
// scope. rg names only the ignore files above the scope by an absolute path.
func (s *scope) join(root, file string) string {
	switch {
	case filepath.IsAbs(file):
		return file
	case s.file != "":
		return root
	}
	return filepath.Join(root, file)
}

// show returns a file's path as the caller would give it to another tool.
func (s *scope) show(file string) string {
	path := s.join(s.shown, file)
	if filepath.IsAbs(path) {
		// The scope may lie above the workspace.
		path = s.call.Rel(path)
	}
	if filepath.IsAbs(path) {
		if rel, ok := fspath.Rel(s.onDisk(file), s.workspace); ok {
			path = rel
		}
	}
	if path == "~" || strings.HasPrefix(path, "~"+string(filepath.Separator)) {
		return here + path
	}
	return path
}

// onDisk returns the absolute path, without links, of something that rg has named.
func (s *scope) onDisk(file string) string {
	return s.join(filepath.Join(s.dir, s.file), file)
}

// readable asks the host about files. Each must pass under the name that was
// read and under the caller's name for it, since a rule may know either.
func (s *scope) readable(ctx context.Context, files []string) (map[string]bool, error) {
	files = slices.Compact(files)
	paths := make([]string, 0, 2*len(files))
	for _, file := range files {
		paths = append(paths, s.onDisk(file))
	}
	if s.named != s.onDisk("") {
		for _, file := range files {
			paths = append(paths, s.join(s.named, file))
		}
	}
	answers, err := s.call.Readable(ctx, paths)
	if err != nil {
		return nil, err
	}
	readable := make(map[string]bool, len(files))
	for i, file := range files {
		readable[file] = answers[i] && answers[len(paths)-len(files)+i]
	}
	return readable, nil
}

// ownsGitignores reports whether rg should obey .gitignore files although no
// repository holds the scope, as in an unpacked archive. Told so, rg obeys them
// up to the root of the disk, where one above the project, such as a home
// folder's `*`, could hide everything.
func (s *scope) ownsGitignores() bool {
	top := s.dir
	if fspath.Within(top, s.workspace) {
		top = s.workspace
	}
	for dir := s.dir; ; dir = filepath.Dir(dir) {
		if exists(dir, ".git") || len(dir) < len(top) && exists(dir, ".gitignore") {
			return false
		}
		if dir == filepath.Dir(dir) {
			return true
		}
	}
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
