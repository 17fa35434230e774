package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/config/internal/syntax"
)

// Replace makes src the whole configuration, even if the file is broken. The
// file keeps its encoding and line ends.
func Replace(src []byte) Change {
	return func(d *document) error {
		if err := config.RefuseEmpty(d.path, src); err != nil {
			return err
		}
		file, diags := syntax.Parse(d.path, src)
		if diags.HasErrors() {
			return &config.Error{Path: d.path, Source: file.Text, Diagnostics: diags}
		}
		d.overwrite(0, len(d.text), string(file.Text))
		return nil
	}
}

// Set changes one setting, named BLOCK.NAME, agent.AGENT.NAME,
// agent.AGENT.sandbox.NAME or plugin.PLUGIN.NAME. value is HCL, such as true or
// ["a", "b"]; anything else is taken as text.
func Set(setting, value string) Change {
	return func(d *document) error {
		at, name, err := d.locate(setting)
		if err != nil {
			return err
		}
		if value == "" {
			return fmt.Errorf("the value for %s is empty: to go back to the default, use `errand config unset`", setting)
		}
		if written, ok := constant(value); ok {
			return d.set(at, name, written)
		}
		return d.setText(at, name, value)
	}
}

// Items returns the strings of a list setting, named BLOCK.NAME, as c's own file writes them.
func Items(c *config.Config, setting string) []string {
	d := newDocument(c.Path, c.Source)
	at, name, err := d.locate(setting)
	if err != nil {
		return nil
	}
	list, _ := d.list(at, name) // it has been decoded as a list before
	return items(list)
}

// SetItems makes a list setting hold those strings. The items that stay keep their place and comments.
func SetItems(setting string, wanted []string) Change {
	return func(d *document) error {
		at, name, err := d.locate(setting)
		if err != nil {
			return err
		}
		for _, item := range wanted {
			if err := d.addItem(at, name, item); err != nil {
				return err
			}
		}
		return d.removeItems(at, name, func(item string) bool { return !slices.Contains(wanted, item) })
	}
}

// Unset removes a setting, named as for [Set], so that its default applies.
func Unset(setting string) Change {
	return func(d *document) error {
		at, name, err := d.locate(setting)
		if err != nil {
			return err
		}
		block, err := d.find(at)
		if err != nil {
			return err
		}
		var names []string
		if block != nil {
			for _, attr := range attributes(block.Body) {
				names = append(names, attr.Name)
			}
		}
		if block == nil || block.Body.Attributes[name] == nil {
			return fmt.Errorf("%s is not set in %s.%s", setting, d.path, config.DidYouMean(name, names))
		}
		return d.unset(at, name)
	}
}

func (d *document) locate(setting string) (at address, name string, err error) {
	parts := strings.Split(setting, ".")
	last := len(parts) - 1
	block, name := parts[0], parts[last]
	named := block == "agent" || block == "plugin"
	switch {
	case !hclsyntax.ValidIdentifier(block), !hclsyntax.ValidIdentifier(name):
	case !named && last == 1:
		return address{{block}}, name, nil
	case last > 1 && (parts[last-1] == "set" && !named || parts[last-1] == "settings" && last > 2):
		return nil, "", fmt.Errorf("%s is an object, which is set whole, as in '{ %s = \"value\" }'; to change one key, edit %s",
			strings.Join(parts[:last], "."), name, d.path)
	case block == "plugin" && last > 1:
		return address{{block, strings.Join(parts[1:last], ".")}}, name, nil
	case block == "agent" && last > 2 && parts[last-1] == "sandbox":
		at, err = d.agent(strings.Join(parts[1:last-1], "."))
		return append(at, header{"sandbox"}), name, err
	case block == "agent" && last > 1:
		at, err = d.agent(strings.Join(parts[1:last], "."))
		return at, name, err
	}
	return nil, "", fmt.Errorf("%q does not name a setting: write BLOCK.NAME, as in execution.enabled, or agent.AGENT.NAME or plugin.PLUGIN.NAME", setting)
}

// constant returns value without comments or space around it, if it is one HCL value.
func constant(value string) (string, bool) {
	file, diags := syntax.Parse("", []byte("value = "+value))
	if diags.HasErrors() || len(file.Body.Attributes) != 1 || len(file.Body.Blocks) != 0 || syntax.RequireConstants(file).HasErrors() {
		return "", false
	}
	return string(file.Body.Attributes["value"].Expr.Range().SliceBytes(file.Text)), true
}
