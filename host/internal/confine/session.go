package confine

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/internal/wire"
	pluginv1 "github.com/errand/errand/proto/errand/plugin/v1"
	"github.com/errand/errand/sdk"
)

// Session is the sandbox of one session. Nothing is made before its first
// sandboxed command. It is safe for concurrent use.
type Session struct {
	// Current returns the boundary in force, or nil if there is none any more.
	// Connections are judged by it, also those of a command that started earlier.
	Current func() *Boundary

	mu sync.Mutex
	// instances has one entry, unless the configuration has changed the workspace
	// or the kind of namespaces. Terminals may still run in the earlier ones.
	instances []*instance
}

// instance is one holder of namespaces, and what the host does for it.
type instance struct {
	instanceKey
	namespace *namespace.Namespace
	// files is nil at the basic level, and network also where the machine's is open.
	files   *fileGuard
	network *network
}

// instanceKey is what the commands in one instance have in common.
type instanceKey struct {
	options namespace.Options
	// workspace is a part of it because the covers of one would replace those of another.
	workspace string
}

// Call is a call of a tool that runs commands, which has been allowed.
type Call struct {
	// Plugin names the tool's plugin.
	Plugin  string
	Plan    sdk.Plan
	Verdict policy.Verdict
}

// Run is a call while it runs.
type Run struct {
	// Entry is for the plugin. It is nil unless the call runs in namespaces.
	Entry *pluginv1.SandboxEntry

	session *Session
	call    Call
	network *network
	lease   *lease
}

// Report is what the sandbox has to add to a result.
type Report struct {
	// Reached and Blocked are hosts, as a tool's `connect` input takes them.
	Reached, Blocked []string
	// Notes are sentences for the model.
	Notes []string
}

// Prepare begins, in the background, what takes long for a session's first
// command: the search of the workspace for denied files. Begin reports any failure.
func (s *Session) Prepare(b *Boundary) (wait func()) {
	var prepared sync.WaitGroup
	if len(s.allInstances()) == 0 {
		prepared.Go(func() {
			in, err := s.instanceFor(b)
			if err == nil && in.files != nil {
				_, _ = in.files.update(b)
			}
		})
	}
	return prepared.Wait
}

// Begin makes the sandbox ready for a call. The run must be ended.
func (s *Session) Begin(b *Boundary, call Call) (*Run, error) {
	run := &Run{session: s, call: call}
	if !call.Plan.Sandboxed {
		return run, nil
	}
	err := run.enter(b)
	if _, refused := errors.AsType[*sandbox.Refusal](err); refused {
		return nil, sdk.Errorf(sdk.CodeDenied, "The call did not run, because the sandbox cannot be enforced: %v.", err)
	}
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeUnavailable, "The call did not run, because the sandbox could not start: %v. "+
			"If it fails again, ask the operator to run `errand doctor`.", err)
	}
	return run, nil
}

func (r *Run) enter(b *Boundary) error {
	in, err := r.session.instanceFor(b)
	if err != nil || in.files == nil {
		return err
	}
	reserved, err := in.files.update(b)
	if err != nil {
		return err
	}
	for _, earlier := range r.session.allInstances() {
		if earlier != in && earlier.workspace == in.workspace && earlier.files != nil {
			_, _ = earlier.files.update(b) // for its terminals; this call does not depend on it
		}
	}
	r.Entry = &pluginv1.SandboxEntry{Namespace: string(in.namespace.Address), Reserved: wire.Bytes(reserved)}
	if in.network == nil {
		return nil
	}
	r.network = in.network
	r.lease, err = in.network.acquire(r.call)
	if err != nil {
		return fmt.Errorf("cannot start the proxy: %w", err)
	}
	r.Entry.Proxy = r.lease.address.String()
	return nil
}

func (s *Session) allInstances() []*instance {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.instances)
}

func (s *Session) instanceFor(b *Boundary) (*instance, error) {
	options := namespace.Options{TempDir: b.tempDir}
	if l := b.layout(); l.noNamespaces == nil {
		options.Mounts, options.Network, options.SharedMemory = true, !b.networkOpen(), l.ownSharedMemory
		options.CoverDir = filepath.Join(b.caller.StateDir, "sandbox")
	}
	key := instanceKey{options: options, workspace: b.caller.Workspace}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.instances {
		if in.instanceKey == key && !in.namespace.Ended() {
			return in, nil
		}
	}
	return s.start(key)
}

// start adds an instance. The caller holds the mutex.
func (s *Session) start(key instanceKey) (*instance, error) {
	started, err := namespace.Start(key.options)
	if err != nil {
		return nil, err
	}
	in := &instance{instanceKey: key, namespace: started}
	if key.options.Mounts {
		in.files = newFileGuard(started.Address)
	}
	if key.options.Network {
		in.network = newNetwork(started, s.Current)
	}
	s.instances = append(s.instances, in)
	go s.replaceIfKilled(in)
	return in, nil
}

// replaceIfKilled lets go of the namespaces of a holder that ends before the
// session. It starts another at once, to remove the temporary folder should the
// host be killed too.
func (s *Session) replaceIfKilled(in *instance) {
	in.namespace.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.instances, in) {
		return
	}
	in.close()
	s.instances = slices.DeleteFunc(s.instances, func(other *instance) bool { return other == in })
	if slices.ContainsFunc(s.instances, func(other *instance) bool { return other.instanceKey == in.instanceKey }) {
		return
	}
	if _, err := s.start(in.instanceKey); err != nil {
		namespace.RemoveTemp(in.options.TempDir) // the next command tries again, and reports the error
	}
}

func (in *instance) close() {
	if in.network != nil {
		in.network.close()
	}
	if in.files != nil {
		in.files.close()
	}
	in.namespace.Close()
}

// End reports on the call's connections, and on those that the plugin's
// background processes have made since its last call. Started says whether the
// call succeeded, and so may have left such a process.
func (r *Run) End(started bool) (report Report) {
	if r.lease != nil {
		r.network.release(r.lease, started, &report)
	}
	for _, in := range r.session.allInstances() {
		if in.network != nil {
			in.network.reportBackground(r.call.Plugin, &report)
		}
	}
	if len(report.Blocked) > 0 {
		report.Notes = append(report.Notes, explainBlocked(r.session.Current(), report.Blocked))
	}
	return report
}

// Close ends all that still runs in the sandbox, and removes the temporary folder.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.instances {
		in.close()
		namespace.RemoveTemp(in.options.TempDir) // in case the holder was killed
	}
	s.instances = nil
}

// Try starts a holder for a boundary, covers its files and ends it, to see whether that works.
func Try(b *Boundary) error {
	s := &Session{Current: func() *Boundary { return b }}
	defer s.Close()
	run := &Run{session: s}
	return run.enter(b)
}
