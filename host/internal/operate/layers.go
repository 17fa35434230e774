package operate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/config"
	"github.com/errand/errand/host/internal/trust"
	"github.com/errand/errand/sdk"
)

// InWorkspace returns c with the project files of the workspace that opts choose.
// Its Layers method lists all the files, and Projects gives each project file's
// text and whether it awaits trust. If a project's file is broken, the error says
// why, and the configuration is that of the other layers.
func InWorkspace(c *config.Config, stateDir string, opts app.SessionOptions) (*config.Config, error) {
	workspace, err := opts.WorkspaceIn(c)
	if err != nil && opts.Workspace == "" && opts.Agent == "" {
		return c, nil // a working directory that is yet to be made has no files
	}
	if err != nil {
		return c, err
	}
	state := config.FollowProjects(workspace, stateDir).Current()
	return c.WithProjects(workspace, state.Projects), state.Problem
}

// Trust trusts the version of a project's file that the operator was shown, which
// digest identifies. It fails with [sdk.CodeConflict] if the file has changed since.
func Trust(stateDir, workspace, path, digest string) error {
	state := config.FollowProjects(workspace, stateDir).Current()
	if state.Problem != nil {
		return state.Problem
	}
	shown := slices.IndexFunc(state.Projects, func(p *config.Project) bool { return p.Path == path && p.Digest == digest })
	if shown < 0 {
		return sdk.Errorf(sdk.CodeConflict, "%s has changed since it was shown, so it was not trusted; look at it again", path)
	}
	return trust.Grant(stateDir, path, digest, state.Projects[shown].Unset())
}

// RevokeTrust ends the trust in a workspace's project files, which may be broken
// or gone by now. It returns the paths that had been trusted.
func RevokeTrust(stateDir, workspace string) ([]string, error) {
	revoked := []string{}
	for _, path := range config.ProjectPaths(workspace) {
		was, err := trust.Revoke(stateDir, path)
		if err != nil {
			return revoked, err
		}
		if was {
			revoked = append(revoked, path)
		}
	}
	return revoked, nil
}

// AwaitsTrust is the summary of the warning about a project's file that is not trusted.
const AwaitsTrust = "Not trusted"

// projectDiagnostics reports a broken project file, and those that await trust.
func projectDiagnostics(c *config.Config, problem error) (diags hcl.Diagnostics) {
	if invalid, ok := errors.AsType[*config.Error](problem); ok {
		diags = slices.Clone(invalid.Diagnostics)
	} else if problem != nil {
		diags = append(diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "The workspace cannot be used", Detail: problem.Error() + "."})
	}
	for _, p := range c.Projects() {
		if p.AwaitsTrust() {
			diags = append(diags, &hcl.Diagnostic{
				Severity: hcl.DiagWarning, Summary: AwaitsTrust,
				Detail: fmt.Sprintf("Of %s, only the restrictions hold, such as deny and ask rules. `errand trust` shows the file, and puts the rest in force.", p.Path),
			})
		}
	}
	return diags
}
