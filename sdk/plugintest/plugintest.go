// Package plugintest runs a plugin in its tests, as a process of its own and
// over the real transport:
//
//	func TestMain(m *testing.M) { plugintest.Main(m, main) }
//
//	func TestGreet(t *testing.T) {
//		p := plugintest.Start(t, plugintest.Options{})
//		result := p.Call("greet", map[string]any{"name": "world"})
//		...
//	}
//
// It stands in for a host that allows everything.
package plugintest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// asPlugin makes a test binary run main in place of its tests.
const asPlugin = "ERRAND_PLUGINTEST_MAIN"

// Main lets the test binary double as the plugin. Call it from TestMain with
// the plugin's main function. That function also runs when the plugin starts
// its own binary again, provided that it passes on its environment, or gives
// arguments of which the first is no -test. flag.
func Main(m *testing.M, main func()) {
	if os.Getenv(asPlugin) != "" || len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		main()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

// Options set the scene. Every field is optional.
type Options struct {
	// Binary is the plugin to start. The default is the test binary; see [Main].
	Binary string
	// Settings are the operator's settings, as anything that encodes to a JSON object.
	Settings any
	// Workspace, Home and StateDir default to new temporary folders.
	Workspace, Home, StateDir string
	// Environment is for commands. Its Host defaults to this process's PATH,
	// and HOME.
	Environment sdk.Environment
	// Execution is for commands. Its OutputBytes defaults to 64 KiB.
	Execution sdk.Execution
	// Readable answers [sdk.Call.Readable]. By default every path is.
	Readable func(path string) bool
	// ResultBytes is what calls get as [sdk.Call.ResultBytes].
	ResultBytes int
	// ChangedFiles is what calls get as [sdk.Call.ChangedFiles].
	ChangedFiles []string
}

// Plugin is a running plugin. It is stopped when the test ends. Its fields may
// be changed between calls, and a copy with another Session is another caller.
type Plugin struct {
	// Options are as given to Start, with the defaults filled in. After a change
	// to Settings or Environment, call [Plugin.Configure].
	Options
	// Session is who calls.
	Session sdk.Session
	// Conn is the connection, for what this package does not cover.
	Conn Conn

	conn *pluginconn.Conn
	t    testing.TB
}

// Conn is the connection to a plugin's process.
type Conn interface {
	// GRPC returns the connection for a generated client of the plugin protocol.
	GRPC() grpc.ClientConnInterface
	// PID returns the id of the process.
	PID() int
	// Done is closed when the process has ended.
	Done() <-chan struct{}
	// Close stops the plugin and waits until it is gone.
	Close()
}

// Start starts and configures a plugin, or fails the test.
func Start(t testing.TB, opts Options) *Plugin {
	t.Helper()
	fillDefaults(t, &opts)
	env := []string{asPlugin + "=1"}
	if _, set := os.LookupEnv("GORACE"); !set {
		env = append(env, "GORACE=atexit_sleep_ms=0") // or each plugin takes a second to exit
	}
	conn, err := pluginconn.Start(t.Context(), pluginconn.Options{
		Path:    opts.Binary,
		Env:     env,
		Logger:  hclog.New(&hclog.LoggerOptions{Name: "plugin", Output: t.Output(), Level: hclog.Debug}),
		Timeout: time.Minute, // tests share the machine with a compiler
	})
	if err != nil {
		t.Fatalf("starting the plugin: %v", err)
	}
	t.Cleanup(conn.Close)
	p := &Plugin{Options: opts, Conn: conn, conn: conn, t: t, Session: sdk.Session{ID: rand.Text(), Agent: "test", Workspace: opts.Workspace}}
	if err := p.Configure(); err != nil {
		t.Fatalf("configuring the plugin: %v", err)
	}
	return p
}

func fillDefaults(t testing.TB, opts *Options) {
	t.Helper()
	var err error
	if opts.Binary == "" {
		opts.Binary, err = os.Executable()
	} else {
		opts.Binary, err = filepath.Abs(opts.Binary)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, dir := range []*string{&opts.Workspace, &opts.Home, &opts.StateDir} {
		if *dir == "" {
			*dir = resolve(t.TempDir(), false)
		}
	}
	if opts.Environment.Host == nil {
		opts.Environment.Host = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + opts.Home}
	}
	if opts.Execution.OutputBytes == 0 {
		opts.Execution.OutputBytes = 64 << 10
	}
}

// Configure sends the plugin its Options again, and returns its refusal if any.
func (p *Plugin) Configure() error {
	env := p.Environment
	return p.conn.Configure(p.t.Context(), &pluginv1.ConfigureRequest{
		Settings: p.encode(p.Settings),
		Home:     []byte(p.Home),
		StateDir: []byte(p.StateDir),
		Environment: &pluginv1.Environment{
			Host: wire.Bytes(env.Host), LoginShell: env.LoginShell, Set: env.Set, Unset: env.Unset,
			BinDirs: wire.Bytes(env.BinDirs), ShellSettings: env.ShellSettings,
		},
	})
}

// EndSession tells the plugin that Session is over.
func (p *Plugin) EndSession() {
	p.t.Helper()
	if err := p.conn.EndSession(context.Background(), p.Session.ID); err != nil {
		p.t.Errorf("ending the session: %v", err)
	}
}

// Diagnose returns what the plugin would tell `errand doctor`.
func (p *Plugin) Diagnose() []sdk.Finding {
	p.t.Helper()
	found, err := p.conn.Diagnose(p.t.Context(), &pluginv1.DiagnoseRequest{Session: convert.SessionToProto(p.Session), Execution: convert.ExecutionToProto(p.Execution)})
	if err != nil {
		p.t.Errorf("diagnosing: %v", err)
	}
	var findings []sdk.Finding
	for _, f := range found {
		findings = append(findings, sdk.Finding{Subject: f.GetSubject(), Detail: f.GetDetail(), Fix: f.GetFix(), Note: f.GetNote()})
	}
	return findings
}

// encode takes a string or a json.RawMessage as JSON text already.
func (p *Plugin) encode(value any) []byte {
	switch value := value.(type) {
	case nil:
		return nil
	case string:
		return []byte(value)
	case json.RawMessage:
		return value
	}
	data, err := json.Marshal(value)
	if err != nil {
		p.t.Errorf("encoding %T: %v", value, err)
	}
	return data
}
