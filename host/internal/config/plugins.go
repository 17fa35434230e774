package config

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/errand/errand/host/internal/config/internal/syntax"
)

func (d *decoder) plugins(blocks []*hclsyntax.Block) []Plugin {
	var plugins []Plugin
	for _, block := range blocks {
		plugins = append(plugins, d.plugin(block))
	}
	for _, name := range StandardPlugins() {
		if !slices.ContainsFunc(plugins, func(p Plugin) bool { return p.Name == name }) {
			plugins = append(plugins, Plugin{Name: name, Standard: true, Enabled: true})
		}
	}
	return plugins
}

func (d *decoder) plugin(block *hclsyntax.Block) Plugin {
	b := d.body(block)
	defer b.finish()
	plugin := Plugin{
		Name:          block.Labels[0],
		Directory:     b.path("directory"),
		Enabled:       b.boolean("enabled", true),
		Range:         block.DefRange(),
		SettingsRange: block.DefRange(),
	}
	plugin.Standard = plugin.Directory == "" && slices.Contains(StandardPlugins(), plugin.Name)
	if attach, ok := b.text("attach"); ok {
		plugin.Attach = attach.text
	}
	if pin, ok := b.text("sha256"); ok {
		plugin.SHA256 = strings.ToLower(pin.text)
		if sum, err := hex.DecodeString(pin.text); err != nil || len(sum) != sha256.Size {
			d.errorf(pin.at, "Invalid sha256", "A pin is 64 hexadecimal digits. `errand plugin install` writes it.")
		} else if plugin.Directory == "" {
			d.errorf(pin.at, "Nothing to pin", "A pin covers the files in a plugin's directory, and this block names none.")
		}
	}
	b.settings(&plugin)

	switch {
	case !ValidPluginName(plugin.Name):
		d.errorf(block.LabelRanges[0], "Invalid plugin name",
			"The name is the NAME of errand-plugin-NAME: up to %d letters, digits, dots, hyphens and underscores, the first a letter or a digit.",
			maxNameLength)
	case !plugin.Standard && plugin.Attach == "" && block.Body.Attributes["directory"] == nil:
		d.errorf(block.DefRange(), "Plugin has no directory",
			"%q is not a standard plugin, so it needs a directory that holds errand-plugin-%[1]s or a bin/ folder.%s",
			plugin.Name, DidYouMean(plugin.Name, StandardPlugins()))
	}
	return plugin
}

func (b *body) settings(plugin *Plugin) {
	object, value := b.object("settings")
	if object == nil {
		return
	}
	plugin.SettingsRange = object.Range()
	plugin.SettingRanges = make(map[string]hcl.Range, len(object.Items))
	for _, setting := range object.Items {
		key, _ := syntax.Key(setting)
		plugin.SettingRanges[key] = hcl.RangeBetween(setting.KeyExpr.Range(), setting.ValueExpr.Range())
	}
	var err error
	if plugin.Settings, err = (ctyjson.SimpleJSONValue{Value: value}).MarshalJSON(); err != nil {
		b.errorf(object.Range(), "Invalid value", "These settings cannot be sent to the plugin: %v.", err)
	}
}

// ValidPluginName keeps a name safe to use as part of a file's name.
func ValidPluginName(name string) bool {
	const alphanumeric = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	return name != "" && len(name) <= maxNameLength &&
		strings.Contains(alphanumeric, name[:1]) && strings.Trim(name, alphanumeric+".-_") == ""
}
