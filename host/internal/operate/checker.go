package operate

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
)

// checker judges many calls by the policy alone, without remembered approvals.
// It keeps a session open for each agent and workspace.
type checker struct {
	host     *app.Host
	sessions map[app.SessionOptions]*app.Session
}

func newChecker(host *app.Host) *checker {
	return &checker{host, map[app.SessionOptions]*app.Session{}}
}

func (c *checker) check(ctx context.Context, agent, workspace, tool string, input json.RawMessage) (policy.Verdict, error) {
	opts := app.SessionOptions{Agent: agent, Workspace: workspace, IgnoreGrants: true}
	if c.sessions[opts] == nil {
		session, err := c.host.OpenSession(opts)
		if err != nil {
			return policy.Verdict{}, err
		}
		c.sessions[opts] = session
	}
	return c.sessions[opts].Check(ctx, tool, input)
}

func (c *checker) checkRow(ctx context.Context, row record.Row) (policy.Verdict, error) {
	return c.check(ctx, row.Agent, row.Workspace, row.Tool, row.Input)
}

func (c *checker) close() {
	for _, session := range c.sessions {
		session.Close()
	}
}

// callKey is the same for rows of the same call, which need judging only once.
type callKey [sha256.Size]byte

func keyOf(row record.Row) callKey {
	return sha256.Sum256(append(fmt.Appendf(nil, "%q%q%q", row.Agent, row.Workspace, row.Tool), row.Input...))
}
