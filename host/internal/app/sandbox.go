package app

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/confine"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/plainjson"
	"github.com/errand/errand/internal/pluginconn"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
)

// currentBoundary returns the sandbox in force, or nil.
func (s *Session) currentBoundary() *confine.Boundary {
	config, err := s.currentConfig()
	if err != nil {
		return nil
	}
	return config.boundary
}

// checkSandboxClaim believes that a plan is sandboxed only if the tool was given
// a sandbox, and has the operator asked when it would run a program outside it.
func checkSandboxClaim(plan *sdk.Plan, given bool) {
	has := func(kind sdk.Kind) bool {
		return slices.ContainsFunc(plan.Effects, func(e sdk.Effect) bool { return e.Kind == kind })
	}
	plan.Sandboxed = plan.Sandboxed && given
	if given && !plan.Sandboxed && has(sdk.KindRun) && !has(sdk.KindEscalation) {
		plan.Effects = append(plan.Effects, sdk.Effect{Kind: sdk.KindEscalation, Reason: "this tool runs its command outside the sandbox"})
	}
}

// planOutside plans a call as if there were no sandbox, for a program that the
// `outside` setting names. safePath is what [confine.Boundary.SafePath] gives.
func (t pluginTool) planOutside(ctx context.Context, req gate.PlanRequest, safePath string) (*gate.PlannedCall, error) {
	planned, err := t.planUnsandboxed(ctx, req, safePath)
	if err != nil {
		return nil, err
	}
	run := planned.Run
	planned.Run = func(ctx context.Context, opts gate.RunOptions) (gate.Reply, error) {
		reply, err := run(ctx, opts)
		if err != nil {
			return reply, err
		}
		const enforced = "none; the sandbox's `outside` setting names this command"
		return extendReply(reply, map[string]any{"sandbox": enforced}, nil, "Sandbox: "+enforced), nil
	}
	return planned, nil
}

// planUnsandboxed uses safePath if the call then cannot run what a sandboxed command
// wrote. If it could anyway, it becomes a request to leave the sandbox, and keeps
// the whole PATH, which a hook or a test may need.
func (t pluginTool) planUnsandboxed(ctx context.Context, req gate.PlanRequest, safePath string) (*gate.PlannedCall, error) {
	// Another plugin may ignore the variable.
	if safePath != "" && t.plugin.Standard {
		execution := t.config.executionIn(nil)
		execution.Set = append(execution.Set, []byte("PATH="+safePath))
		planned, err := t.plan(ctx, req, execution)
		if err != nil || t.config.boundary.OutsideRiskOnSafePath(planned.Plan) == nil {
			return planned, err
		}
		planned.Close()
	}
	planned, err := t.plan(ctx, req, t.config.executionIn(nil))
	if err != nil {
		return nil, err
	}
	if risk := t.config.boundary.OutsideRisk(planned.Plan); risk != nil {
		reason := "this command always runs outside the sandbox, where it could run code that a sandboxed command wrote: " + risk.Error()
		planned.Plan.Effects = append(planned.Plan.Effects, sdk.Effect{Kind: sdk.KindEscalation, Reason: reason})
	}
	return planned, nil
}

// sandboxPreparer is the [gate.Observer] that makes a session's sandbox while
// history takes its first look at the workspace.
type sandboxPreparer struct {
	sandbox  *confine.Session
	boundary *confine.Boundary
}

// Start implements [gate.Observer].
func (p sandboxPreparer) Start(_ context.Context, call gate.AllowedCall) (func(context.Context) []gate.Field, error) {
	if !call.Plan.Sandboxed {
		return nil, nil
	}
	wait := p.sandbox.Prepare(p.boundary)
	return func(context.Context) []gate.Field {
		wait()
		return nil
	}, nil
}

