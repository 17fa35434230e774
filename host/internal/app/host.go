package app

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"

	"github.com/errand/errand/host/internal/approval"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/crew"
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
	// ExpectCommands starts the shell plugin while the configuration is read, and
	// keeps it for a session that may run commands. That start is the longest
	// step on the way to a first result.
	ExpectCommands bool
}

const shellPlugin = "shell"

// Host is the plugins, the record and the sessions of one process. It starts
// each of its parts on first use, and is safe for concurrent use.
type Host struct {
	log       hclog.Logger
	stateDir  string
	plugins   *launcher.Launcher
	approvals *approval.Client
	ownTools  func() []*tool
	turns     turns

	expectCommands bool

	follower     *config.Follower // or else fixed
	fixed        *config.Config
	inForce      atomic.Pointer[inForce]
	editing      sync.Mutex
	descriptions atomic.Int64 // counts changes to what plugins offer
	watchers     sync.Map     // its keys are the channels of Changes
	watchFile    sync.Once

	sessions sync.Map // id to *Session
	ctx      context.Context
	cancel   context.CancelFunc
	tasks    sync.WaitGroup
	crew     *crew.Crew

	recordMu     sync.Mutex
	registration *state.Host
	store        atomic.Pointer[record.Store]
	completing   sync.Mutex // held while a result that has been returned is recorded
}

// Open returns a host, or a *config.Error for a bad configuration.
func Open(opts Options) (*Host, error) {
	h := &Host{log: opts.Logger, stateDir: opts.StateDir, fixed: opts.Config, expectCommands: opts.ExpectCommands}
	if h.log == nil {
		h.log = hclog.NewNullLogger()
	}
	if err := state.Ensure(h.stateDir); err != nil {
		return nil, err
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	h.crew = crew.New(h.ctx)
	h.approvals = approval.New(h.connectApprover, h.stateDir)
	h.ownTools = sync.OnceValue(func() []*tool { return []*tool{hostTool(h.readOutputTool()), hostTool(h.createAgentTool())} })
	h.plugins = launcher.New(launcher.Options{StateDir: h.stateDir, Logger: h.log, StandardEnv: opts.PluginEnv, Described: func() {
		h.descriptions.Add(1)
		h.announce()
	}})
	if opts.ExpectCommands {
		h.plugins.Anticipate(shellPlugin)
	}
	if h.fixed == nil {
		var err error
		if h.follower, err = config.Follow(opts.ConfigPath, h.log); err != nil {
			h.Close()
			return nil, err
		}
	}
	cfg := h.latest()
	roster := h.plugins.Survey(cfg)
	if !opts.ToValidate {
		if err := checkSettings(roster); err != nil {
			h.Close()
			return nil, err
		}
	}
	h.inForce.Store(&inForce{edition: h.apply(roster), seen: cfg})
	return h, nil
}

// StateDir returns the state folder.
func (h *Host) StateDir() string { return h.stateDir }

// Approvals returns the way to the approval queue.
func (h *Host) Approvals() *approval.Client { return h.approvals }

func (h *Host) connectApprover(ctx context.Context) (grpc.ClientConnInterface, error) {
	e := h.current()
	if _, err := e.config.Plugin(e.config.Approvals.Plugin); err != nil {
		return nil, err
	}
	conn, release, err := e.roster.Plugin(e.config.Approvals.Plugin).Acquire(ctx)
	if err != nil {
		return nil, err
	}
	// Unlike a running command, a waiting call does not outlast its plugin's
	// removal from the configuration: it is refused.
	release()
	return conn.GRPC(), nil
}

// Record opens the record, or returns the open one. A failure is not
// remembered, so the host recovers when the disk does.
func (h *Host) Record() (*record.Store, error) {
	if store := h.store.Load(); store != nil {
		return store, nil
	}
	h.recordMu.Lock()
	defer h.recordMu.Unlock()
	if store := h.store.Load(); store != nil {
		return store, nil
	}
	if h.ctx.Err() != nil {
		return nil, errClosing
	}
	var err error
	if h.registration == nil {
		if h.registration, err = state.Register(h.stateDir); err != nil {
			return nil, err
		}
	}
	store, err := record.Open(h.stateDir, record.Options{HostID: h.registration.ID})
	if err != nil {
		return nil, err
	}
	h.store.Store(store)
	if h.fixed == nil { // a draft's limits are not the operator's yet
		h.tasks.Go(func() { h.maintain(store) })
	}
	return store, nil
}

// maintain keeps the record within its limits for as long as the host lives.
func (h *Host) maintain(store *record.Store) {
	for {
		limits := h.inForce.Load().config.Record
		err := store.Maintain(h.ctx, record.Limits{RetainDays: limits.RetainDays, MaxBytes: limits.MaxBytes})
		if err != nil && h.ctx.Err() == nil {
			h.log.Warn("the record could not be pruned", "error", err)
		}
		select {
		case <-h.ctx.Done():
			return
		case <-time.After(time.Minute):
		}
	}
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
		if s := value.(*Session); pick(s) {
			closed.Go(s.Close)
		}
	}
	closed.Wait()
}
