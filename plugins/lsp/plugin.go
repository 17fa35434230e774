// Package lsp is the standard plugin that answers questions about code by way of
// language servers. A server starts when a session first needs it for a
// project, and runs as a command does: supervised, and in the sandbox.
package lsp

import (
	"context"

	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

const capability = "code_intelligence"

// Main serves the plugin, and does not return.
func Main() {
	servers := &pool{runner: process.NewRunner(), slots: map[slotKey]*slot{}}
	sdk.Serve(sdk.Plugin{
		Name:     "lsp",
		Version:  buildinfo.Version(),
		Tools:    []sdk.AnyTool{diagnosticsTool(servers), lookupTool(servers), renameTool(servers)},
		Settings: settings{TimeoutSeconds: defaultTimeoutSeconds},
		Configure: func(_ context.Context, config *sdk.Config) error {
			return checkLanguages(config)
		},
		Diagnose:   servers.diagnose,
		EndSession: servers.endSession,
		Close:      servers.runner.Close,
	})
}