// runWithSandbox runs a call of a tool that runs commands, in a session that has a sandbox.
func (t pluginTool) runWithSandbox(ctx context.Context, call *pluginconn.Planned, plan sdk.Plan, opts gate.RunOptions) (gate.Reply, error) {
	run, err := t.sandbox.Begin(t.config.boundary, confine.Call{Plugin: t.plugin.Name, Plan: plan, Verdict: opts.Verdict})
	if err != nil {
		return gate.Reply{}, err
	}
	connOpts := connRunOptions(opts)
	connOpts.SandboxEntry = run.Entry
	reply, err := t.run(ctx, call, connOpts)
	report := run.End(err == nil)
	if err != nil {
		failure := *sdk.AsError(err)
		failure.Message = strings.Join(append([]string{failure.Message}, report.Notes...), " ")
		return gate.Reply{}, &failure
	}

	fields := map[string]any{}
	if len(report.Reached) > 0 {
		fields["reached_hosts"] = report.Reached
	}
	if len(report.Blocked) > 0 {
		fields["blocked_hosts"] = report.Blocked
	}
	if len(fields) == 0 && len(report.Notes) == 0 {
		return reply, nil
	}
	return extendReply(reply, fields, report.Notes, strings.Join(report.Notes, "\n")), nil
}

// extendReply sets fields in a reply's JSON, adds to its `notes`, and appends text to its readable form.
func extendReply(reply gate.Reply, fields map[string]any, notes []string, text string) gate.Reply {
	var members map[string]json.RawMessage
	_ = json.Unmarshal(reply.JSON, &members) // it is known to be an object
	var own []string
	if len(notes) > 0 && (members["notes"] == nil || json.Unmarshal(members["notes"], &own) == nil) {
		fields["notes"] = append(own, notes...)
	}
	for name, value := range fields {
		members[name], _ = json.Marshal(value) // strings always encode
	}
	reply.JSON, _ = plainjson.Marshal(members) // made of valid JSON
	if reply.Text != "" && text != "" {
		reply.Text = strings.TrimSuffix(reply.Text, "\n") + "\n" + text + "\n"
	}
	return reply
}

// checkSandboxes finds the agents whose every command would be refused.
func (h *Host) checkSandboxes(version *configVersion) (diags hcl.Diagnostics) {
	for _, agent := range version.config.Agents {
		if !agent.Sandbox.Enabled {
			continue
		}
		err := h.checkSandbox(SessionOptions{Agent: agent.Name})
		if err == nil {
			continue
		}
		// Such an agent works wherever errand is started, and this folder may be the only bad place.
		severity := hcl.DiagError
		if agent.WorkingDirectory == "" && h.checkSandbox(SessionOptions{Agent: agent.Name, Workspace: "/usr/share"}) == nil {
			severity = hcl.DiagWarning
		}
		found := diagnostic(severity, agent.Sandbox.Range, "Every command would be refused", err)
		if !slices.ContainsFunc(diags, func(d *hcl.Diagnostic) bool { return d.Detail == found.Detail }) {
			diags = append(diags, found)
		}
	}
	return diags
}

func (h *Host) checkSandbox(opts SessionOptions) error {
	boundary := (&Session{host: h, options: opts}).currentBoundary()
	if boundary == nil {
		return nil // the workspace is missing, which is not the sandbox's fault
	}
	return boundary.Check()
}

// DiagnoseSandbox says which level of the sandbox this machine offers, and tries
// the session's own if it has one. It finds nothing where there is no sandbox at all.
func (s *Session) DiagnoseSandbox() []sdk.Finding {
	if _, err := sandbox.Mechanism(); err != nil {
		return nil
	}
	f := sdk.Finding{Subject: "sandbox level", Detail: "full: user, mount and network namespaces can be made"}
	boundary := s.currentBoundary()
	if missing, ok := errors.AsType[*sandbox.Refusal](confine.Available()); ok {
		f.Detail = "basic, because " + missing.Reason + "; the policy's denials are not the kernel's, and the network is all or nothing"
		f.Fix, f.Note = "For the full sandbox, "+missing.Fix+".", true
	}
	if boundary == nil {
		return []sdk.Finding{f}
	}
	err := boundary.Check()
	if err == nil {
		err = confine.Try(boundary)
	}
	if err != nil {
		f.Detail, f.Note = "every command is refused: "+err.Error(), false
		f.Fix = "Remove that obstacle, or set `enabled = false` in the sandbox block."
	}
	return []sdk.Finding{f}
}
