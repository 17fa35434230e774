package launcher

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/plugin/pin"
	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// Set is the plugins of one configuration. It is never changed.
type Set struct {
	Config *config.Config
	// Plugins are in the configuration's order, disabled ones included.
	Plugins []*Plugin
}

// Plugin is a `plugin` block and what was found for it.
type Plugin struct {
	config.Plugin
	// Binary and BinDir are each empty if the plugin has none.
	Binary, BinDir string

	problem  error     // why it cannot be used at all
	stamp    string    // of its files when the pin was checked
	instance *instance // nil if there is nothing to run
}

// Stale reports whether the files of a plugin have changed since they were found, in
// a way that matters: a pinned one was touched, or a missing one has appeared.
func (s *Set) Stale() bool {
	for _, p := range s.Plugins {
		switch {
		case !p.Enabled:
		case p.stamp != "":
			if pin.Stamp(p.Directory, BinaryName(p.Name)) != p.stamp {
				return true
			}
		case p.problem != nil:
			if locate(p.Plugin).problem == nil {
				return true
			}
		}
	}
	return false
}

// Protected lists the files and folders that no tool may write.
func (s *Set) Protected() []string {
	paths := []string{s.Config.Path, config.MachinePath()}
	if self, err := executable(); err == nil {
		paths = append(paths, self)
	}
	for _, p := range s.Plugins {
		if p.Directory != "" {
			paths = append(paths, p.Directory)
		} else if p.Binary != "" {
			paths = append(paths, p.Binary)
		}
	}
	return paths
}

// Plugin finds a plugin by name, or returns nil.
func (s *Set) Plugin(name string) *Plugin {
	for _, p := range s.Plugins {
		if p.Name == name {
			return p
		}
	}
	return nil
}

// ErrStarting is the cause of a plugin that has not described itself yet.
var ErrStarting = errors.New("it is still starting")

// Described is what a plugin offers, or why that is not known.
type Described struct {
	*Plugin
	// Description is nil for a plugin that is only a bin/ folder, and for a
	// disabled one that has never run.
	Description *pluginv1.DescribeResponse
	// Err names the plugin and the cause.
	Err error
}

// Describe says what each plugin offers, and starts those for which that is not
// known. Plugins other than the standard ones get only so long, counted from
// their start, so that one which hangs does not hold up the rest.
func (s *Set) Describe(ctx context.Context, wait time.Duration) []Described {
	// All are started before any is waited for, so that they start side by side.
	for _, p := range s.Plugins {
		p.startIfUndescribed()
	}
	all := make([]Described, len(s.Plugins))
	for n, p := range s.Plugins {
		all[n] = p.Describe(ctx, wait)
	}
	return all
}

// Describe is like [Set.Describe], for one plugin.
func (p *Plugin) Describe(ctx context.Context, wait time.Duration) Described {
	if p.Standard {
		wait = pluginconn.DefaultTimeout
	}
	if start := p.startIfUndescribed(); start != nil {
		start.wait(ctx, wait)
	}
	described := Described{Plugin: p}
	err := p.problem
	if p.instance != nil && err == nil {
		described.Description, err = p.instance.description()
	}
	if p.Enabled && err != nil {
		described.Err = p.Unavailable(err)
	}
	return described
}

// startIfUndescribed returns the start to wait for, or nil if there is none.
func (p *Plugin) startIfUndescribed() *attempt {
	if p.instance == nil || p.problem != nil {
		return nil
	}
	// Disabling another's plugin keeps its code from running at all.
	return p.instance.startIfUndescribed(p.Enabled || p.Standard)
}

// Acquire returns the plugin's connection, started and configured. The plugin
// keeps running at least until release is called.
func (p *Plugin) Acquire(ctx context.Context) (conn *pluginconn.Conn, release func(), err error) {
	switch {
	case !p.Enabled:
		err = fmt.Errorf("it is switched off in %s", p.Range.Filename)
	case p.problem != nil:
		err = p.problem
	case p.instance == nil:
		err = fmt.Errorf("its directory %s holds no %s", p.Directory, BinaryName(p.Name))
	default:
		conn, err = p.instance.acquire(ctx)
	}
	if err != nil {
		return nil, nil, p.Unavailable(err)
	}
	return conn, p.instance.release, nil
}

// recentDeath is how soon after a request a plugin's exit suggests that it was
// already dying when it got the request.
const recentDeath = time.Second

// Plan asks the plugin what a call would do, and holds it as Acquire does. A
// plugin that was killed a moment ago is started and asked again, which is safe
// because planning changes nothing.
func (p *Plugin) Plan(ctx context.Context, req *pluginv1.PlanRequest) (*pluginconn.Planned, func(), error) {
	const maxTries = 2
	for try := 1; ; try++ {
		conn, release, err := p.Acquire(ctx)
		if err != nil {
			return nil, nil, err
		}
		asked := time.Now()
		call, err := conn.Plan(ctx, req)
		if err == nil {
			return call, release, nil
		}
		release()
		wasDying := conn.Err() != nil && time.Since(asked) <= recentDeath
		if !wasDying || try == maxTries {
			return nil, nil, p.Unavailable(err)
		}
	}
}

// Warm starts the plugin in the background, ahead of its first call.
func (p *Plugin) Warm() {
	if p.instance != nil && p.Enabled && p.problem == nil {
		p.instance.warm()
	}
}

// EndSession has the plugin release what it keeps for a session, if it is running.
func (p *Plugin) EndSession(ctx context.Context, id string) error {
	if p.instance == nil {
		return nil
	}
	conn := p.instance.running()
	if conn == nil {
		return nil
	}
	return conn.EndSession(ctx, id)
}

// ResetBackoff notes that the plugin has answered a call, so that its next
// restart is not delayed.
func (p *Plugin) ResetBackoff() { p.instance.resetBackoff() }

// Unavailable returns an error that names the plugin, and why it cannot be used.
func (p *Plugin) Unavailable(cause error) error {
	return fmt.Errorf("the plugin %q is unavailable: %w", p.Name, cause)
}
