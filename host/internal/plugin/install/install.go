// Package install copies a plugin into the user's data folder, and pins it in
// the configuration.
//
// Each installation gets a folder of its own, which nothing refers to until the
// configuration is replaced. That one rename is the whole switch, so a running
// host meets the old files with the old pin, or the new with the new.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/edit"
	"github.com/errand/errand/host/internal/operate"
	"github.com/errand/errand/host/internal/plugin/folder"
	"github.com/errand/errand/host/internal/plugin/launcher"
	"github.com/errand/errand/host/internal/plugin/pin"
	"github.com/errand/errand/host/internal/state"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/pluginconn"
)

// Options say what to install, and for which configuration.
type Options struct {
	// Source is the plugin's folder.
	Source string
	// Name picks one of several binaries, or names a plugin that is only a bin/ folder.
	Name string
	// Host has the configuration file and the state folder.
	Host app.Options
}

// Plugin is an installed plugin.
type Plugin struct {
	Name         string   `json:"name"`
	Version      string   `json:"version,omitempty"`
	Directory    string   `json:"directory"`
	SHA256       string   `json:"sha256"`
	Tools        []string `json:"tools"`
	Capabilities []string `json:"capabilities"`
	Approver     bool     `json:"approver"`
	// Needs says which settings the block must be given before the plugin works.
	Needs []string `json:"needs,omitempty"`
	// Draft is the change to the configuration.
	Draft *edit.Draft `json:"-"`
}

// Install installs or upgrades a plugin. If it fails, nothing has changed. A
// plugin that the configuration cannot take is refused with a *config.Error.
func Install(ctx context.Context, opts Options) (*Plugin, error) {
	if err := state.RefuseUnderHost(opts.Host.StateDir, "install a plugin"); err != nil {
		return nil, err
	}
	source, err := folder.Read(opts.Source)
	if err != nil {
		return nil, err
	}
	current, err := config.Load(opts.Host.ConfigPath)
	if _, invalid := errors.AsType[*config.Error](err); invalid {
		// It may only name the plugin's capability too early. The edit will tell.
		current, err = config.Parse(opts.Host.ConfigPath, nil)
	}
	if err != nil {
		return nil, err
	}
	p := &Plugin{Tools: []string{}, Capabilities: []string{}}
	p.Name, err = chooseName(source, opts.Name, current)
	if err != nil {
		return nil, err
	}
	root, err := prepareRoot(current.Home, opts.Host.StateDir)
	if err != nil {
		return nil, err
	}
	fresh, err := os.MkdirTemp(root, p.Name+"-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for the plugin: %w", err)
	}
	spare := fresh
	defer func() { _ = os.RemoveAll(spare) }() // what stays behind is only unused

	if err := p.stage(ctx, source, fresh); err != nil {
		return nil, fmt.Errorf("the plugin %q was not installed: %w", p.Name, err)
	}
	var previous string
	if block, err := current.Plugin(p.Name); err == nil && filepath.Dir(block.Directory) == root {
		previous = block.Directory
	}
	if previous != "" && sameTree(previous, fresh) {
		p.Directory = previous
	}
	file := edit.File{Path: opts.Host.ConfigPath, StateDir: opts.Host.StateDir, Check: p.check(opts.Host)}
	p.Draft, err = file.Commit(ctx, edit.SetPlugin(p.Name, p.Directory, p.SHA256))
	if err != nil {
		return nil, err
	}
	if p.Directory == fresh {
		spare = ""
		if madeFor(p.Name, previous) && !slices.ContainsFunc(p.Draft.Config.Plugins, func(b config.Plugin) bool { return b.Directory == previous }) {
			spare = previous
		}
	}
	return p, nil
}

// madeFor tells a folder that Install made from one that the operator put beside it.
func madeFor(name, dir string) bool {
	suffix, ok := strings.CutPrefix(filepath.Base(dir), name+"-")
	_, unsealed := os.Stat(filepath.Join(dir, pin.ManifestName))
	return ok && strings.Trim(suffix, "0123456789") == "" && unsealed == nil
}

