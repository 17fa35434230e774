package decode

import (
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/host/internal/policy/preset"
)

// decodedPreset is what one preset's file holds.
type decodedPreset struct {
	name        string
	rules       []*policy.Definition
	sandbox     policy.Preset
	diagnostics hcl.Diagnostics
}

// addPresets adds to a policy the presets that its block names. They are decoded
// side by side, since each hook of a client waits for that.
func addPresets(p *policy.Policy, b *hclblock.Block) {
	var presets []*decodedPreset
	var decoding sync.WaitGroup
	for _, name := range b.List("presets") {
		source, err := preset.Source(name.Value)
		if err != nil {
			b.Errorf(name.Range, "Unknown preset", "There is no preset %q.%s The presets are: %s.",
				name.Value, hcltext.DidYouMean(name.Value, preset.Names()), strings.Join(preset.Names(), ", "))
			continue
		}
		if slices.ContainsFunc(presets, func(added *decodedPreset) bool { return added.name == name.Value }) {
			continue
		}
		decoded := &decodedPreset{name: name.Value}
		presets = append(presets, decoded)
		decoding.Go(func() { decoded.decode(source, b.Home) })
	}
	decoding.Wait()

	for _, decoded := range presets {
		p.Rules = append(p.Rules, decoded.rules...)
		p.Presets = append(p.Presets, decoded.sandbox)
		b.Diagnostics = append(b.Diagnostics, decoded.diagnostics...)
	}
}

func (d *decodedPreset) decode(source []byte, home string) {
	file := hclblock.ParseBuiltIn(preset.File(d.name), source, home)
	for _, block := range file.Named(decisions...) {
		r := rule(block)
		r.Preset = true
		r.Registries = values(block.List("registries"))
		d.rules = append(d.rules, r)
	}
	d.sandbox = presetSandbox(d.name, file.Single("sandbox"))
	d.diagnostics = file.Finish()
}

func presetSandbox(name string, b *hclblock.Block) policy.Preset {
	p := policy.Preset{
		Name:                name,
		Writable:            writableFolders(b),
		ReadOnly:            values(b.List("read_only")),
		VisibleUnlessSecret: values(b.List("visible_unless_secret")),
	}
	for _, cache := range b.Named("cache") {
		p.Writable = append(p.Writable, writableFolders(cache)...)
	}
	for _, item := range b.List("outside") {
		p.Outside = append(p.Outside, patterns(b, "outside", item, policy.KindRun)...)
	}
	return p
}

// writableFolders reads those of a sandbox block, or of a cache block, which is named for its program.
func writableFolders(b *hclblock.Block) []policy.PresetFolder {
	var folders []policy.PresetFolder
	for _, item := range b.List("writable") {
		paths, err := pattern.Alternatives(item.Value)
		if err != nil {
			b.Errorf(item.Range, "Invalid path", "%q is not a valid path: %v.", item.Value, err)
		}
		for _, path := range paths {
			folders = append(folders, policy.PresetFolder{Path: path, Program: b.Name})
		}
	}
	return folders
}

func values(items []hclblock.Text) []string {
	var texts []string
	for _, item := range items {
		texts = append(texts, item.Value)
	}
	return texts
}
