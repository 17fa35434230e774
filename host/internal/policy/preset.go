package policy

import (
	_ "embed"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/errand/errand/host/internal/config/hcltext"
)

//go:embed presets/inspect.hcl
var inspect string

// Preset returns the HCL of a built-in set of rules.
func Preset(name string) (string, error) {
	if name != "inspect" {
		return "", fmt.Errorf(`there is no preset %q; the only one is "inspect"`, name)
	}
	return inspect, nil
}

func (d *decoder) preset(name located) []*rule {
	text, err := Preset(name.text)
	if err != nil {
		d.fail(name.at, "Unknown preset", fmt.Sprintf(`There is no preset %q; the only one is "inspect".%s`, name.text, hcltext.DidYouMean(name.text, []string{"inspect"})))
		return nil
	}
	file, diags := hclsyntax.ParseConfig([]byte(text), "presets/"+name.text+".hcl", hcl.InitialPos)
	preset, more := Decode(&hcl.Block{Body: file.Body}, DecodeOptions{})
	d.diags = d.diags.Extend(diags).Extend(more)
	for _, r := range preset.rules {
		r.preset = true
	}
	return preset.rules
}
