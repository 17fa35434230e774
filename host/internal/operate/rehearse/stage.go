package rehearse

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
)

// stage keeps a session open for each agent and workspace that it judges for.
type stage struct {
	host     *app.Host
	sessions map[app.SessionOptions]*app.Session
}

func newStage(host *app.Host) *stage {
	return &stage{host, map[app.SessionOptions]*app.Session{}}
}

func (s *stage) check(ctx context.Context, agent, workspace, tool string, input json.RawMessage) (policy.Verdict, error) {
	opts := app.SessionOptions{Agent: agent, Workspace: workspace, IgnoreGrants: true}
	if s.sessions[opts] == nil {
		session, err := s.host.OpenSession(opts)
		if err != nil {
			return policy.Verdict{}, err
		}
		s.sessions[opts] = session
	}
	return s.sessions[opts].Check(ctx, tool, input)
}

func (s *stage) checkRow(ctx context.Context, row record.Row) (policy.Verdict, error) {
	return s.check(ctx, row.Agent, row.Workspace, row.Tool, row.Input)
}

func (s *stage) close() {
	for _, session := range s.sessions {
		session.Close()
	}
}

// callKey is the same for rows of the same call, which need judging only once.
type callKey [sha256.Size]byte

func keyOf(row record.Row) callKey {
	return sha256.Sum256(append(fmt.Appendf(nil, "%q%q%q", row.Agent, row.Workspace, row.Tool), row.Input...))
}
