// Package confine is the host's side of the sandbox.
//
// A [Boundary] is what one configuration asks for in one workspace. A [Session]
// enforces it: it starts the session's namespaces, covers the files that the
// policy denies before each command, and carries the connections that the policy
// allows. Plugins then confine each command within that, by package
// internal/sandbox, and never see a rule.
package confine

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/errand/errand/host/internal/ancestors"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/namespace"
	"github.com/errand/errand/internal/sandbox"
	"github.com/errand/errand/sdk"
)

const sharedMemory = "/dev/shm"

// Available returns nil if the full sandbox works on this machine, with its
// namespaces. Otherwise the error says what is missing and how to get it.
func Available() error {
	if _, err := sandbox.Mechanism(); err != nil {
		return err
	}
	return namespace.Available()
}

// Boundary is the sandbox that one configuration asks for in one session. It
// implements [policy.Sandbox], and is safe for concurrent use.
type Boundary struct {
	// Judge holds the session's rules. It knows of the boundary.
	Judge *policy.Judge

	settings    config.Sandbox
	environment config.Environment
	presets     []policy.Preset
	caller      policy.Caller
	tempDir     string
	// layout waits for the first command, since finding out the level takes time.
	layout     func() *layout
	checked    atomic.Bool
	registries registries
	// leftReadable has the denied files that got no cover because git tracked them.
	leftReadable sync.Map
}

// layout is the settings' paths, placed in the workspace.
type layout struct {
	// noNamespaces says why the sandbox is at its basic level, or is nil.
	noNamespaces error
	// writable is as the settings name it, without the workspace.
	writable []string
	// ownSharedMemory says that the session gets a /dev/shm of its own.
	ownSharedMemory bool
	// trees are the workspace and, if that is a part of one, its repository.
	trees []string
	// repositories has the workspace's repository as the session found it, if there was one.
	repositories []repository
	// hidden, readOnly and visible are as the settings name them, with errand's own files.
	hidden, readOnly, visible []string
}

// NewBoundary returns the boundary of an agent whose sandbox is enabled.
func NewBoundary(configuration *config.Config, settings config.Sandbox, caller policy.Caller, sessionID string) *Boundary {
	environment := configuration.Environment
	base := cmp.Or(environment.Set["TMPDIR"], os.Getenv("TMPDIR"))
	if !filepath.IsAbs(base) {
		base = "/tmp"
	}
	// The name is short because the path of a socket in the folder has a limit.
	tempDir := filepath.Join(resolve(base), fmt.Sprintf("errand-tmp-%.10s", sessionID))
	presets := configuration.Policy.Presets
	b := &Boundary{settings: withOutside(settings, presets), environment: environment, presets: presets, caller: caller, tempDir: tempDir}
	b.layout = sync.OnceValue(b.layOut)
	caller.Sandbox = b
	caller.Registries = b
	b.Judge = configuration.Policy.For(caller)
	return b
}

func (b *Boundary) layOut() *layout {
	l := &layout{
		noNamespaces: Available(),
		writable:     slices.Clone(b.settings.Writable),
		trees:        []string{b.caller.Workspace},
		hidden:       append(slices.Clone(b.settings.Hidden), b.caller.StateDir),
		readOnly:     slices.Concat(b.inWorkspace(b.settings.ReadOnly), b.caller.ProjectFiles, b.caller.Protected, b.caller.Connections, b.caller.ClientSettings),
		visible:      b.inWorkspace(b.settings.Visible),
	}
	b.addPresetPaths(l)
	if l.noNamespaces != nil {
		return l
	}
	repo, ok := findRepository(b.caller.Workspace)
	if ok {
		l.repositories = []repository{repo}
	}
	// A repository of dotfiles must not make the whole home folder writable.
	if ok && !fspath.Within(resolve(b.caller.Home), repo.top) {
		l.trees = []string{repo.top}
		l.writable = append(l.writable, repo.writable()...)
	}
	l.readOnly = append(l.readOnly, b.presetsReadOnly(l.trees[0])...)
	// What the policy denies stays hidden, so it cannot be granted.
	reads := b.Judge.Denials(sdk.KindRead)
	l.writable = slices.DeleteFunc(l.writable, func(path string) bool { return reads.Folder(resolve(path)) && !withinAny(path, l.visible) })

	used := resolveAll(slices.Concat(l.writable, l.trees, []string{b.tempDir, b.caller.StateDir}))
	l.ownSharedMemory = isFolder(sharedMemory) && !slices.ContainsFunc(used, func(path string) bool { return fspath.Within(path, sharedMemory) })
	if l.ownSharedMemory {
		l.writable = append(l.writable, sharedMemory)
		// All of the machine's /dev/shm is out of sight then.
		l.hidden = slices.DeleteFunc(l.hidden, func(path string) bool { return fspath.Within(resolve(path), sharedMemory) })
	}
	return l
}

func (b *Boundary) inWorkspace(paths []string) []string {
	placed := slices.Clone(paths)
	for i, path := range placed {
		if !filepath.IsAbs(path) {
			placed[i] = filepath.Join(b.caller.Workspace, path)
		}
	}
	return placed
}