func chooseName(source folder.Folder, asked string, c *config.Config) (string, error) {
	// Installing an installed copy again is how a deliberate change is pinned.
	if i := slices.IndexFunc(c.Plugins, func(b config.Plugin) bool { return b.Directory == source.Dir }); i >= 0 && len(source.Names) == 0 {
		asked = cmp.Or(asked, c.Plugins[i].Name)
	}
	switch {
	case len(source.Names) == 0:
		name := cmp.Or(asked, source.BaseName())
		if err := folder.CheckName(name); err != nil {
			return "", fmt.Errorf("%w; give one with --name", err)
		}
		if asked == "" && slices.Contains(config.StandardPlugins(), name) {
			return "", fmt.Errorf("under its folder's name, this bin folder would replace the standard plugin %q; give another with --name", name)
		}
		return name, nil
	case slices.Contains(source.Names, asked):
		return asked, nil
	case asked != "":
		return "", fmt.Errorf("%s holds no %s; its plugins are: %s", source.Dir, launcher.BinaryName(asked), strings.Join(source.Names, ", "))
	case len(source.Names) > 1:
		return "", fmt.Errorf("%s holds several plugins (%s); choose one with --name", source.Dir, strings.Join(source.Names, ", "))
	}
	return source.Names[0], nil
}

// prepareRoot makes the folder of installed plugins.
func prepareRoot(home, stateDir string) (string, error) {
	data := os.Getenv("XDG_DATA_HOME")
	if !filepath.IsAbs(data) { // the XDG specification has a relative value ignored
		data = filepath.Join(home, ".local", "share")
	}
	root := filepath.Join(data, "errand", "plugins")
	if fspath.Within(root, stateDir) {
		return "", fmt.Errorf("%s is in the state folder, which commands may not read; set XDG_DATA_HOME or ERRAND_STATE_DIR to another folder", root)
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the folder for plugins: %w; set XDG_DATA_HOME to a folder of your own", err)
	}
	return root, nil
}

// stage copies the plugin to dir, pins the copy, and sees that the copy starts.
func (p *Plugin) stage(ctx context.Context, source folder.Folder, dir string) (err error) {
	binary := launcher.BinaryName(p.Name)
	if err := copyPlugin(ctx, source.Dir, dir, binary); err != nil {
		return err
	}
	p.Directory = dir
	p.SHA256, err = pin.Seal(dir, binary)
	if err != nil || len(source.Names) == 0 {
		return err
	}
	if err := p.describe(ctx, filepath.Join(dir, binary)); err != nil {
		return fmt.Errorf("%w; `errand plugin verify` on %s says more", err, source.Dir)
	}
	return nil
}

func (p *Plugin) describe(ctx context.Context, binary string) error {
	conn, err := pluginconn.Start(ctx, pluginconn.Options{Path: binary})
	if err != nil {
		return err
	}
	defer conn.Close()
	description, err := conn.Describe(ctx)
	if err != nil {
		return err
	}
	p.Version, p.Approver = description.GetVersion(), description.GetApprover()
	for _, tool := range description.GetTools() {
		p.Tools = append(p.Tools, tool.GetName())
		if capability := cmp.Or(tool.GetCapability(), p.Name); !slices.Contains(p.Capabilities, capability) {
			p.Capabilities = append(p.Capabilities, capability)
		}
	}
	return launcher.CheckDescription(description)
}

// check refuses the faults that the plugin brings into the configuration, but
// for missing settings: those can be written only once there is a block.
func (p *Plugin) check(opts app.Options) func(context.Context, *config.Config) error {
	return func(ctx context.Context, draft *config.Config) error {
		err := operate.NewFaults(opts)(ctx, draft)
		refusal, refused := errors.AsType[*config.Error](err)
		block, missing := draft.Plugin(p.Name)
		if !refused || missing != nil || block.Settings != nil {
			return err
		}
		p.Needs = nil
		return draft.Refuse(slices.DeleteFunc(refusal.Diagnostics, func(d *hcl.Diagnostic) bool {
			needed := d.Extra == launcher.InvalidSettings{Plugin: p.Name}
			if needed {
				p.Needs = append(p.Needs, d.Detail)
			}
			return needed
		}))
	}
}
