package lsp

import (
	"context"
	"slices"

	"github.com/errand/errand/sdk"
)

// diagnose says where each server is. It starts none, since a server runs the
// workspace's code. A missing one is a note, and only where the workspace has its language.
func (s *pool) diagnose(ctx context.Context, call *sdk.Call) []sdk.Finding {
	var findings []sdk.Finding
	used := findProjects(call)
	for _, l := range languages(call.Config) {
		finding := sdk.Finding{Subject: l.name + " server"}
		path, err := s.runner.LookPath(ctx, call, l.command[0])
		switch {
		case err == nil:
			finding.Detail = path
		case slices.ContainsFunc(used, func(p *project) bool { return p.name == l.name }):
			finding.Detail = l.command[0] + " was not found, so the code tools do not work on these files"
			finding.Fix = l.installHint()
			finding.Note = true
		default:
			continue
		}
		findings = append(findings, finding)
	}
	return findings
}
