package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// subject is the plugin under test.
type subject struct {
	name, binary string
	opts         Options
	scratch      string

	conn        *pluginconn.Conn
	description *pluginv1.DescribeResponse
	configured  bool
}

func newSubject(name, binary string, opts Options) (*subject, error) {
	opts.Timeout = cmp.Or(opts.Timeout, pluginconn.DefaultTimeout)
	scratch, err := os.MkdirTemp("", "errand-verify-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	s := &subject{name: name, binary: binary, opts: opts, scratch: scratch}
	if err := errors.Join(os.Mkdir(s.folder("home"), 0o700), os.Mkdir(s.folder("state"), 0o700), os.Mkdir(s.folder("work"), 0o700)); err != nil {
		s.close()
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	return s, nil
}

func (s *subject) folder(name string) string { return filepath.Join(s.scratch, name) }

func (s *subject) close() {
	s.stop()
	_ = os.RemoveAll(s.scratch) // it is in the temporary folder
}

func (s *subject) stop() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
}

// try tries a rule. After a failure the next rule gets a new process, so that
// one fault is reported once.
func (s *subject) try(ctx context.Context, r rule) error {
	if err := s.start(ctx); err != nil {
		return err
	}
	timeout := s.opts.Timeout
	if r.vital {
		timeout = max(timeout, pluginconn.DefaultTimeout)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it did not answer within %s", timeout))
	defer cancel()
	err := r.try(s, ctx)
	if _, mild := errors.AsType[doubt](err); err != nil && !mild {
		s.stop()
	}
	return err
}

func (s *subject) start(ctx context.Context) (err error) {
	if s.conn != nil {
		return nil
	}
	s.conn, err = pluginconn.Start(ctx, pluginconn.Options{Path: s.binary, Timeout: max(s.opts.Timeout, pluginconn.DefaultTimeout)})
	if err == nil && s.configured {
		err = s.configure(ctx)
	}
	return err
}

func (s *subject) handshake(ctx context.Context) error { return s.conn.Ping(ctx) }

func (s *subject) configure(ctx context.Context) error {
	settings := s.opts.Settings
	if schema := parseSchema(s.description.GetSettingsSchema()); settings == nil && len(schema.Required) > 0 {
		settings = sample(schema)
	}
	home := s.folder("home")
	err := s.conn.Configure(ctx, &pluginv1.ConfigureRequest{
		Settings: settings, Home: []byte(home), StateDir: []byte(s.folder("state")),
		Environment: &pluginv1.Environment{Host: [][]byte{[]byte("PATH=" + os.Getenv("PATH")), []byte("HOME=" + home)}},
	})
	if err != nil && s.opts.Settings == nil && settings != nil {
		return fmt.Errorf("with the made-up settings %s, %w", settings, err)
	}
	return err
}

func (s *subject) configureTwice(ctx context.Context) error {
	if err := s.configure(ctx); err != nil {
		return err
	}
	if err := s.configure(ctx); err != nil {
		return fmt.Errorf("the second time, %w", err)
	}
	s.configured = true
	return nil
}

func (s *subject) session() *pluginv1.Session {
	return &pluginv1.Session{Id: "verify", Agent: "verify", Workspace: []byte(s.folder("work"))}
}

func (s *subject) sessions(ctx context.Context) error {
	if _, err := s.conn.Diagnose(ctx, &pluginv1.DiagnoseRequest{Session: s.session()}); err != nil {
		return fmt.Errorf("asked to Diagnose, %w", err)
	}
	for _, id := range []string{s.session().GetId(), "unknown"} {
		if err := s.conn.EndSession(ctx, id); err != nil {
			return fmt.Errorf("told that the session %q had ended, %w", id, err)
		}
	}
	return nil
}

func (s *subject) exit(ctx context.Context) error {
	if err := s.conn.Err(); err != nil {
		return fmt.Errorf("while its host was still there, %w", err)
	}
	began := time.Now()
	s.conn.HangUp()
	select {
	case <-s.conn.Done():
		return nil
	case <-ctx.Done():
		return fmt.Errorf("it still ran %s after its stdin was closed", time.Since(began).Round(time.Second))
	}
}
