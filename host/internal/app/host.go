// Package app is the running host: the configuration in force, the catalog of
// tools, sessions, and the health of plugins. It gives the gate what a call needs.
package app

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/sdk"
)

// Options say what a Host works from.
type Options struct {
	// ConfigPath is the file to follow. It need not exist.
	ConfigPath string
	// Config, if set, is used for good in place of the file, as for trying a draft.
	Config *config.Config
	// ToValidate opens the host even on settings that a plugin's schema refuses,
	// so that [Host.Validate] can report them beside all other faults. That
	// plugin stays unavailable.
	ToValidate bool
	StateDir   string
	// Logger may be nil.
	Logger hclog.Logger
	// PluginEnv is added to the environment of the standard plugins.
	PluginEnv []string
}

// Host is the plugins, the record and the sessions of one process. It starts
// each of its parts on first use, and is safe for concurrent use.
type Host struct {
	log          hclog.Logger
	stateDir     string
	plugins      *launcher.Launcher
	approvals    *approval.Client
	builtinTools func() []*tool
	gate         *gate.Gate

	follower     *config.Follower // nil if the configuration is fixed
	fixed        *config.Config
	reloaded     atomic.Pointer[reloadState]
	reloadMu     sync.Mutex
	descriptions atomic.Int64 // counts changes to what plugins offer
	watchers     sync.Map     // its keys are the channels of Changes
	watchFile    sync.Once

	sessions sync.Map // id to *Session
	revokers sync.Map // has the key of each revoker that is watching
	ctx      context.Context
	cancel   context.CancelFunc
	tasks    sync.WaitGroup

	recordMu     sync.Mutex
	registration *state.Host
	store        atomic.Pointer[record.Store]
}

// Open returns a host, or a *config.Error for a bad configuration.
func Open(opts Options) (*Host, error) {
	h := &Host{log: opts.Logger, stateDir: opts.StateDir, fixed: opts.Config}
	if h.log == nil {
		h.log = hclog.NewNullLogger()
	}
	if err := state.Ensure(h.stateDir); err != nil {
		return nil, err
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.approvals = approval.New(h.connectApprover, h.stateDir)
	h.gate = &gate.Gate{Limiter: &gate.Limiter{}, Approver: h.approvals, Recorder: recorder{h}, Log: h.log}
	h.builtinTools = sync.OnceValue(func() []*tool {
		return []*tool{newBuiltinTool(h.readOutputTool()), newBuiltinTool(h.createAgentTool())}
	})
	h.plugins = launcher.New(launcher.Options{StateDir: h.stateDir, Logger: h.log, StandardEnv: opts.PluginEnv, Described: func() {
		h.descriptions.Add(1)
		h.notifyWatchers()
	}})
	if h.fixed == nil {
		follower, err := config.Follow(opts.ConfigPath, h.log)
		if err != nil {
			h.Close()
			return nil, err
		}
		h.follower = follower
	}
	cfg := h.newestConfig()
	plugins := h.plugins.Find(cfg)
	if !opts.ToValidate {
		if err := checkSettings(plugins); err != nil {
			h.Close()
			return nil, err
		}
	}
	h.reloaded.Store(&reloadState{inForce: h.apply(plugins), newest: cfg})
	return h, nil
}

// StateDir returns the state folder.
func (h *Host) StateDir() string { return h.stateDir }

// Approvals returns the way to the approval queue.
func (h *Host) Approvals() *approval.Client { return h.approvals }

func (h *Host) connectApprover(ctx context.Context) (grpc.ClientConnInterface, error) {
	version := h.current()
	if _, err := version.config.Plugin(version.config.Approvals.Plugin); err != nil {
		return nil, err
	}
	conn, release, err := version.plugins.Plugin(version.config.Approvals.Plugin).Acquire(ctx)
	if err != nil {
		return nil, err
	}
	// Unlike a running command, a waiting call does not outlast its plugin's
	// removal from the configuration: it is refused.
	release()
	return conn.GRPC(), nil
}

var errClosing = sdk.Errorf(sdk.CodeUnavailable, "The host is shutting down.")

// Close ends every session, closes the rows of their calls and stops the plugins.
func (h *Host) Close() {
	h.closeSessions(func(*Session) bool { return true })
	h.recordMu.Lock()
	h.cancel()
	h.recordMu.Unlock()
	if h.follower != nil {
		h.follower.Close()
	}
	var stopped sync.WaitGroup
	stopped.Go(h.plugins.Close)
	h.tasks.Wait()
	if store := h.store.Swap(nil); store != nil {
		if err := store.Close(); err != nil {
			h.log.Warn("closing the record", "error", err)
		}
	}
	stopped.Wait()
	if h.registration != nil {
		_ = h.registration.Close() // a stale entry is cleared by whoever meets it
	}
}

// closeSessions closes, side by side, the sessions that pick chooses.
func (h *Host) closeSessions(pick func(*Session) bool) {
	var closed sync.WaitGroup
	for _, value := range h.sessions.Range {
		s := value.(*Session)
		if pick(s) {
			closed.Go(s.Close)
		}
	}
	closed.Wait()
}
