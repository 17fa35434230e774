package app

import (
	"context"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/history"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// ClientCall is a call of a client's own tool, which the client carries out if it may.
type ClientCall struct {
	// Client is errand's name for the client, and Tool the client's for the tool.
	Client, Tool string
	// ID is the same before the call and after it.
	ID    string
	Input json.RawMessage
	// ClientAsks says that the client can put a question to its user.
	ClientAsks bool

	// At most one of the rest is set. With none, the call is a use of the tool.

	// Effects are the call's reads, writes and connections.
	Effects []sdk.Effect
	// Command is set for the client's shell.
	Command *ClientCommand
	// ReplacedBy names errand's tool that takes the place of one that is switched off,
	// since its effects cannot be judged. The client hides it, but a model may still call it.
	ReplacedBy string
	// Refusal says why the call cannot be judged, and so must not run.
	Refusal error
}

// ClientCommand is a command that a client would run in its own shell.
type ClientCommand struct {
	Command   string `json:"command"`
	Directory string `json:"directory"`
}

func (c ClientCall) has(kind sdk.Kind) bool {
	return slices.ContainsFunc(c.Effects, func(e sdk.Effect) bool { return e.Kind == kind })
}

// isLittleKnown reports whether the tool is neither a file tool nor the shell.
func (c ClientCall) isLittleKnown() bool {
	if c.Command != nil || c.ReplacedBy != "" || c.Refusal != nil {
		return false
	}
	return len(c.Effects) == 0 || c.has(sdk.KindUse) || c.has(sdk.KindConnect)
}

// Delegate takes a call of a client's own tool through the gate.
func (s *Session) Delegate(ctx context.Context, call ClientCall) gate.Ruling {
	return s.host.gate.Delegate(ctx, clientSession{s, call}, gate.Delegation{
		Request:    gate.Request{Tool: call.Tool, Input: call.Input, Client: call.Client, LimitWait: true},
		RulesOnly:  call.isLittleKnown(),
		ClientAsks: call.ClientAsks && s.host.Config().Approvals.Elicitation,
	})
}

// EndDelegated has history note what a call changed, once the client has carried it out.
func (s *Session) EndDelegated(ctx context.Context, call ClientCall) error {
	if !s.host.Config().KeepsHistory() || call.Command == nil && !call.has(sdk.KindWrite) {
		return nil
	}
	_, err := s.host.History().End(ctx, sdk.HistoryCall{Session: s.Info(), ClientCallID: call.ID})
	if err != nil && sdk.AsError(err).Code != sdk.CodeNotFound { // it was refused, or could write nothing
		return fmt.Errorf("what %s changed could not be kept for undo: %w", call.Tool, err)
	}
	return nil
}

// clientSession is a session whose one tool is the client's.
type clientSession struct {
	*Session
	call ClientCall
}

// Lookup implements [gate.Session].
func (s clientSession) Lookup(ctx context.Context, _ string) (*gate.Target, error) {
	current, err := s.configForJudging()
	if err != nil {
		return nil, err
	}
	target := &gate.Target{
		Tool:            clientTool{clientSession: s, config: current},
		Session:         current.session,
		NotOffered:      current.checkClientCall(ctx, s.call),
		RunsCommands:    s.call.Command != nil,
		Policy:          current.judge,
		ApprovalTimeout: current.version.config.Approvals.Timeout,
		ApprovalWait:    min(current.version.config.Approvals.Wait, maxClientWait),
	}
	if current.version.config.KeepsHistory() {
		target.Observers = []gate.Observer{history.Observer{History: s.host.History(), Log: s.host.log, ClientCallID: s.call.ID}}
	}
	return target, nil
}

// maxClientWait bounds the wait for an approver, since a hook must answer before
// its client gives up on it.
const maxClientWait = 60 * time.Second

// checkClientCall holds the client's tools to the agent's capabilities.
func (c *sessionConfig) checkClientCall(ctx context.Context, call ClientCall) error {
	var needed string
	switch {
	case call.Refusal != nil:
		return call.Refusal
	case call.ReplacedBy != "":
		return c.switchedOff(ctx, call.Tool, call.ReplacedBy)
	case call.Command != nil && c.agent.Runtime != config.RuntimeExternal:
		return c.switchedOff(ctx, call.Tool, policy.CommandTool)
	case call.has(sdk.KindWrite):
		needed = config.FileWrite
	case call.has(sdk.KindRead):
		needed = config.FileRead
	}
	if needed == "" || c.holds(needed) {
		return nil
	}
	missing := &tool{Tool: &pluginv1.Tool{Name: call.Tool}, capability: needed}
	return &sdk.Error{Code: sdk.CodeNotGranted, Message: c.explainMissingCapability(missing)}
}

// switchedOff refuses a client's tool, and names its replacement if the agent has that.
func (c *sessionConfig) switchedOff(ctx context.Context, tool, replacement string) error {
	found, err := c.version.findTool(ctx, replacement)
	if err != nil || c.checkOffered(found) != nil {
		return sdk.Errorf(sdk.CodeNotGranted, "%s is off here.", tool)
	}
	return sdk.Errorf(sdk.CodeNotGranted, "%s is off here. Use the tool %s of the MCP server errand.", tool, replacement)
}

type clientTool struct {
	clientSession
	config *sessionConfig
}

// Plan implements [gate.Tool].
func (t clientTool) Plan(ctx context.Context, req gate.PlanRequest) (*gate.PlannedCall, error) {
	plan := sdk.Plan{Effects: t.call.Effects}
	if t.call.Command != nil {
		var err error
		plan, err = t.planCommand(ctx, req)
		if err != nil {
			return nil, err
		}
	}
	run := func(context.Context, gate.RunOptions) (gate.Reply, error) {
		return gate.Reply{JSON: json.RawMessage(record.DelegatedResult)}, nil
	}
	return &gate.PlannedCall{Plan: plan, Run: run, Close: func() {}}, nil
}

// planCommand has the shell plugin plan the client's command, with no sandbox.
func (t clientTool) planCommand(ctx context.Context, req gate.PlanRequest) (sdk.Plan, error) {
	shell, err := t.config.version.findTool(ctx, policy.CommandTool)
	if err != nil {
		return sdk.Plan{}, err
	}
	if !shell.enabled() {
		return sdk.Plan{}, t.config.checkOffered(shell)
	}
	req.Input, _ = json.Marshal(t.call.Command) // strings always encode
	planner := pluginTool{tool: shell, config: t.config, secrets: &t.secrets, sandbox: &t.sandbox}
	planned, err := planner.plan(ctx, req, t.config.executionIn(nil))
	if err != nil {
		return sdk.Plan{}, err
	}
	planned.Close()

	// errand refuses an operator's commands to its own descendants, and the
	// client's shell is not among those.
	plan := planned.Plan
	if slices.ContainsFunc(plan.Effects, runsErrand) {
		plan.Effects = append(plan.Effects, sdk.Write(t.host.stateDir))
	}
	return plan, nil
}

func runsErrand(e sdk.Effect) bool {
	return e.Kind == sdk.KindRun && len(e.Words) > 0 && path.Base(e.Words[0].Text) == "errand"
}
