package launcher

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/testkit"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

func newLauncher(t *testing.T, stateDir string) *Launcher {
	l := New(Options{StateDir: stateDir, Logger: hclog.NewNullLogger()})
	t.Cleanup(l.Close)
	return l
}

// apply puts a configuration of these plugins in force.
func apply(l *Launcher, plugins ...config.Plugin) *Set {
	set := l.Find(&config.Config{Plugins: plugins})
	l.Apply(set)
	return set
}

func hello(t *testing.T) config.Plugin {
	return config.Plugin{Name: "hello", Enabled: true, Directory: testkit.BuildPlugin(t, "hello", "./examples/plugins/hello")}
}

func acquire(t *testing.T, p *Plugin) (*pluginconn.Conn, func()) {
	t.Helper()
	conn, release, err := p.Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return conn, release
}

func TestAPluginStartsOnFirstUseAndIsShared(t *testing.T) {
	p := apply(newLauncher(t, t.TempDir()), hello(t)).Plugin("hello")
	if p.instance.running() != nil {
		t.Error("it started before it was needed")
	}
	first, release := acquire(t, p)
	release()
	second, release := acquire(t, p)
	release()
	if first != second {
		t.Error("it was started twice")
	}
}

func TestAnotherHostDescribesAPluginWithoutStartingIt(t *testing.T) {
	stateDir := t.TempDir()
	for _, wantStart := range []bool{true, false} {
		p := apply(newLauncher(t, stateDir), hello(t)).Plugin("hello")
		if started := p.startIfUndescribed() != nil; started != wantStart {
			t.Errorf("started: %v, want %v", started, wantStart)
		}
		described := p.Describe(t.Context(), pluginconn.DefaultTimeout)
		if len(described.Description.GetTools()) != 1 {
			t.Fatalf("got %+v", described)
		}
	}
}

func TestAPluginThatHasExitedIsStartedAgain(t *testing.T) {
	p := apply(newLauncher(t, t.TempDir()), hello(t)).Plugin("hello")
	first, release := acquire(t, p)
	release()
	first.Close()
	<-first.Done()

	second, release := acquire(t, p)
	defer release()
	if err := second.Ping(t.Context()); err != nil {
		t.Error(err)
	}
}

func TestARemovedPluginStopsAfterItsLastCall(t *testing.T) {
	l := newLauncher(t, t.TempDir())
	p := apply(l, hello(t)).Plugin("hello")
	conn, release := acquire(t, p)

	apply(l)
	if err := conn.Ping(t.Context()); err != nil {
		t.Errorf("it was stopped during a call: %v", err)
	}
	if _, _, err := p.Acquire(t.Context()); !errors.Is(err, errStopped) {
		t.Errorf("a new call got %v", err)
	}
	release()
	<-conn.Done()
}

func TestAPluginThatKeepsFailingIsRefusedForAWhile(t *testing.T) {
	p := apply(newLauncher(t, t.TempDir()), hello(t)).Plugin("hello")
	p.instance.mu.Lock()
	for range 10 {
		p.instance.fail(errors.New("it crashed"))
	}
	p.instance.mu.Unlock()
	_, _, err := p.Acquire(t.Context())
	if err == nil || !strings.Contains(err.Error(), "it crashed; it is tried again in") {
		t.Errorf("got %v", err)
	}
}

func TestAMissingPluginIsNamedAndNoticedWhenItAppears(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "tools")
	set := apply(newLauncher(t, t.TempDir()), config.Plugin{Name: "tools", Enabled: true, Directory: dir})
	err := set.Describe(t.Context(), 0)[0].Err
	if err == nil || !strings.Contains(err.Error(), dir+" does not exist") || set.Stale() {
		t.Errorf("got %v, and stale is %v", err, set.Stale())
	}
	if err := os.MkdirAll(filepath.Join(dir, "bin"), 0o755); err != nil {
		t.Fatal(err)
	}
	if !set.Stale() {
		t.Error("the new folder went unnoticed")
	}
}

func TestADescriptionThatClientsWouldRefuseIsRefused(t *testing.T) {
	object := []byte(`{"type":"object"}`)
	for want, tools := range map[string][]*pluginv1.Tool{
		"a name is 1 to 64": {{Name: "a b", InputSchema: object}},
		"two tools named":   {{Name: "a", InputSchema: object}, {Name: "a", InputSchema: object}},
		"the input schema":  {{Name: "a", InputSchema: []byte(`{"type":"array"}`)}},
	} {
		err := CheckDescription(&pluginv1.DescribeResponse{Tools: tools})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
