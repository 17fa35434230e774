//nolint:staticcheck // MCP deprecates roots from 2026-07-28 on, but clients have no other way to name their project.
package mcp

import (
	"context"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/errand/errand/host/internal/app"
)

const (
	// rootsKey names the request for roots in an input_required result, and is its state.
	rootsKey = "roots"
	// rootsTimeout is how long a call waits for a client that says it has roots.
	rootsTimeout = 10 * time.Second
)

// chooseWorkspace gives the session its client's root. A client that takes no
// requests must first be sent question, and calls again with the answer.
func chooseWorkspace(ctx context.Context, req *mcp.CallToolRequest, session *app.Session) (question *mcp.CallToolResult, err error) {
	var answer *mcp.ListRootsResult
	capabilities := req.ClientCapabilities()
	switch {
	case capabilities == nil || capabilities.RootsV2 == nil:
	case !isStateless(req):
		waiting, cancel := context.WithTimeout(ctx, rootsTimeout)
		defer cancel()
		answer, _ = req.Session.ListRoots(waiting, nil) // a failure is no roots
		if ctx.Err() != nil {
			return nil, ctx.Err() // the next call asks again
		}
	case req.Params.RequestState == rootsKey || req.Params.InputResponses[rootsKey] != nil:
		answer, _ = req.Params.InputResponses[rootsKey].(*mcp.ListRootsResult)
	default:
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{rootsKey: &mcp.ListRootsParams{}}, RequestState: rootsKey}, nil
	}
	return nil, session.SetRoot(localFolders(answer))
}

// localFolders returns the paths of the roots that are on this machine.
func localFolders(answer *mcp.ListRootsResult) (folders []string) {
	if answer == nil {
		return nil
	}
	for _, root := range answer.Roots {
		if root == nil {
			continue
		}
		uri, err := url.Parse(root.URI)
		if err != nil || uri.Scheme != "file" || uri.Host != "" && uri.Host != "localhost" {
			continue
		}
		path := uri.Path
		if runtime.GOOS == "windows" {
			path = strings.TrimPrefix(path, "/") // before the drive
		}
		folders = append(folders, filepath.FromSlash(path))
	}
	return folders
}
