// Package ripgrep is the plugin with the tools search and find_files, which
// run the installed rg and show only what the caller may read.
package ripgrep

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/sdk"
)

// capability is what an agent must hold to be offered either tool.
const capability = "search"

type settings struct {
	Path           string `json:"path,omitempty" jsonschema:"The rg to run, from / or ~/. By default it is found on PATH."`
	TimeoutSeconds int    `json:"timeout_seconds,omitempty" jsonschema:"How long one search may take." minimum:"1" maximum:"86400"`
}

// Main serves the plugin to the host that started this process.
func Main() {
	sdk.Serve(sdk.Plugin{
		Name:    "ripgrep",
		Version: buildinfo.Version(),
		Tools:   []sdk.AnyTool{searchTool(), findFilesTool()},
		// The partial result must arrive before MCP clients give up, at 60 s.
		Settings:  settings{TimeoutSeconds: 30},
		Configure: configure,
		Diagnose:  diagnose,
	})
}

func configure(_ context.Context, config *sdk.Config) error {
	if path := configuredPath(config); path != "" && !filepath.IsAbs(path) {
		return fmt.Errorf("the setting path is %q; give rg's absolute path, or one that starts with ~/", path)
	}
	return nil
}
