package app

import (
	"context"
	"encoding/json"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/errand/errand/host/internal/direnv"
	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
)

// Limits on loading an .envrc.
const (
	envrcTimeout     = time.Minute
	envrcOutputBytes = 4 << 20
)

// loadsEnvrc is the key of a context value that marks a real call. A check, a
// test or a replay runs nothing, and so no .envrc either.
type loadsEnvrc struct{}

// executionWithEnvrc returns the limits on a command, with what the workspace's
// .envrc changes in its environment.
func (t pluginTool) executionWithEnvrc(ctx context.Context) (*pluginv1.Execution, error) {
	execution := t.config.execution()
	if ctx.Value(loadsEnvrc{}) == nil || t.config.checkOffered(t.tool) != nil {
		return execution, nil
	}
	changes, err := t.config.envrc.Changes(ctx, t.runForEnvrc)
	if err != nil || len(changes) == 0 {
		return execution, err
	}
	t.secrets.add(changes)
	execution = proto.CloneOf(execution)
	execution.Direnv = wire.Bytes(changes)
	return execution, nil
}

// learnEnvrcVariables loads the .envrc before the first command does, since any
// tool may come across its secrets.
func (s *Session) learnEnvrcVariables(ctx context.Context, config *sessionConfig) {
	if ctx.Value(loadsEnvrc{}) == nil || !config.envrc.Pending() {
		return
	}
	target, err := s.Lookup(ctx, policy.CommandTool)
	if err != nil {
		return // without that tool, no command gets those values either
	}
	if shell, ok := target.Tool.(pluginTool); ok {
		_, _ = shell.executionWithEnvrc(ctx) // the first command tries again, and reports the error
	}
}

// runForEnvrc runs direnv as a command of the session, in its sandbox if it has
// one: an allowed .envrc may source files that a sandboxed command wrote.
func (t pluginTool) runForEnvrc(ctx context.Context, script string) (output direnv.Output, err error) {
	shell := t
	shell.tool, err = t.config.version.findTool(ctx, policy.CommandTool)
	if err != nil || shell.plugin == nil || !shell.enabled() {
		return output, direnv.ErrNoShell
	}
	execution := proto.CloneOf(t.config.execution())
	execution.TimeoutMs = new(envrcTimeout.Milliseconds())
	execution.OutputBytes = envrcOutputBytes
	planned, err := shell.plan(ctx, gate.PlanRequest{CallID: record.NewCallID(), Input: policy.CommandInput(script)}, execution)
	if err != nil {
		return output, err
	}
	defer planned.Close()
	// The operator's `direnv allow` is the decision. The verdict only tells where paths lead.
	verdict := t.config.judge.Judge(ctx, policy.CommandTool, planned.Plan)
	reply, err := planned.Run(ctx, gate.RunOptions{Verdict: verdict, Output: func(string, []byte, int64) {}})
	if err != nil {
		return output, err
	}
	err = json.Unmarshal(reply.JSON, &output)
	return output, err
}

// noteEnvrc makes a call's result say why the .envrc does not apply, if that is news.
func (t pluginTool) noteEnvrc(planned *gate.PlannedCall) {
	run := planned.Run
	planned.Run = func(ctx context.Context, opts gate.RunOptions) (gate.Reply, error) {
		reply, err := run(ctx, opts)
		if err != nil || t.GetName() != policy.CommandTool {
			return reply, err
		}
		if note := t.config.envrc.TakeNote(); note != "" {
			reply = extendReply(reply, map[string]any{}, []string{note}, note)
		}
		return reply, nil
	}
}
