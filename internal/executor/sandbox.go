package executor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/errand/errand/internal/convert"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/supervisor"
	"github.com/errand/errand/internal/wire"
	"github.com/errand/errand/sdk"
)

// poolKey tells apart the supervisors of each set of namespaces.
type poolKey struct {
	session   string
	namespace namespace.Address
}

func (k poolKey) ended() bool {
	_, err := os.Lstat(string(k.namespace))
	return errors.Is(err, fs.ErrNotExist)
}

// Job is a command that is ready to start.
type Job struct {
	supervisor.Command
	// Pool starts it.
	Pool *supervisor.Pool
	// Namespace is empty unless it runs in its session's namespaces.
	Namespace namespace.Address
}

// NewJob prepares a command during the run of a call. With sandboxed set, the
// command runs in the call's sandbox or the error says why it cannot.
func (e *Executor) NewJob(call *sdk.Call, cmd supervisor.Command, sandboxed bool) (*Job, error) {
	job := &Job{Command: cmd, Pool: &e.Pool}
	if !sandboxed {
		return job, nil
	}
	box, entry := call.Execution.Sandbox, convert.SandboxEntry(call)
	spec := Spec(call)
	spec.Reserved = wire.Strings(entry.GetReserved())
	rules, err := sandbox.Prepare(spec)
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeDenied, "the command did not run, because %v: %v", supervisor.ErrSandbox, err)
	}
	if box.Namespaces && entry.GetNamespace() == "" {
		return nil, StartError(errors.New("the host gave no way into the session's namespaces"))
	}
	job.Sandbox = rules
	job.Env = WithVariables(job.Env, sandboxVariables(job.Env, rules, entry.GetProxy()))
	if box.Namespaces {
		job.Namespace = namespace.Address(entry.GetNamespace())
		job.Pool = e.poolFor(poolKey{session: call.Session.ID, namespace: job.Namespace})
	}
	return job, nil
}

// Spec returns the boundary that the host asks for in a call that has a sandbox.
func Spec(call *sdk.Call) *sandbox.Spec {
	box := call.Execution.Sandbox
	return &sandbox.Spec{
		Workspace: call.Session.Workspace, Writable: box.Writable, TempDir: box.TempDir,
		Hidden: box.Hidden, Protected: box.Protected, Network: box.Network, Namespaces: box.Namespaces,
	}
}

func (e *Executor) poolFor(key poolKey) *supervisor.Pool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.pools[key] == nil {
		e.pools[key] = &supervisor.Pool{Spawn: key.namespace.Spawn}
		// These namespaces may have taken the place of others, whose holder was killed.
		go e.closePools(poolKey.ended)
	}
	return e.pools[key]
}

// EndSession releases what was kept for a session, once its commands have ended.
func (e *Executor) EndSession(_ context.Context, session string) {
	e.closePools(func(key poolKey) bool { return key.session == session })
}

func (e *Executor) closePools(chosen func(poolKey) bool) {
	var closing []*supervisor.Pool
	e.mu.Lock()
	for key, pool := range e.pools {
		if chosen(key) {
			closing = append(closing, pool)
			delete(e.pools, key)
		}
	}
	e.mu.Unlock()
	for _, pool := range closing {
		pool.Close()
	}
}

// StartError returns the error of a command that did not start, as a caller should see it.
func StartError(err error) error {
	return sdk.Errorf(sdk.CodeUnavailable, "the command did not run: %v. If it fails again, ask the operator to run `errand doctor`", err)
}

// Describe says in one line what rules enforce for a call with the given sandbox.
// It names at most maxPaths of each list, and counts the others.
func Describe(box *sdk.Sandbox, rules *sandbox.Rules, maxPaths int) string {
	network := "no network"
	switch {
	case box.Network:
		network = "network allowed"
	case box.Connect:
		network = "network by policy"
	case box.Namespaces:
		network = "no network but its own loopback"
	}
	writable := firstPaths(rules.Writable, maxPaths)
	if rules.TempDir != "" {
		writable = append(writable, "$TMPDIR")
	}
	hidden := firstPaths(box.Hidden, maxPaths)
	if box.Namespaces {
		hidden = append(hidden, "what the policy denies")
	}
	return fmt.Sprintf("%s; %s; writable: %s; hidden: %s", rules.Mechanism(), network, strings.Join(writable, ", "), strings.Join(hidden, ", "))
}

func firstPaths(paths []string, limit int) []string {
	if len(paths) <= limit {
		return slices.Clone(paths)
	}
	return append(slices.Clone(paths[:limit]), fmt.Sprintf("%d more", len(paths)-limit))
}
