package mcp

import (
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
)

// This file holds what particular clients need, which go by the names that they give.

func isCodex(client string) bool { return strings.HasPrefix(client, "codex") }

// dropsImagesBesideJSON reports whether a client shows its model no image of a
// result that has structuredContent. Others insist on it if there is an output schema.
func dropsImagesBesideJSON(client string) bool { return isCodex(client) }

// declinesByItself reports whether a client may decline a form that no person has
// seen. Codex does so with every form under `approval_policy = "never"`.
func declinesByItself(client string) bool { return isCodex(client) }

// sessionOf returns the session of a call. One process of Codex serves many runs,
// and names the run to its server as it does to its hooks.
func (s *server) sessionOf(req *mcp.CallToolRequest) (*app.Session, error) {
	turn, _ := req.Params.Meta["x-codex-turn-metadata"].(map[string]any)
	run, _ := turn["session_id"].(string)
	if run == "" {
		return s.session, nil
	}
	return s.session.ForRun(run)
}
