// Package fileio is the plugin that reads, lists, writes, edits and patches files. The
// bytes that it was not asked to change stay as they were, and success means that
// the change is on the disk.
package fileio

import (
	"github.com/errand/errand/internal/buildinfo"
	"github.com/errand/errand/sdk"
)

// The capabilities that the tools need.
const (
	capabilityRead  = "file_read"
	capabilityWrite = "file_write"
)

// Main serves the plugin until the host lets it go.
func Main() {
	sdk.Serve(sdk.Plugin{
		Name:      "fileio",
		Version:   buildinfo.Version(),
		Tools:     []sdk.AnyTool{readFile(), listDirectory(), writeFile(), editFile(), applyPatch()},
		Configure: sweepAtStart(),
	})
}
