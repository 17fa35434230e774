package convert

import (
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// SessionToProto converts a session.
func SessionToProto(s sdk.Session) *pluginv1.Session {
	return &pluginv1.Session{Id: wire.Text(s.ID), Agent: wire.Text(s.Agent), Workspace: []byte(s.Workspace)}
}

// ExecutionToProto converts the limits on a command.
func ExecutionToProto(e sdk.Execution) *pluginv1.Execution {
	out := &pluginv1.Execution{OutputBytes: int64(e.OutputBytes), Unset: e.Unset, Set: wire.Bytes(e.Set), Direnv: wire.Bytes(e.Direnv)}
	if e.Timeout > 0 {
		out.TimeoutMs = new(max(1, e.Timeout.Milliseconds()))
	}
	if s := e.Sandbox; s != nil {
		out.Sandbox = &pluginv1.Sandbox{
			Writable: wire.Bytes(s.Writable), Hidden: wire.Bytes(s.Hidden), Protected: wire.Bytes(s.Protected), Network: s.Network,
			TempDir: []byte(s.TempDir), Namespaces: s.Namespaces, Connect: s.Connect,
		}
	}
	return out
}

// PlanFromProto converts a plan that holds no error.
func PlanFromProto(p *pluginv1.Plan) sdk.Plan {
	preview := p.GetPreview()
	plan := sdk.Plan{
		Effects:  wire.Map(p.GetEffects(), EffectFromProto),
		NoEffect: p.GetNoEffect(), Sandboxed: p.GetSandboxed(), Background: p.GetBackground(), ReadOnly: p.GetReadOnly(),
		Preview: sdk.Preview{Title: preview.GetTitle(), Body: string(preview.GetBody()), Format: sdk.Format(preview.GetFormat())},
	}
	if len(p.GetVariables()) > 0 {
		plan.Variables = wire.Strings(p.GetVariables())
	}
	return plan
}
