package lsp

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/errand/errand/internal/filestamp"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/plugins/internal/transcript"
	"github.com/errand/errand/plugins/lsp/internal/client"
	"github.com/errand/errand/plugins/lsp/internal/source"
	"github.com/errand/errand/plugins/lsp/internal/tree"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

// stderrBytes is how much of a failed server's error output is shown.
const stderrBytes = 1 << 10

// server is a running language server.
type server struct {
	process     *process.Process
	client      *client.Client
	initialized bool

	// What it started with. It is replaced when any of these has changed.
	config  *sdk.Config
	sandbox *sdk.Sandbox
	setup   map[string]filestamp.Stamp

	// sources follows all the workspace, since a project may import its neighbors.
	sources *tree.Tree
	// pending are the changes that the server has not been told of.
	pending map[string]tree.Kind
	// unlisted says that it has been given only some of the sources, and cannot find the rest.
	unlisted bool

	// stderr may be read once stderrDone is closed.
	stderr     transcript.Stream
	stderrDone chan struct{}
}

func startServer(ctx context.Context, runner *process.Runner, call *sdk.Call, p *project) (*server, error) {
	// The scan comes first, so that no change falls between it and the server's own reading.
	sources := tree.New(call.Session.Workspace, func(name string) bool {
		return p.isSource(name) || slices.Contains(p.rootFiles, name) || p.isSetup(name)
	})
	setup := p.setupStamps()
	started, err := runner.Start(ctx, call, p.processCommand())
	if err != nil {
		sources.Close()
		return nil, err
	}
	s := &server{
		process: started, client: client.New(started.Stdout, started.Stdin, p.clientOptions()),
		config: call.Config, sandbox: call.Execution.Sandbox, setup: setup,
		sources: sources, pending: map[string]tree.Kind{},
		stderr: transcript.NewStream(stderrBytes), stderrDone: make(chan struct{}),
	}
	go func() {
		_, _ = io.Copy(&s.stderr, started.Stderr) // any error is the end of it
		close(s.stderrDone)
		<-started.Done()
		sources.Close()
	}()
	return s, nil
}

// catchUp notes what has changed on the disk. It reports false if a new server must take over.
func (s *server) catchUp(call *sdk.Call, p *project) bool {
	select {
	case <-s.client.Disconnected():
		return false
	case <-s.process.Done():
		return false
	default:
	}
	for path, kind := range s.sources.Changes() {
		if p.isSetup(filepath.Base(path)) && fspath.Within(path, p.root) {
			return false
		}
		if kind != tree.Modified || s.pending[path] != tree.Created {
			s.pending[path] = kind
		}
	}
	return len(s.pending) <= client.MaxOpen/2 &&
		s.config == call.Config && reflect.DeepEqual(s.sandbox, call.Execution.Sandbox) && maps.Equal(s.setup, p.setupStamps())
}

// serve brings the server up to date, and calls ask.
func (s *server) serve(ctx context.Context, call *sdk.Call, p *project, ask func(*query) error) error {
	// No context interrupts a write to a server that has stopped reading.
	deadline, _ := ctx.Deadline()
	watchdog := time.AfterFunc(time.Until(deadline)+time.Second, s.process.Close)
	defer watchdog.Stop()

	q := &query{server: s, call: call, project: p, files: map[string]*source.File{}}
	if !s.initialized {
		if err := s.client.Initialize(ctx); err != nil {
			return err
		}
		if err := q.openFirstSources(ctx); err != nil {
			return err
		}
		s.initialized = true
	}
	if err := q.sendChanges(ctx); err != nil {
		return err
	}
	return ask(q)
}

// lastWords stops a server that has failed, and says how it ended.
func (s *server) lastWords(call *sdk.Call, cause error) string {
	select {
	case <-s.process.Done(): // it is exiting by itself
	case <-time.After(time.Second):
	}
	s.process.Close()
	<-s.stderrDone
	words := cause.Error()
	if exit := s.process.Wait(); exit.Code > 0 {
		words = fmt.Sprintf("it exited with code %d", exit.Code)
	}
	output, _ := s.stderr.Text(stderrBytes, call)
	return strings.TrimSpace(words + "\n" + output)
}
