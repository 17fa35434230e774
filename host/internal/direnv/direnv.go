// Package direnv gets from direnv what a workspace's .envrc changes in the
// environment, and follows the files that this depends on. It starts no process
// itself: the caller runs the script, as it would run any command.
package direnv

import (
	"cmp"
	"compress/zlib"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/plaintext"
)

// script prints the path of direnv's record that the .envrc is allowed, and then
// the changes as JSON. The record is required even where direnv would do without,
// since its whitelist trusts a folder whoever writes in it. The variables are
// unset so that direnv loads afresh under a shell in which it is active.
const script = `command -v direnv >/dev/null || exit 100
unset DIRENV_FILE DIRENV_DIR DIRENV_WATCHES
record=$(direnv status | sed -n 's/^Found RC allowPath //p')
printf '%s\n' "$record"
[ -e "$record" ] || exit 101
direnv export json`

// The script's own exit codes.
const (
	exitNoDirenv   = 100
	exitNotAllowed = 101
)

// An .envrc chooses what is watched, and each file costs every command a stat.
const (
	maxWatched      = 1000
	maxWatchesBytes = 1 << 20
)

// searchInterval is how long it may take to notice a new .envrc above the
// workspace. Looking for it every time adds 0.03 of a spawn of Bash to a command.
const searchInterval = time.Second

// Output is how the script ended.
type Output struct {
	Stdout string `json:"stdout"`
	// ExitCode is nil if the script was stopped.
	ExitCode *int `json:"exit_code"`
}

// RunFunc runs a shell script in the workspace.
type RunFunc func(ctx context.Context, script string) (Output, error)

// ErrNoShell is for a [RunFunc] that has nothing to run a script with. The .envrc then does not apply.
var ErrNoShell = errors.New("there is no shell to run direnv")

// Loader loads the .envrc of one workspace. It is safe for concurrent use.
type Loader struct {
	workspace string

	// asked is set once it is known that there is no .envrc, or Changes has been called.
	asked atomic.Bool
	// noneAboveUntil is the time, in Unix nanoseconds, of the next search above the workspace.
	noneAboveUntil atomic.Int64

	mu   sync.Mutex
	last loaded
}

// loaded is the outcome of one run of the script.
type loaded struct {
	// path is the .envrc, and empty if there is none.
	path    string
	changes []string
	// note says why there are no changes, until it has been taken.
	note   string
	stamps map[string]filestamp.Stamp
}

// NewLoader returns a loader that has run nothing yet.
func NewLoader(workspace string) *Loader { return &Loader{workspace: workspace} }

// Pending reports whether there is an .envrc that nobody has asked for yet. It
// looks only until the answer is no, and then costs nothing.
func (l *Loader) Pending() bool {
	if !l.asked.Load() && l.find() == "" {
		l.asked.Store(true)
	}
	return !l.asked.Load()
}

// find returns the .envrc that direnv would use: the nearest at or above the
// workspace. It returns "" if there is none.
func (l *Loader) find() string {
	for dir := l.workspace; ; dir = filepath.Dir(dir) {
		if dir != l.workspace && time.Now().UnixNano() < l.noneAboveUntil.Load() {
			return ""
		}
		path := filepath.Join(dir, ".envrc")
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			return path
		}
		if dir == filepath.Dir(dir) {
			l.noneAboveUntil.Store(time.Now().Add(searchInterval).UnixNano())
			return ""
		}
	}
}

// Changes returns NAME=VALUE for each variable that the .envrc sets, and NAME for
// each that it removes. It runs the script only if a file has changed since the
// last time. An error means that the script could not be run at all.
func (l *Loader) Changes(ctx context.Context, run RunFunc) ([]string, error) {
	defer l.asked.Store(true)
	path := l.find()
	l.mu.Lock()
	defer l.mu.Unlock()
	if path == "" {
		l.last = loaded{}
		return nil, nil
	}
	if l.last.path == path && l.last.upToDate() {
		return l.last.changes, nil
	}
	began := time.Now()
	output, err := run(ctx, script)
	if errors.Is(err, ErrNoShell) {
		return nil, nil
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	l.last = interpret(path, output, began)
	return l.last.changes, nil
}

// TakeNote says why the .envrc does not apply, once for each attempt to load it.
// Otherwise it returns "".
func (l *Loader) TakeNote() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	note := l.last.note
	l.last.note = ""
	return note
}

func (l *loaded) upToDate() bool {
	for path, stamp := range l.stamps {
		if stampOf(path) != stamp {
			return false
		}
	}
	return true
}

// stampOf returns the zero stamp for a missing file.
func stampOf(path string) filestamp.Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return filestamp.Stamp{}
	}
	return filestamp.Of(info)
}

func interpret(path string, output Output, began time.Time) loaded {
	result := loaded{path: path, stamps: map[string]filestamp.Stamp{}}
	record, exported, _ := strings.Cut(output.Stdout, "\n")
	var variables map[string]*string
	decodeErr := json.Unmarshal([]byte(exported), &variables)

	// What the .envrc printed stays out of the notes, since its secrets are not known.
	name := plaintext.Line(path)
	switch {
	case output.ExitCode == nil:
		result.note = fmt.Sprintf("%s took too long, so its variables are not set. The operator can run `direnv reload` there.", name)
	case *output.ExitCode == exitNoDirenv:
	case *output.ExitCode == exitNotAllowed:
		result.note = fmt.Sprintf("%s is not allowed in direnv as it is now, or is hidden by the sandbox, so its variables are not set. "+
			"Only the operator can run `direnv allow`.", name)
	case *output.ExitCode != 0 || decodeErr != nil:
		result.note = fmt.Sprintf("%s failed, so its variables are not set. `direnv exec . true` shows why.", name)
	default:
		result.changes = changesIn(variables)
	}

	for _, file := range append(watchedBy(variables["DIRENV_WATCHES"]), path, record) {
		stamp := stampOf(file)
		// A file that changed while the script ran may have been read before that.
		if stamp.Changed > began.UnixNano() && stamp.Changed <= time.Now().UnixNano() {
			stamp = filestamp.Stamp{}
		}
		result.stamps[file] = stamp
	}
	return result
}

// changesIn leaves out direnv's own variables, which hold the others in a form that cannot be masked.
func changesIn(variables map[string]*string) (changes []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		switch {
		case name == "", strings.HasPrefix(name, "DIRENV_"), strings.ContainsAny(name, "=\x00"):
		case value == nil:
			changes = append(changes, name)
		case !strings.ContainsRune(*value, 0):
			changes = append(changes, name+"="+*value)
		}
	}
	return changes
}

// watchedBy decodes the list of files on whose change direnv itself would reload.
func watchedBy(encoded *string) (paths []string) {
	if encoded == nil {
		return nil
	}
	reader, err := zlib.NewReader(base64.NewDecoder(base64.URLEncoding, strings.NewReader(*encoded)))
	if err != nil {
		return nil
	}
	var watches []struct{ Path string }
	if err := json.NewDecoder(io.LimitReader(reader, maxWatchesBytes)).Decode(&watches); err != nil {
		return nil
	}
	for _, watch := range watches[:min(len(watches), maxWatched)] {
		paths = append(paths, watch.Path)
	}
	return paths
}