// ForPlugins returns the boundary as plugins are told it.
func (b *Boundary) ForPlugins() *sdk.Sandbox {
	l := b.layout()
	return &sdk.Sandbox{
		Writable: l.writable, Hidden: l.hidden, Protected: b.caller.Protected, TempDir: b.tempDir,
		Network: b.networkOpen(), Connect: b.settings.Network == config.NetworkPolicy, Namespaces: l.noNamespaces == nil,
	}
}

// Check returns a [*sandbox.Refusal] if every command would be refused.
func (b *Boundary) Check() error {
	if b.checked.Load() {
		return nil // the plugin checks the paths again for each command
	}
	box := b.ForPlugins()
	_, err := sandbox.Prepare(&sandbox.Spec{
		Workspace: b.caller.Workspace, Writable: box.Writable, TempDir: box.TempDir,
		Hidden: box.Hidden, Protected: box.Protected, Namespaces: box.Namespaces,
	})
	switch {
	case err != nil:
	case box.Namespaces:
		err = b.checkReachable()
	default:
		err = b.checkBasicLevel()
	}
	b.checked.Store(err == nil)
	return err
}

// checkBasicLevel refuses the settings that need namespaces.
func (b *Boundary) checkBasicLevel() error {
	var setting string
	switch {
	case b.settings.Network == config.NetworkPolicy:
		setting = `network = "policy"`
	case len(b.settings.ReadOnly) > 0:
		setting = "read_only"
	default:
		return nil
	}
	missing := asRefusal(b.layout().noNamespaces)
	return &sandbox.Refusal{
		Reason: fmt.Sprintf("the setting `%s` needs the full sandbox, and %s", setting, missing.Reason),
		Fix:    missing.Fix + ", or do without that setting",
	}
}

// checkReachable refuses a layout that covers what every command needs.
func (b *Boundary) checkReachable() error {
	l := b.layout()
	guarded := resolveAll(slices.Concat(l.hidden, b.caller.Protected))
	for _, path := range slices.Concat([]string{b.caller.Workspace, b.tempDir}, l.writable) {
		for _, outer := range guarded {
			if fspath.Within(resolve(path), outer) {
				return &sandbox.Refusal{
					Reason: fmt.Sprintf("%s has to be writable, but is inside %s, which is hidden or errand's own", path, outer),
					Fix:    "move one out of the other",
				}
			}
		}
	}
	reads := b.Judge.Denials(sdk.KindRead)
	for _, needed := range []string{b.caller.Workspace, b.tempDir, filepath.Dir(resolve("/bin/sh"))} {
		if b.Hides(needed) || reads.Folder(needed) && !withinAny(needed, l.visible) {
			return &sandbox.Refusal{
				Reason: fmt.Sprintf("every command needs %s, which is hidden or denied by the policy", needed),
				Fix:    "narrow that rule, or name the folder in the sandbox's `visible`",
			}
		}
	}
	return nil
}

// TempDir returns the session's temporary folder.
func (b *Boundary) TempDir() string { return b.tempDir }

// networkOpen reports whether commands may use the machine's whole network.
func (b *Boundary) networkOpen() bool { return b.settings.Network == config.NetworkOpen }

// GuardsReads reports whether the kernel enforces the rules that deny reading.
func (b *Boundary) GuardsReads() bool { return b.layout().noNamespaces == nil }

// Hides reports whether the settings keep a path from being read.
func (b *Boundary) Hides(path string) bool { return withinAny(path, resolveAll(b.layout().hidden)) }

// AllowsWrite reports whether the settings let a path be written.
func (b *Boundary) AllowsWrite(path string) bool {
	if fspath.Within(path, "/dev") && !fspath.Within(path, sharedMemory) {
		return true // which devices can be written is for the kernel to say
	}
	if !withinAny(path, b.writableRoots()) {
		return false
	}
	return !b.GuardsReads() || !withinAny(path, resolveAll(b.readOnlyPaths()))
}

// writableRoots returns, with links resolved, all that commands may write.
func (b *Boundary) writableRoots() []string {
	return append(resolveAll(b.layout().writable), b.caller.Workspace, b.tempDir)
}

// readOnlyPaths adds those of each repository around the workspace, as they are
// at this moment. The nearest is not enough, since a command may have made it.
func (b *Boundary) readOnlyPaths() []string {
	l := b.layout()
	repos := slices.Clone(l.repositories)
	writable := b.writableRoots()
	for _, dir := range ancestors.AndSelf(b.caller.Workspace) {
		if !withinAny(dir, writable) {
			break
		}
		repo := repositoryAt(dir)
		if !slices.Contains(repos, repo) && needsGuard(repo.gitDir) {
			repos = append(repos, repo)
		}
	}
	paths := slices.Clone(l.readOnly)
	for _, repo := range repos {
		paths = append(paths, repo.guarded(l.trees)...)
	}
	return paths
}
