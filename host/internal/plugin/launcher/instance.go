package launcher

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// A plugin that fails is left alone for a time that doubles with each failure
// in a row. A call waits out a short pause, and is refused during a long one.
const (
	firstBackoff = 50 * time.Millisecond
	maxBackoff   = 30 * time.Second
	longBackoff  = time.Second
)

var errStopped = errors.New("it was stopped, because the host is closing or the configuration has changed; try again")

// instance is a plugin's process over time: not yet started, running, or failed
// and waiting for its next start.
type instance struct {
	identity
	launcher *Launcher
	standard bool
	log      hclog.Logger

	mu         sync.Mutex
	conn       *pluginconn.Conn
	attempt    *attempt                   // the start or reconfiguration under way
	wanted     *pluginv1.ConfigureRequest // nil until a set with it is in force
	configured *pluginv1.ConfigureRequest // what conn was last given
	described  *pluginv1.DescribeResponse
	cacheRead  bool
	inDemand   bool // a call needs it, not only a listing of tools
	users      int
	retired    bool
	failures   int
	failure    error
	retryAt    time.Time
}

// attempt is one try at getting a plugin ready. Callers that come meanwhile share it.
type attempt struct {
	began time.Time
	done  chan struct{}
	err   error
}

// wait returns when the attempt is done, or has been going for longer than age.
func (a *attempt) wait(ctx context.Context, age time.Duration) {
	ctx, cancel := context.WithDeadline(ctx, a.began.Add(age))
	defer cancel()
	select {
	case <-a.done:
	case <-ctx.Done():
	}
}

func newInstance(l *Launcher, id identity, p *Plugin) *instance {
	return &instance{identity: id, launcher: l, standard: p.Standard, log: l.opts.Logger.Named(id.name)}
}

func (i *instance) acquire(ctx context.Context) (*pluginconn.Conn, error) {
	for {
		conn, a, err := i.tryAcquire()
		if a == nil {
			return conn, err
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-a.done:
		}
		if a.err != nil {
			return nil, a.err
		}
	}
}

// tryAcquire returns the connection, or else an attempt to wait for, or else an error.
func (i *instance) tryAcquire() (*pluginconn.Conn, *attempt, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.inDemand = true
	i.noticeExit()
	pause := time.Until(i.retryAt)
	switch {
	case i.retired || i.wanted == nil:
		return nil, nil, errStopped
	case i.conn != nil && i.configured == i.wanted:
		i.users++
		return i.conn, nil, nil
	case i.attempt == nil && pause > longBackoff:
		return nil, nil, fmt.Errorf("%w; it is tried again in %s", i.failure, pause.Round(time.Second))
	}
	return nil, i.begin(), nil
}

func (i *instance) release() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.users--
	i.stopIfUnwanted()
}

func (i *instance) resetBackoff() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.failures = 0
}

func (i *instance) warm() {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.inDemand = true
	if i.conn == nil && i.failures == 0 && !i.retired {
		i.begin()
	}
}

// startIfUndescribed starts the plugin if its description is not cached, and
// returns that attempt, or else nil.
func (i *instance) startIfUndescribed(mayStart bool) *attempt {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.readCache()
	switch {
	case i.described != nil || !mayStart:
		return nil
	case i.attempt == nil && time.Until(i.retryAt) > 0:
		return nil
	}
	return i.begin()
}

func (i *instance) description() (*pluginv1.DescribeResponse, error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	switch {
	case i.described != nil:
		return i.described, nil
	case i.failure != nil:
		return nil, i.failure
	}
	return nil, ErrStarting
}

// want sets the plugin's configuration, and passes it on if the plugin runs.
func (i *instance) want(req *pluginv1.ConfigureRequest) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if proto.Equal(i.wanted, req) {
		return
	}
	if i.wanted != nil {
		i.failures, i.retryAt = 0, time.Time{} // the change may be the cure
	}
	i.wanted = req
	if i.conn != nil && i.inDemand {
		i.begin()
	}
}

// retire stops the plugin for good once its calls have ended. It returns false,
// and does nothing, for one that was never in force.
func (i *instance) retire() bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.retired = i.wanted != nil
	i.stopIfUnwanted()
	return i.retired
}

func (i *instance) running() *pluginconn.Conn {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.noticeExit()
	if i.configured == nil {
		return nil
	}
	return i.conn
}

// The methods below are called with mu held.

// stopIfUnwanted stops a retired plugin, and one that was started only to
// describe itself.
func (i *instance) stopIfUnwanted() {
	idle := i.conn != nil && i.attempt == nil && i.users == 0
	if idle && (i.retired || !i.inDemand) {
		i.launcher.background(i.conn.Close)
		i.conn, i.configured = nil, nil
	}
}

func (i *instance) noticeExit() {
	if i.conn == nil {
		return
	}
	if err := i.conn.Err(); err != nil {
		i.conn, i.configured = nil, nil
		i.fail(err)
	}
}

func (i *instance) fail(cause error) {
	if i.launcher.ctx.Err() != nil {
		return
	}
	if i.failure == nil || i.failure.Error() != cause.Error() || i.failures == 0 {
		i.log.Warn("the plugin failed", "cause", pluginconn.ForLog(cause))
	}
	i.failure = cause
	i.retryAt = time.Now().Add(min(firstBackoff<<min(i.failures, 20), maxBackoff))
	i.failures++
}

// begin returns the attempt under way, or begins one in the background.
func (i *instance) begin() *attempt {
	if i.attempt != nil {
		return i.attempt
	}
	a := &attempt{began: time.Now(), done: make(chan struct{})}
	if i.failures > 0 {
		a.began = time.Time{} // listings do not wait twice for the same plugin
	}
	pause := time.Until(i.retryAt)
	if !i.launcher.background(func() { i.finish(a, i.prepare(pause)) }) {
		a.err = errStopped
		close(a.done)
		return a
	}
	i.attempt = a
	return a
}
