package app

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/errand/errand/host/internal/gate"
	"github.com/errand/errand/internal/fspath"
	"github.com/errand/errand/internal/plaintext"
	"github.com/errand/errand/sdk"
)

// NeedsRoot reports whether the workspace is only the folder that errand happened
// to start in: the operator chose none, and [Session.SetRoot] has not either.
func (s *Session) NeedsRoot() bool {
	if s.options.Workspace != "" || s.root.Load() != nil || s.lastConfig.Load().agent.WorkingDirectory != "" {
		return false
	}
	config, err := s.currentConfig() // the operator may just have chosen one
	return err == nil && config.agent.WorkingDirectory == ""
}

// SetRoot chooses the workspace for the rest of the session from the folders
// that its client has open: the one that errand started in, else the first. With
// none, it is Claude Code's project, else the current folder.
//
// It never chooses the home folder or one above it. The policy is lenient inside
// the workspace, and a desktop app starts its servers there for no reason.
func (s *Session) SetRoot(roots []string) error {
	config := s.lastConfig.Load()
	current := config.session.Workspace
	home, _ := realFolder(config.version.config.Home)
	usable := func(names ...string) (folders []string) {
		for _, name := range names {
			folder, ok := realFolder(name)
			if ok && filepath.Dir(folder) != folder && (home == "" || !fspath.Within(home, folder)) {
				folders = append(folders, folder)
			}
		}
		return folders
	}

	folders := usable(roots...)
	if len(folders) == 0 {
		folders = usable(os.Getenv("CLAUDE_PROJECT_DIR"))
	}
	if len(folders) == 0 {
		folders = usable(current)
	}
	if len(folders) == 0 {
		return sdk.Errorf(sdk.CodeUnavailable, "There is no workspace: the client names no project folder, and %s, where errand started, holds far more than a project. "+
			"The user can open a project in the client, start `errand mcp` with `--workspace DIR`, or set the agent's working_directory.", plaintext.Line(current))
	}
	startedIn := slices.IndexFunc(folders, func(folder string) bool { return fspath.Within(current, folder) })
	s.root.CompareAndSwap(nil, &folders[max(0, startedIn)])
	return nil
}

// realFolder resolves the links in the absolute name of a folder.
func realFolder(name string) (string, bool) {
	if !filepath.IsAbs(name) {
		return "", false
	}
	folder, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", false
	}
	info, err := os.Stat(folder)
	return folder, err == nil && info.IsDir()
}

// Refuse records a call that a front end cannot pass on, and returns its result.
func (s *Session) Refuse(ctx context.Context, req gate.Request, cause error) gate.Result {
	return s.host.gate.Refuse(ctx, s, req, cause)
}
