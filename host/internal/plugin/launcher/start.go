package launcher

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/plugin/pin"
	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// prepare is the work of an attempt: it starts the plugin unless that runs, and
// configures it if it is in demand.
func (i *instance) prepare(pause time.Duration) error {
	ctx := i.launcher.ctx
	if pause > 0 {
		select {
		case <-ctx.Done():
			return errStopped
		case <-time.After(pause):
		}
	}
	i.mu.Lock()
	conn := i.conn
	i.mu.Unlock()
	if conn == nil {
		started, err := i.start(ctx)
		if err != nil {
			return err
		}
		conn = started
	}

	i.mu.Lock()
	wanted, description, inDemand := i.wanted, i.described, i.inDemand
	i.mu.Unlock()
	if wanted == nil || !inDemand {
		return nil
	}
	problems := checkSettings(description.GetSettingsSchema(), wanted.GetSettings())
	if len(problems) > 0 {
		return fmt.Errorf("its settings are wrong: %s See `errand config validate`", problems[0].detail)
	}
	if err := conn.Configure(ctx, wanted); err != nil {
		return err
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.conn == conn {
		i.configured = wanted
	}
	return nil
}

func (i *instance) finish(a *attempt, err error) {
	i.mu.Lock()
	defer i.mu.Unlock()
	a.err = err
	if err != nil {
		i.fail(err)
	}
	i.attempt = nil
	close(a.done)
	i.stopIfUnwanted()
}

// start starts the process and learns its description.
func (i *instance) start(ctx context.Context) (*pluginconn.Conn, error) {
	stamp := pin.FileStamp(i.binary) // before the start, so that a swap cannot be missed
	conn, err := i.connect(ctx)
	if err != nil {
		return nil, err
	}
	if !i.launcher.background(func() { i.supervise(conn) }) {
		conn.Close()
		return nil, errStopped
	}

	description, err := i.describe(ctx, conn, stamp)
	if err != nil {
		conn.Close()
		return nil, err
	}

	i.mu.Lock()
	changed := !proto.Equal(i.described, description)
	if changed {
		i.described = description
	}
	i.conn, i.configured = conn, nil
	i.mu.Unlock()
	if changed {
		i.launcher.opts.Described()
	}
	return conn, nil
}

// describe returns the description of a plugin that has just started.
func (i *instance) describe(ctx context.Context, conn *pluginconn.Conn, stamp string) (*pluginv1.DescribeResponse, error) {
	cached := i.cached(stamp)
	// Only a standard plugin is known to be all in its binary. Another may be a
	// script that loads the rest, so it is asked at every start.
	if cached != nil && i.standard {
		return cached, nil
	}
	description, err := conn.Describe(ctx)
	if err != nil {
		return nil, err
	}
	if err := CheckDescription(description); err != nil {
		return nil, err
	}
	if !proto.Equal(cached, description) {
		i.cache(stamp, description)
	}
	return description, nil
}

func (i *instance) connect(ctx context.Context) (*pluginconn.Conn, error) {
	if i.attach != "" {
		return pluginconn.Attach(ctx, i.attach, 0)
	}
	if i.standard && !exists(i.binary) {
		return nil, fmt.Errorf("%s is missing; install all of errand's binaries in one folder", i.binary)
	}
	if i.pin != "" {
		if err := pin.Check(filepath.Dir(i.binary), filepath.Base(i.binary), i.pin); err != nil {
			return nil, err
		}
	}
	sockets, release := claimSocketDir(i.launcher.opts.StateDir)
	defer release()
	opts := pluginconn.Options{Path: i.binary, Logger: i.log, SocketDir: sockets}
	if i.standard {
		opts.Env = i.launcher.opts.StandardEnv
	}
	return pluginconn.Start(ctx, opts)
}

// supervise cleans up when the process exits, and stops it when the host closes.
func (i *instance) supervise(conn *pluginconn.Conn) {
	select {
	case <-conn.Done():
		i.mu.Lock()
		i.noticeExit()
		i.mu.Unlock()
	case <-i.launcher.ctx.Done():
	}
	conn.Close()
}
