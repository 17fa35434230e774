package rewrite

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/errand/errand/plugins/internal/folder"
)

// lockWait ends before MCP clients give up on a call, so that the model learns why.
const lockWait = 45 * time.Second

// lock takes the lock that serializes changes to the files of a folder. A lock on
// the file would not outlast the rename, and a lock file beside it would be litter.
// The system releases it when its holder dies.
func lock(ctx context.Context, dir *folder.Folder, lockDir string) (unlock func(), err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, lockWait, ErrBusy)
	defer cancel()
	leave, err := waitForTurn(ctx, dir.Path())
	if err != nil {
		return nil, err
	}
	wait := folderLock(dir)

	// The system's wait cannot be interrupted. One that is given up keeps the turn
	// until it ends, so a stuck folder ties up one thread however often it is tried.
	type outcome struct {
		release func()
		err     error
	}
	taken := make(chan outcome)
	go func() {
		release, err := wait()
		if err != nil {
			release, err = lockFallback(ctx, dir.Path(), lockDir)
		}
		unlock := func() {
			if err == nil {
				release()
			}
			leave()
		}
		select {
		case taken <- outcome{unlock, err}:
		case <-ctx.Done():
			unlock()
		}
	}()
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case got := <-taken:
		if got.err != nil {
			got.release()
			return nil, got.err
		}
		return got.release, nil
	}
}

// lockFallback locks a file of errand's own in place of a folder that cannot be
// locked. Folders share a fixed number of them, so none need ever be removed.
func lockFallback(ctx context.Context, path, lockDir string) (release func(), err error) {
	name := fmt.Sprintf("folder-%02x", byte(crc32.ChecksumIEEE([]byte(strings.ToLower(path)))))
	file := flock.New(filepath.Join(lockDir, name))
	err = os.MkdirAll(lockDir, 0o700)
	if err == nil {
		_, err = file.TryLockContext(ctx, 2*time.Millisecond)
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, fmt.Errorf("taking a lock in %s: %s", lockDir, err.Error()) // not to be taken for the file's own error
	}
	return func() { _ = file.Unlock() }, nil
}

// queues lines up this process's calls by folder, in order of arrival.
var queues = struct {
	sync.Mutex
	byPath map[string]*queue
}{byPath: map[string]*queue{}}

type queue struct {
	turn    chan struct{}
	members int
}

func waitForTurn(ctx context.Context, path string) (leave func(), err error) {
	queues.Lock()
	q := queues.byPath[path]
	if q == nil {
		q = &queue{turn: make(chan struct{}, 1)}
		queues.byPath[path] = q
	}
	q.members++
	queues.Unlock()

	quit := func() {
		queues.Lock()
		defer queues.Unlock()
		q.members--
		if q.members == 0 {
			delete(queues.byPath, path)
		}
	}
	select {
	case q.turn <- struct{}{}:
		return func() { <-q.turn; quit() }, nil
	case <-ctx.Done():
		quit()
		return nil, context.Cause(ctx)
	}
}
