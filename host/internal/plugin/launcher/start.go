package launcher

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/plugin/pin"
	"github.com/errand/errand/internal/pluginconn"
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
		var err error
		if conn, err = i.start(ctx); err != nil {
			return err
		}
	}

	i.mu.Lock()
	wanted, description, inDemand := i.wanted, i.described, i.inDemand
	i.mu.Unlock()
	if wanted == nil || !inDemand {
		return nil
	}
	if problems := checkSettings(description.GetSettingsSchema(), wanted.GetSettings()); len(problems) > 0 {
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
	if a.err = err; err != nil {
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
	if !i.launcher.background(func() { i.attend(conn) }) {
		conn.Close()
		return nil, errStopped
	}

	// Only a standard plugin is known to be all in its binary. Another may be a
	// script that loads the rest.
	description := i.cached(stamp)
	if description == nil || !i.standard {
		known := description
		if description, err = conn.Describe(ctx); err == nil {
			err = CheckDescription(description)
		}
		if err != nil {
			conn.Close()
			return nil, err
		}
		if !proto.Equal(known, description) {
			i.cache(stamp, description)
		}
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

func (i *instance) connect(ctx context.Context) (*pluginconn.Conn, error) {
	if i.attach != "" {
		return pluginconn.Attach(ctx, i.attach, 0)
	}
	if _, err := os.Stat(i.binary); i.standard && errors.Is(err, fs.ErrNotExist) {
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

// attend releases a process when it ends, and ends it with the host.
func (i *instance) attend(conn *pluginconn.Conn) {
	select {
	case <-conn.Done():
		i.mu.Lock()
		i.noticeExit()
		i.mu.Unlock()
	case <-i.launcher.ctx.Done():
	}
	conn.Close()
}
