package decode

import (
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/config/hclblock"
	"github.com/errand/errand/host/internal/config/hcltext"
	"github.com/errand/errand/host/internal/policy"
	"github.com/errand/errand/host/internal/policy/pattern"
	"github.com/errand/errand/host/internal/policy/preset"
)

// addPresets adds to a policy the presets that its block names.
func addPresets(p *policy.Policy, b *hclblock.Block) {
	for _, name := range b.List("presets") {
		source, err := preset.Source(name.Value)
		if err != nil {
			b.Errorf(name.Range, "Unknown preset", "There is no preset %q.%s The presets are: %s.",
				name.Value, hcltext.DidYouMean(name.Value, preset.Names()), strings.Join(preset.Names(), ", "))
			continue
		}
		if slices.ContainsFunc(p.Presets, func(added policy.Preset) bool { return added.Name == name.Value }) {
			continue
		}
		file := hclblock.Parse(preset.File(name.Value), source, b.Home)
		for _, block := range file.Named(decisions...) {
			r := rule(block)
			r.Preset = true
			r.Registries = values(block.List("registries"))
			p.Rules = append(p.Rules, r)
		}
		p.Presets = append(p.Presets, presetSandbox(name.Value, file.Single("sandbox")))
		b.Diagnostics = append(b.Diagnostics, file.Finish()...)
	}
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
