// Package launcher keeps a host's plugins in step with its configuration. It
// finds them, starts each on first use, restarts those that fail, and stops
// those that are no longer wanted.
package launcher

import (
	"context"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/go-hclog"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/internal/pluginconn"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// Options are what a Launcher needs besides the configuration.
type Options struct {
	StateDir string
	Logger   hclog.Logger
	// StandardEnv is added to the environment of the standard plugins.
	StandardEnv []string
	// Described is called when a plugin's tools have become known or have changed.
	Described func()
}

// Launcher owns the plugin processes of one host.
type Launcher struct {
	opts    Options
	ctx     context.Context // every plugin stops when it ends
	cancel  context.CancelFunc
	closing sync.RWMutex // no task is added once ctx has ended
	tasks   sync.WaitGroup

	mu        sync.Mutex
	instances map[identity]*instance
	retired   []*instance // each stops after its last call
}

// identity is what cannot change about a plugin while its process runs.
type identity struct{ name, binary, pin, attach string }

// New returns a Launcher that has started nothing.
func New(opts Options) *Launcher {
	if opts.Described == nil {
		opts.Described = func() {}
	}
	l := &Launcher{opts: opts, instances: map[identity]*instance{}}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	return l
}

// Find locates the plugins of a configuration. It changes nothing about those
// that run, so the configuration may still be turned down.
func (l *Launcher) Find(cfg *config.Config) *Set {
	set := &Set{Config: cfg}
	for _, block := range cfg.Plugins {
		set.Plugins = append(set.Plugins, l.findPlugin(block))
	}
	return set
}

func (l *Launcher) findPlugin(block config.Plugin) *Plugin {
	p := locate(block)
	if p.Binary != "" || block.Attach != "" {
		id := identity{block.Name, p.Binary, block.SHA256, block.Attach}
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.instances[id] == nil {
			l.instances[id] = newInstance(l, id, p)
		}
		p.instance = l.instances[id]
	}
	return p
}

// Apply puts a set in force: its plugins get their settings, and all others
// stop once their calls have ended.
func (l *Launcher) Apply(set *Set) {
	environment := set.environment(l.ctx)
	wanted := map[*instance]bool{}
	for _, p := range set.Plugins {
		if p.Enabled && p.problem != nil {
			l.opts.Logger.Warn("a plugin cannot be used", "plugin", p.Name, "cause", p.problem)
		}
		if p.instance != nil && p.Enabled && p.problem == nil {
			wanted[p.instance] = true
			p.instance.want(&pluginv1.ConfigureRequest{
				Settings: p.Settings, Home: []byte(set.Config.Home), StateDir: []byte(l.opts.StateDir), Environment: environment,
				History: historyLimits(set.Config),
			})
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.retired = slices.DeleteFunc(l.retired, func(i *instance) bool { return i.running() == nil })
	for id, i := range l.instances {
		if !wanted[i] && i.retire() {
			delete(l.instances, id)
			l.retired = append(l.retired, i)
		}
	}
}

// historyLimits keeps a call's changes for as long as the record keeps its row.
func historyLimits(c *config.Config) *pluginv1.HistoryLimits {
	retain := time.Duration(c.Record.RetainDays) * 24 * time.Hour
	return &pluginv1.HistoryLimits{MaxFileBytes: c.History.MaxFileBytes, MaxBytes: c.History.MaxBytes, RetainMs: retain.Milliseconds()}
}

func (s *Set) environment(ctx context.Context) *pluginv1.Environment {
	block := s.Config.Environment
	env := &pluginv1.Environment{LoginShell: block.LoginShell, Set: block.Set, Unset: block.Unset}
	for _, entry := range os.Environ() {
		env.Host = append(env.Host, []byte(entry))
	}
	for _, p := range s.Plugins {
		if p.Enabled && p.problem == nil && p.BinDir != "" {
			env.BinDirs = append(env.BinDirs, []byte(p.BinDir))
		}
		if p.Standard && p.Settings != nil && p.Describe(ctx, 0).Description.GetSharesSettings() {
			env.ShellSettings = p.Settings
		}
	}
	return env
}

// EndSession tells the running plugins that a session is over, and waits for them.
func (l *Launcher) EndSession(id string) {
	var calls sync.WaitGroup
	for _, i := range l.all() {
		conn := i.running()
		if conn != nil {
			calls.Go(func() {
				if err := conn.EndSession(l.ctx, id); err != nil {
					i.log.Warn("the plugin could not be told that a session ended", "cause", pluginconn.ForLog(err))
				}
			})
		}
	}
	calls.Wait()
}

func (l *Launcher) all() []*instance {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := slices.Clone(l.retired)
	for _, i := range l.instances {
		all = append(all, i)
	}
	return all
}

// background runs a task that Close waits for, and reports whether it did.
func (l *Launcher) background(task func()) bool {
	l.closing.RLock()
	defer l.closing.RUnlock()
	if l.ctx.Err() != nil {
		return false
	}
	l.tasks.Go(task)
	return true
}

// Close stops every plugin, and waits until they are gone.
func (l *Launcher) Close() {
	l.closing.Lock()
	l.cancel()
	l.closing.Unlock()
	l.tasks.Wait()
}
