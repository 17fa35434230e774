package app

import (
	"context"
	"slices"

	"google.golang.org/grpc"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/policy"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// History returns the way to the plugin that has the history role.
// It answers while `history.enabled` is false too, so that what was kept can
// still be undone and pruned.
func (h *Host) History() *history.Client { return history.New(h.connectHistory) }

func (h *Host) connectHistory(ctx context.Context) (grpc.ClientConnInterface, func(), error) {
	version := h.current()
	plugin := version.plugins.Plugin(version.config.History.Plugin)
	if !plugin.Enabled {
		return nil, nil, history.ErrDisabled
	}
	conn, release, err := plugin.Acquire(ctx)
	if err != nil {
		return nil, nil, err
	}
	return conn.GRPC(), release, nil
}

// historyObserver returns the observer that keeps what the calls of a tool replace.
func (s *Session) historyObserver(t *tool) gate.Observer {
	return history.Observer{
		History:  s.host.History(),
		Log:      s.host.log,
		HostLock: s.host.lockPath,
		AfterBackground: func(callID string, end func()) {
			s.background.Go(func() {
				defer end()
				waitForBackground(s.backgroundCtx, t, callID)
			})
		},
	}
}

// lockPath returns the file that the host has kept locked since it opened the record.
func (h *Host) lockPath() string {
	h.recordMu.Lock()
	defer h.recordMu.Unlock()
	if h.registration == nil {
		return ""
	}
	return h.registration.LockPath()
}

// waitForBackground returns when what a call left running has ended, or its plugin has.
func waitForBackground(ctx context.Context, t *tool, callID string) {
	if t.plugin == nil {
		return
	}
	conn, release, err := t.plugin.Acquire(ctx)
	if err != nil {
		return
	}
	release() // waiting must not keep a plugin that is removed from stopping
	_, _ = pluginv1.NewPluginClient(conn.GRPC()).Wait(ctx, &pluginv1.WaitRequest{CallId: callID})
}

// changedFiles returns the absolute paths of the files that the session's calls
// have created or modified, the latest first. Some may be gone by now, and the
// agent may not be allowed to read all of them.
func (s *Session) changedFiles(ctx context.Context) []string {
	if !s.host.Config().KeepsHistory() {
		return nil
	}
	changes, err := s.host.History().Changes(ctx, sdk.Selection{SessionID: s.id})
	if err != nil && sdk.AsError(err).Code != sdk.CodeNotFound {
		s.host.log.Warn("the session's changed files are not known", "cause", err)
	}
	var paths []string
	seen := map[string]bool{}
	for _, change := range slices.Backward(changes) {
		if !seen[change.Path] && !change.Folder && !change.Undone && change.Kind != sdk.ChangeDeleted {
			paths = append(paths, change.Path)
		}
		seen[change.Path] = seen[change.Path] || !change.Undone
	}
	return paths
}

// Judge returns the policy as it holds for the session at this moment.
func (s *Session) Judge() (*policy.Judge, error) {
	config, err := s.configForJudging()
	if err != nil {
		return nil, err
	}
	return config.judge, nil
}
