package lsp

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/sdk"
	"github.com/errand/errand/sdk/process"
)

func (l language) processCommand() process.Command {
	return process.Command{Program: l.command[0], Args: l.command[1:], Background: true}
}

// plan plans a run of each project's server, also where it runs already: a call
// is then judged the same whether or not it is the first.
func (s *pool) plan(ctx context.Context, call *sdk.Call, all projects) (sdk.Plan, error) {
	var commands []process.Command
	var planned []string
	for _, p := range all {
		_, err := s.runner.LookPath(ctx, call, p.command[0])
		if err != nil && sdk.AsError(err).Code != sdk.CodeNotFound {
			return sdk.Plan{}, err
		}
		p.installed = err == nil
		if p.installed && !slices.Contains(planned, p.name) {
			planned = append(planned, p.name)
			commands = append(commands, p.processCommand())
		}
	}
	plan, err := s.runner.Plan(ctx, call, commands...)
	plan.NoEffect = len(commands) == 0
	plan.ReadOnly = true // a server writes caches and build output, and no sources
	return plan, err
}

// planFile plans a call about one file, and returns its project, which has that file.
func (s *pool) planFile(ctx context.Context, call *sdk.Call, name string) (sdk.Plan, projects, error) {
	path := call.Path(name)
	target := filepath.Clean(path)
	if resolved, err := fspath.Resolve(path, false); err == nil { // else the host refuses the read
		target = resolved.Target
	}
	var all projects
	if !all.addFile(call, target) {
		return sdk.Plan{}, nil, sdk.Errorf(sdk.CodeInvalidArgument,
			"no language server is set up for %q; give one source file, or search the text. The operator can add servers in the settings of the plugin lsp", name)
	}
	plan, err := s.plan(ctx, call, all)
	plan.Effects = append(plan.Effects, sdk.Read(path))
	return plan, all, err
}

// keepReadable returns the items whose paths the caller may read.
func keepReadable[T any](ctx context.Context, call *sdk.Call, items []T, path func(T) string) ([]T, error) {
	var paths []string
	index := map[string]int{}
	for _, item := range items {
		p := path(item)
		if _, seen := index[p]; !seen && p != "" {
			index[p] = len(paths)
			paths = append(paths, p)
		}
	}
	readable, err := call.Readable(ctx, paths)
	if err != nil {
		return nil, err
	}
	var kept []T
	for _, item := range items {
		if i, asked := index[path(item)]; asked && readable[i] {
			kept = append(kept, item)
		}
	}
	return kept, nil
}

func readablePaths(ctx context.Context, call *sdk.Call, paths []string) ([]string, error) {
	return keepReadable(ctx, call, paths, func(path string) string { return path })
}
