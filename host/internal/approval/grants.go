package approval

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/convert"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Grants returns the remembered approvals that hold in a session, for
// [policy.Verdict.WithGrants]. An approver that keeps no queue has none.
func (c *Client) Grants(ctx context.Context, session sdk.Session) ([]policy.Coverage, error) {
	kept, err := c.grants(ctx, convert.SessionToProto(session))
	if errors.Is(err, errNoQueue) {
		return nil, nil
	}
	var grants []policy.Coverage
	for _, k := range kept {
		// The host checks whom a grant is for, and does not trust the plugin to filter.
		bound := k.Agent == session.Agent && k.Workspace == session.Workspace &&
			(k.Scope == sdk.ScopeAlways || k.Scope == sdk.ScopeSession && k.SessionID == session.ID)
		// What this version cannot read covers nothing, and the call asks.
		var grant policy.Coverage
		if bound && json.Unmarshal(k.Data, &grant) == nil {
			grant.ID = k.ID
			grants = append(grants, grant)
		}
	}
	return grants, err
}

// AllGrants returns every remembered approval, newest first. It is refused to a
// process under a host's command.
func (c *Client) AllGrants(ctx context.Context) ([]sdk.Grant, error) {
	if err := c.refuseUnderHost("see or revoke remembered approvals"); err != nil {
		return nil, err
	}
	return c.grants(ctx, nil)
}

// FindGrant returns the one remembered approval whose id starts with prefix.
func (c *Client) FindGrant(ctx context.Context, prefix string) (sdk.Grant, error) {
	grants, err := c.AllGrants(ctx)
	if err != nil {
		return sdk.Grant{}, err
	}
	return pick(grants, func(g sdk.Grant) string { return g.ID }, prefix, "no approval %q is remembered (see `errand approvals grants`)")
}

// Revoke forgets the remembered approval with the given full id. A process
// under a host's command cannot.
func (c *Client) Revoke(ctx context.Context, id string) error {
	if err := c.refuseUnderHost("revoke an approval"); err != nil {
		return err
	}
	_, err := invoke(ctx, c, pluginv1.ApproverClient.Revoke, &pluginv1.RevokeRequest{Id: id})
	return err
}

func (c *Client) grants(ctx context.Context, session *pluginv1.Session) ([]sdk.Grant, error) {
	response, err := invoke(ctx, c, pluginv1.ApproverClient.Grants, &pluginv1.GrantsRequest{Session: session})
	grants := make([]sdk.Grant, len(response.GetGrants()))
	for i, grant := range response.GetGrants() {
		grants[i] = convert.GrantFromProto(grant)
	}
	return grants, err
}
