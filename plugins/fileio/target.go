package fileio

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/plugins/internal/folder"
	"github.com/errand/errand/sdk"
)

// maxPath is the longest path that any system takes.
const maxPath = 32 << 10

// target is the file or folder that a call names.
type target struct {
	call *sdk.Call
	// path is absolute, with its links unresolved. It is planned and shown, and
	// what is opened is where it led when it was judged.
	path string
}

// newTarget checks the text of a path. It does not look at the disk.
func newTarget(call *sdk.Call, name string) (target, error) {
	switch {
	case len(name) > maxPath:
		return target{}, sdk.Errorf(sdk.CodeTooLarge, "the path is %d bytes long, which no file system allows", len(name))
	case strings.ContainsRune(name, 0):
		return target{}, sdk.Errorf(sdk.CodeInvalidArgument, "the path holds a NUL character, which no file name can")
	}
	return target{call: call, path: call.Path(name)}, nil
}

// newFileTarget is like newTarget, for a path that must name a file.
func newFileTarget(call *sdk.Call, name string) (target, error) {
	switch {
	case name == "":
		return target{}, sdk.Errorf(sdk.CodeInvalidArgument, "file_path is empty; name a file")
	case os.IsPathSeparator(name[len(name)-1]):
		return target{}, sdk.Errorf(sdk.CodeInvalidArgument, "%q names a directory; %s", plaintext.Clip(name, 200), directoryAdvice(call))
	}
	return newTarget(call, name)
}

// directoryAdvice is for a caller that gave a directory where a file belongs.
func directoryAdvice(call *sdk.Call) string {
	if call.Offers("list_directory") {
		return "name a file, or use list_directory"
	}
	return "name a file"
}

func (t target) judged() (string, error) { return t.call.Judged(t.path) }

// String returns the path as messages show it.
func (t target) String() string { return strconv.Quote(t.call.Rel(t.path)) }

// explain turns an error from opening or reading the target into one that tells
// a model what to do.
func (t target) explain(ctx context.Context, err error) error {
	if _, ok := errors.AsType[*sdk.Error](err); ok {
		return err
	}
	if special, ok := errors.AsType[*folder.NotRegularError](err); ok {
		if special.Mode.IsDir() {
			return sdk.Errorf(sdk.CodeInvalidArgument, "%s is a directory; %s", t, directoryAdvice(t.call))
		}
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s is a %s, and only regular files are read or written", t, folder.Kind(special.Mode))
	}
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return sdk.Errorf(sdk.CodeUnavailable, "the call was canceled, and %s is unchanged", t)
	case errors.Is(err, folder.ErrLink) && t.differsByProcess():
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s is another file in each process, so the file tools cannot open it; use a command, or name a file under /proc/PID", t)
	case errors.Is(err, folder.ErrLink):
		return sdk.Errorf(sdk.CodeConflict, "%s leads through a symbolic link that loops, or that appeared after the call was judged; check the path and call again", t)
	case errors.Is(err, folder.ErrNotFolder):
		return sdk.Errorf(sdk.CodeNotFound, "%s does not exist: a part of its path is a file, not a directory", t)
	case errors.Is(err, fs.ErrNotExist):
		return sdk.Errorf(sdk.CodeNotFound, "%s does not exist. %s", t, t.suggest(ctx))
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return sdk.Errorf(sdk.CodeDenied, "the system refuses access to %s (%v); check its permissions and those of its directory", t, cause(err))
	case errors.Is(err, syscall.ENAMETOOLONG):
		return sdk.Errorf(sdk.CodeInvalidArgument, "%s is too long a name for its file system; use a shorter one", plaintext.Clip(t.String(), 300))
	}
	return sdk.Errorf(sdk.CodeInternal, "%s: %v", t, cause(err))
}

// differsByProcess reports whether the target leads through one of the links
// that the host leaves unresolved, as /dev/stdin and /proc/mounts do.
func (t target) differsByProcess() bool {
	judged, _ := t.judged()
	return slices.ContainsFunc([]string{"/proc/self/", "/proc/thread-self/", "/dev/fd/"}, func(own string) bool {
		return strings.HasPrefix(judged+"/", own)
	})
}

// cause drops the path from an error, which may be that of a temporary file.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// readableAs asks whether the caller may read some files, both by the paths that it
// named and by their resolved paths, since a rule may match either.
func readableAs(ctx context.Context, call *sdk.Call, named, actual []string) ([]bool, error) {
	if len(named) == 0 || named[0] == actual[0] {
		return call.Readable(ctx, named)
	}
	both, err := call.Readable(ctx, append(named[:len(named):len(named)], actual...))
	if err != nil {
		return nil, err
	}
	for i := range named {
		both[i] = both[i] && both[len(named)+i]
	}
	return both[:len(named)], nil
}
